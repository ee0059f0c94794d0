//! The times and invocation counts in a view's statistics.

use cairn_renderer::profiling::{Detail, Statistics};
use cairn_renderer::{ComputeRaster, Features, Path};
use cairn_tests::{Mode, Rig, Stage, rig, scenes};

const SIZE: [u32; 2] = [64, 48];

#[test]
fn each_view_of_a_frame_gets_its_own_geometry_time() {
    let mut stage = Stage::new(scenes::clutter(1));
    let mut views = [(); 2].map(|()| cairn_tests::view(&stage.camera, SIZE));
    let drawn = rig().draw_all(&mut stage.scene, &mut views);

    let times = drawn[0].stats.times.as_ref().unwrap();
    let scopes: Vec<_> = times.scopes.iter().filter(|scope| scope.path == "geometry").collect();
    assert_eq!(scopes.len(), 2);
    assert!(scopes[0].start_ms + scopes[0].gpu_ms <= scopes[1].start_ms + 1e-6);
    for (drawn, scope) in drawn.iter().zip(scopes) {
        let stats = &drawn.stats;
        assert_eq!((stats.frame, stats.geometry_ms, stats.frame_ms), (times.frame, scope.gpu_ms, times.gpu_ms));
        assert!(0.0 < stats.geometry_ms && stats.geometry_ms < stats.frame_ms && stats.cpu_ms > 0.0);
    }
}

/// The names of the counts that are above 0 in some pass.
fn counted(rig: &mut Rig, path: Path, compute: ComputeRaster) -> Vec<&'static str> {
    let mut stage = Stage::new(scenes::clutter(1));
    rig.renderer.profiler().set_detail(Detail::Statistics);
    let stats = rig.draw(&mut stage.scene, &mut Mode(path, compute).view(&stage.camera, SIZE, 1.0)).stats;
    rig.renderer.profiler().set_detail(Detail::default());
    let times = stats.times.unwrap();
    let counts = times.passes.iter().flat_map(|pass| &pass.statistics).flat_map(Statistics::counts);
    let mut names: Vec<_> = counts.filter(|count| count.1 > 0).map(|count| count.0).collect();
    names.sort_unstable();
    names.dedup();
    names
}

fn may_count_mesh_draws() -> bool {
    matches!(cairn_tests::allowed(), Features { mesh_shaders: true, pipeline_statistics: true, .. })
}

#[test]
fn each_path_counts_the_stages_that_it_uses() {
    if !may_count_mesh_draws() {
        return;
    }
    let mut rig = rig();
    let vertex_stages = ["compute_invocations", "fragment_invocations", "input_primitives", "vertex_invocations"];
    assert_eq!(counted(&mut rig, Path::Indirect, ComputeRaster::Off), vertex_stages);

    let mut mesh_stages = vec!["compute_invocations", "fragment_invocations"];
    if rig.gpu.features().mesh_shader_queries {
        mesh_stages.extend(["mesh_invocations", "task_invocations"]);
    }
    // Beside the compute rasterizer, one pass draws in both ways.
    for compute in [ComputeRaster::Off, ComputeRaster::UpTo(2)] {
        assert_eq!(counted(&mut rig, Path::Mesh, compute), mesh_stages);
    }
}

#[test]
fn mesh_shaders_go_uncounted_on_a_device_without_their_queries() {
    if !may_count_mesh_draws() {
        return;
    }
    let mut rig = Rig::new(Features { mesh_shader_queries: false, ..Features::ALL }, true);
    assert_eq!(counted(&mut rig, Path::Mesh, ComputeRaster::Off), ["compute_invocations", "fragment_invocations"]);
    rig.close();
}
