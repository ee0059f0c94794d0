//! What is at a pixel.

use cairn_renderer::model::{AlphaMode, Material, TextureRef};
use cairn_tests::scenes::{self, placed};
use cairn_tests::swatch::{self, painted, square};
use cairn_tests::{Mode, Rig, Stage, rig, view};
use glam::{DVec3, UVec2, Vec3};

#[test]
fn a_pick_names_the_nearest_surface_that_shows() {
    let far = DVec3::new(1e6, -2e6, 3e6);
    let mut camera = swatch::facing(5.0);
    camera.position += far;
    let instances = [(0, 0.0), (1, 1.0), (2, 2.0)].map(|(mesh, z)| (mesh, placed(far + DVec3::Z * z, 1.0)));
    let mut model = scenes::model([square(16), square(16), square(1)], instances, camera);
    // Over the wall, a mask covers the left half and glass the top half.
    model.textures =
        vec![painted(16, |x, _| [if x < 8 { 255 } else { 0 }; 4]), painted(16, |_, y| [if y < 8 { 99 } else { 0 }; 4])];
    for (index, alpha_mode) in [(1, AlphaMode::Mask { cutoff: 0.5 }), (2, AlphaMode::Blend)] {
        model.materials[index as usize] =
            Material { alpha_mode, base_color_texture: Some(TextureRef::new(index - 1)), ..Material::default() };
    }
    let (mut rig, mut stage) = (rig(), Stage::new(model));
    let Rig { renderer, gpu } = &mut *rig;
    for mode in Mode::ALL {
        let mut view = mode.view(&stage.camera, [20, 16], 0.0);
        let mut pick = |x, y| renderer.pick(&mut gpu.graph, &mut stage.scene, &mut view, UVec2::new(x, y)).unwrap();
        for (x, y, index) in [(14, 12, 0), (5, 12, 1), (5, 3, 2), (14, 3, 2)] {
            let (pick, ids) = (pick(x, y).unwrap(), &stage.ids);
            assert_eq!(
                (pick.instance, pick.mesh, pick.material),
                (ids.instances[index], ids.meshes[index], ids.materials[index])
            );
            let position = far + DVec3::new((f64::from(x) - 9.5) / 8.0, (7.5 - f64::from(y)) / 8.0, index as f64);
            assert!(pick.position.abs_diff_eq(position, 1e-4) && pick.normal.abs_diff_eq(Vec3::Z, 1e-4), "{pick:?}");
        }
        assert_eq!([pick(0, 8), pick(20, 8), pick(5, u32::MAX)], [None; 3]);
    }
}

#[test]
fn a_pick_never_names_the_instance_that_took_a_removed_one_s_place() {
    let (mut rig, mut stage) = (rig(), swatch::stage(square(1), Material::default(), []));
    let [mut picking, mut other] = [(); 2].map(|()| view(&stage.camera, [4, 4]));
    picking.pick_at = Some(UVec2::ONE);
    rig.draw(&mut stage.scene, &mut picking);
    assert_eq!(picking.picked(&stage.scene).unwrap().instance, stage.ids.instances[0]);

    stage.remove(0);
    rig.draw(&mut stage.scene, &mut other);
    stage.add(0, placed([0.0; 3], 1.0));
    rig.draw(&mut stage.scene, &mut other);
    assert_eq!(picking.picked(&stage.scene), None);
    rig.draw(&mut stage.scene, &mut picking);
    assert_eq!(picking.picked(&stage.scene).unwrap().instance, stage.ids.instances[0]);
}
