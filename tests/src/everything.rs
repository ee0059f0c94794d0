//! One small scene that needs every pass.

use cairn_renderer::model::{AlphaMode, Light, LightKind, Material, ModelMesh, Point, TextureRef};
use cairn_renderer::{Emitter, Environment, Grass, Hair, Picture, Shadows, View};
use glam::{DAffine3, DVec3, Vec3, Vec4};

use crate::scenes::{self, placed};
use crate::swatch::{painted, square};
use crate::{Stage, shapes};

impl Stage {
    /// Opaque, textured, masked and blended meshes with large and small triangles, points, lines, grass, hair,
    /// particles and a lamp, under the sky.
    pub fn with_everything() -> Self {
        let meshes = [shapes::floor(1), shapes::sphere(24), square(1), square(24), square(6)];
        let instances = [
            (0, placed(DVec3::ZERO, 3.0)),
            (1, placed([0.0, 1.2, 0.0], 0.6)),
            (2, placed([-2.0, 1.0, -1.0], 1.0)),
            (3, placed([2.0, 1.0, -0.5], 1.0)),
            (4, placed([-1.0, 1.0, 1.0], 0.7)),
            (5, DAffine3::IDENTITY),
        ];
        let mut model = scenes::model(meshes, instances, scenes::camera([0.2, 2.0, 5.0], DVec3::Y));
        model.textures = vec![painted(4, |x, y| [x as u8 * 80, 200, y as u8 * 80, if x < 2 { 255 } else { 0 }])];
        let textured =
            |alpha_mode| Material { alpha_mode, base_color_texture: Some(TextureRef::new(0)), ..Material::default() };
        model.materials[1].roughness = 0.1;
        model.materials[2..]
            .clone_from_slice(&[AlphaMode::Opaque, AlphaMode::Mask { cutoff: 0.5 }, AlphaMode::Blend].map(textured));
        model.materials[4].base_color.w = 0.5;

        let point = |index: u32, alpha| Point {
            position: Vec3::new((index % 32) as f32 / 16.0, 2.3 + (index / 32) as f32 / 64.0, 0.0),
            color: [250, 40, 40, alpha],
        };
        model.meshes.push(ModelMesh {
            points: (0..1024).map(|index| point(index, if index % 32 < 30 { 255 } else { 128 })).collect(),
            lines: vec![[point(1100, 255), point(1500, 255)]],
            ..ModelMesh::default()
        });
        model.lights = vec![Light { kind: LightKind::Point, position: DVec3::new(0.0, 1.0, 1.5), ..Light::default() }];

        let mut stage = Self::new(model);
        let (scene, instances) = (&mut stage.scene, &stage.ids.instances);
        scene.set_environment(Environment::outdoors(14.0)).unwrap();
        scene
            .add_grass(&Grass { density: 10.0, height: 0.3, width: 0.05, ..Grass::default() }, &instances[..1])
            .unwrap();
        scene.add_hair(&Hair { density: 40.0, length: 0.3, width: 0.04, ..Hair::default() }, &instances[1..2]).unwrap();
        let colors = [Vec4::new(0.2, 0.4, 1.0, 0.7); 2];
        let spray = Emitter { count: 100, velocity: 4.0 * Vec3::Y, sizes: [0.15; 2], colors, ..Emitter::FOUNTAIN };
        scene.add_particles(&spray, &[DVec3::new(1.0, 0.0, 1.0)]).unwrap();
        scene.set_time(3.3);
        stage
    }

    /// A view through its camera with every effect on, and shadow maps as tall as the picture.
    pub fn view_with_everything(&self, size: [u32; 2]) -> View {
        let mut view = crate::view(&self.camera, size);
        let shadows = Some(Shadows { cascades: 2, size: size[1].max(16), ..Shadows::default() });
        view.settings.picture = Picture { shadows, still_samples: 2, ..Picture::outdoors() };
        view
    }
}
