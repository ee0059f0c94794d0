//! A scene that never stops changing, to show that memory stays flat.

use std::collections::VecDeque;

use cairn_renderer::model::Material;
use cairn_renderer::{BuildOptions, Instance, InstanceId, MaterialId, Mesh, MeshId, Scene};
use glam::Vec3;
use rand::RngExt;

use crate::shapes::{self, Random};
use crate::{Mode, Rig, Stage, draw_unseen, scenes, swatch};

/// Meshes in the scene at once. Every few frames the oldest gives way to a new one.
const TENANTS: usize = 6;

/// The most memory held during a stretch of frames.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    /// Bytes from the graph's allocator.
    pub device: u64,
    /// Resident bytes of the process. 0 on systems other than Linux.
    pub host: u64,
}

struct Tenant {
    material: MaterialId,
    mesh: MeshId,
    instances: Vec<InstanceId>,
}

impl Tenant {
    fn arrive(scene: &mut Scene, random: &mut Random) -> Self {
        let triangles = shapes::rock(random.random(), random.random_range(2..7));
        let material = scene.add_material(&Material::default()).unwrap();
        let mesh = scene.add_mesh(&Mesh::build(&triangles, &BuildOptions::default()).unwrap(), &[material]).unwrap();
        let count = random.random_range(1..20);
        let instances = (0..count).map(|_| scene.add_instance(&Instance::new(mesh, anywhere(random))).unwrap());
        Self { material, mesh, instances: instances.collect() }
    }

    fn leave(self, scene: &mut Scene) {
        self.instances.into_iter().for_each(|instance| scene.remove_instance(instance).unwrap());
        scene.remove_mesh(self.mesh).unwrap();
        scene.remove_material(self.material).unwrap();
    }
}

fn anywhere(random: &mut Random) -> glam::DAffine3 {
    let position = shapes::in_cube(random) * Vec3::new(6.0, 3.0, 6.0);
    scenes::tumbled(random, position.as_dvec3(), 0.6)
}

/// Draws `stretches` times `frames` frames, two in flight, of [`Stage::with_everything`]. Meanwhile meshes and
/// instances come, move and go, a texture is replaced, the rasterizers change and the picture takes sizes up to
/// `largest`. Returns the usage of each stretch.
pub fn endure(rig: &mut Rig, stretches: u32, frames: u32, largest: [u32; 2]) -> Vec<Usage> {
    let (stage, mut tenants, random) = (Stage::with_everything(), VecDeque::<Tenant>::new(), &mut shapes::random(1));
    let (mut view, Stage { mut scene, ids, .. }) = (stage.view_with_everything(largest), stage);
    // Even a short run draws a few frames in each mode.
    let frames_in_mode = (stretches * frames / Mode::ALL.len() as u32).clamp(1, 7);

    let mut usages = vec![Usage::default(); stretches as usize];
    for number in 0..stretches * frames {
        if number % 5 == 0 {
            tenants.push_back(Tenant::arrive(&mut scene, random));
            tenants.drain(..tenants.len().saturating_sub(TENANTS)).for_each(|tenant| tenant.leave(&mut scene));
        }
        tenants.iter().for_each(|tenant| scene.move_instance(tenant.instances[0], &anywhere(random)).unwrap());
        if number % 11 == 10 {
            scene.set_texture(ids.textures[0], &swatch::painted(1 + number % 8, |x, _| [x as u8 * 36; 4])).unwrap();
        }
        scene.set_time(f64::from(number) / 60.0);
        let mode = Mode::ALL[(number / frames_in_mode) as usize % Mode::ALL.len()];
        Mode(view.settings.path, view.settings.compute_raster) = mode.allowed();
        if number % (frames / 8).clamp(3, 97) == 0 {
            view.size = largest.map(|side| random.random_range(side / 2..=side)).into();
        }

        draw_unseen(rig.gpu.graph.begin_frame().unwrap(), &rig.renderer, &mut scene, &mut view).unwrap();

        let usage = &mut usages[(number / frames) as usize];
        usage.device = usage.device.max(rig.gpu.graph.device().allocated_bytes());
        if number % frames == frames - 1 {
            usage.host = resident_bytes().unwrap_or(0);
            let stats = view.wait_for_stats().unwrap();
            assert!(stats.visible_instances > 0 && stats.total_instances == scene.instance_count() as u64);
        }
    }
    usages
}

fn resident_bytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    Some(status.split("VmRSS:").nth(1)?.split_whitespace().next()?.parse::<u64>().ok()? << 10)
}
