//! A device without an optional feature never has it used, and draws the same. One that is unfit is refused by name.

use ash::vk;
use cairn_renderer::{Capture, ComputeRaster, Error, Features, Gpu, GpuDesc, Path};
use cairn_saboteur::{Answer, Saboteur};
use cairn_tests::{Rig, Stage, rig};

fn capture(rig: &mut Rig, path: Path, compute_raster: ComputeRaster) -> Result<Capture, Error> {
    let mut stage = Stage::with_everything();
    let mut view = stage.view_with_everything([80, 60]);
    (view.settings.path, view.settings.compute_raster, view.settings.lod_error) = (path, compute_raster, 0.0);
    rig.renderer.capture(&mut rig.gpu.graph, &mut stage.scene, &mut view)
}

/// The validation layer objects to any use of a feature that the device was not created with.
fn draws_everything_with(features: Features, extra_queues: bool) {
    let right = capture(&mut rig(), Path::Auto, ComputeRaster::Auto).unwrap();
    let mut rig = Rig::new(features, extra_queues);
    let (features, drawn) = (rig.gpu.features(), capture(&mut rig, Path::Auto, ComputeRaster::Auto).unwrap());
    let differ = |(a, b): &(&[u8], &[u8])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 8);
    let differing = drawn.pixels.chunks(4).zip(right.pixels.chunks(4)).filter(differ).count();
    assert!(differing <= 48, "{differing} of 4,800 pixels differ");

    let stats = &drawn.stats;
    let counts = [stats.grass_blades, stats.hair_strands, stats.particles, stats.translucent_fragments];
    assert!(!counts.contains(&0), "{counts:?}");
    assert_eq!([stats.mesh_shaders_available, stats.path == Path::Mesh], [features.mesh_shaders; 2]);
    assert_eq!(stats.compute_raster_edge > 0.0, features.atomics_64);

    let demands = [
        (features.mesh_shaders, Path::Mesh, ComputeRaster::Auto),
        (features.atomics_64, Path::Auto, ComputeRaster::On),
    ];
    for (_, path, raster) in demands.into_iter().filter(|(has, ..)| !has) {
        assert!(matches!(capture(&mut rig, path, raster), Err(Error::MissingFeature { .. })), "{path:?}, {raster:?}");
    }
    rig.close();
}

#[test]
fn without_mesh_shaders() {
    draws_everything_with(Features { mesh_shaders: false, ..Features::ALL }, true);
}

#[test]
fn without_64_bit_atomics() {
    draws_everything_with(Features { atomics_64: false, ..Features::ALL }, true);
}

#[test]
fn without_anisotropy_queries_or_extra_queues() {
    draws_everything_with(Features { mesh_shaders: true, atomics_64: true, ..Features::default() }, false);
}

#[test]
fn without_anything_optional() {
    draws_everything_with(Features::default(), false);
}

fn open(saboteur: &Saboteur, desc: &GpuDesc<'_>) -> Result<Gpu, String> {
    // SAFETY: the saboteur answers as a weaker device may.
    unsafe { Gpu::with_entry(saboteur.entry(), desc) }.map_err(|error| error.to_string())
}

macro_rules! weakness {
    ($part:ident($it:ident) => $edit:expr) => {
        (|answer| {
            if let Answer::$part($it) = answer {
                $edit
            }
        }) as fn(Answer<'_>)
    };
}

#[test]
fn an_unfit_device_is_refused_with_its_name_and_what_it_lacks() {
    let saboteur = Saboteur::hire();
    let name = open(&saboteur, &GpuDesc::default()).unwrap().name();
    let weaknesses = [
        (weakness!(Properties(it) => it.api_version = vk::API_VERSION_1_2), "lacks Vulkan 1.3"),
        (weakness!(Features(it) => it.independent_blend = 0), "lacks independent_blend"),
        (weakness!(Vulkan12Features(it) => it.scalar_block_layout = 0), "lacks scalar_block_layout"),
        (weakness!(QueueFamily(it) => it.queue_flags &= !vk::QueueFlags::GRAPHICS), "lacks a graphics queue"),
        (
            weakness!(Vulkan11Properties(it) => it.subgroup_supported_operations = vk::SubgroupFeatureFlags::BASIC),
            "lacks subgroup ballot and arithmetic",
        ),
        (
            weakness!(Properties(it) => it.limits.max_compute_work_group_invocations = 128),
            "has a max_compute_work_group_invocations of 128, and the renderer needs 256",
        ),
        (
            weakness!(Vulkan12Properties(it) => it.max_per_stage_descriptor_update_after_bind_samplers = 16),
            "has a max_per_stage_descriptor_update_after_bind_samplers of 16, and the renderer needs 256",
        ),
    ];
    for (weakness, cause) in weaknesses {
        saboteur.disguise(weakness);
        assert_eq!(open(&saboteur, &GpuDesc::default()).err(), Some(format!("{name} {cause}")));
    }

    saboteur.disguise(weakness!(Extension(it) => it.extension_name[0] = 0));
    for (extension, cause) in
        [(ash::khr::surface::NAME, "lacks VK_KHR_swapchain"), (c"VK_NO_such", "none has VK_NO_such")]
    {
        let message = open(&saboteur, &GpuDesc { surface_extensions: &[extension], ..GpuDesc::default() }).err();
        assert!(message.as_ref().unwrap().contains(cause), "{message:?}");
    }
    saboteur.fail(|_| Some(vk::Result::ERROR_INITIALIZATION_FAILED));
    assert!(open(&saboteur, &GpuDesc::default()).err().unwrap().starts_with("no Vulkan driver"));
}

#[test]
fn a_feature_that_a_device_has_only_in_part_is_not_used() {
    let saboteur = Saboteur::hire();
    let all = open(&saboteur, &GpuDesc::default()).unwrap().features();
    let weaknesses = [
        (
            weakness!(Vulkan11Properties(it) => it.subgroup_supported_stages &= !vk::ShaderStageFlags::MESH_EXT),
            Features { mesh_shaders: false, ..all },
        ),
        (weakness!(Features(it) => it.shader_int64 = 0), Features { atomics_64: false, ..all }),
    ];
    for (weakness, left) in weaknesses {
        saboteur.disguise(weakness);
        assert_eq!(open(&saboteur, &GpuDesc::default()).unwrap().features(), left);
    }
}

#[test]
fn a_loader_that_looks_for_an_instance_function_on_the_device_does_not_fail_validation() {
    let rig = rig();
    let (device, name) = (rig.gpu.graph.device(), c"vkGetPhysicalDeviceVideoEncodeQualityLevelPropertiesKHR");
    // SAFETY: the device is of this instance, and any name may be looked up.
    unsafe { device.instance().get_device_proc_addr(device.raw().handle(), name.as_ptr()) };
    rig.assert_valid();
}
