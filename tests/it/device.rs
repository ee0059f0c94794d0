//! A device without an optional feature never has it used.

use cairn_renderer::{ComputeRaster, Error, Features, Path};
use cairn_tests::{Mode, Rig, Stage, scenes};

const SIZE: [u32; 2] = [64, 48];

/// The validation layer objects to any use of a feature that the device was not created with.
fn draws_with(features: Features, extra_queues: bool) {
    let (mut rig, mut stage) = (Rig::new(features, extra_queues), Stage::new(scenes::clutter(1)));
    let mut view = Mode(Path::Auto, ComputeRaster::Auto).view(&stage.camera, SIZE, 0.0);
    for _ in 0..2 {
        let drawn = rig.draw(&mut stage.scene, &mut view);
        stage.reference(SIZE).assert_matched_by(&drawn.depth, &format!("{features:?}"));
        assert_eq!([drawn.stats.mesh_shaders_available, drawn.stats.path == Path::Mesh], [features.mesh_shaders; 2]);
        assert!(features.atomics_64 || drawn.stats.compute_raster_edge == 0.0);
    }

    let demands = [
        (features.mesh_shaders, Mode(Path::Mesh, ComputeRaster::Auto)),
        (features.atomics_64, Mode(Path::Auto, ComputeRaster::On)),
    ];
    for (_, mode) in demands.iter().filter(|(has, _)| !has) {
        let refused =
            rig.renderer.capture(&mut rig.gpu.graph, &mut stage.scene, &mut mode.view(&stage.camera, SIZE, 1.0));
        assert!(matches!(refused, Err(Error::MissingFeature { .. })), "{mode:?}");
    }
    drop((stage, view));
    rig.close();
}

#[test]
fn without_mesh_shaders() {
    draws_with(Features { mesh_shaders: false, ..Features::ALL }, true);
}

#[test]
fn without_64_bit_atomics() {
    draws_with(Features { atomics_64: false, ..Features::ALL }, true);
}

#[test]
fn without_anisotropy_queries_or_extra_queues() {
    draws_with(Features { mesh_shaders: true, atomics_64: true, ..Features::default() }, false);
}

#[test]
fn without_anything_optional() {
    draws_with(Features::default(), false);
}
