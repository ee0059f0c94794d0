use ash::vk;
use cairn_framegraph::Graph;
use cairn_profiling::{Detail, Profiler, Statistics};
use cairn_renderer::Features;
use cairn_shaders::compiler::Compiler;

use crate::{time, with_profiler};

/// The statistics of two passes, which dispatch 3 and 5 workgroups of 64.
fn count_dispatches(graph: &mut Graph, profiler: &Profiler) -> Vec<Option<Statistics>> {
    let source = "layout(local_size_x = 64) in; void main() {}";
    let code = Compiler::new().unwrap().compile("empty.comp", source, |_| None).unwrap();
    let device = graph.device().raw().clone();
    profiler.set_detail(Detail::Statistics);
    // SAFETY: the shader uses nothing, and everything is destroyed after the frame has been waited for.
    unsafe {
        let module = device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None).unwrap();
        let layout = device.create_pipeline_layout(&Default::default(), None).unwrap();
        let stage = vk::PipelineShaderStageCreateInfo::default().stage(vk::ShaderStageFlags::COMPUTE);
        let info = vk::ComputePipelineCreateInfo::default().stage(stage.module(module).name(c"main")).layout(layout);
        let pipeline = device.create_compute_pipelines(Default::default(), &[info], None).unwrap()[0];
        let times = time(graph, profiler, |frame| {
            for workgroups in [3, 5] {
                frame.pass("dispatch").keep().record(move |cx| {
                    cx.device().cmd_bind_pipeline(cx.commands(), vk::PipelineBindPoint::COMPUTE, pipeline);
                    cx.device().cmd_dispatch(cx.commands(), workgroups, 1, 1);
                });
            }
        });
        device.destroy_pipeline(pipeline, None);
        device.destroy_pipeline_layout(layout, None);
        device.destroy_shader_module(module, None);
        times.passes.iter().map(|pass| pass.statistics).collect()
    }
}

#[test]
fn each_pass_counts_its_own_invocations() {
    with_profiler(Features::ALL, |graph, profiler| {
        let counted = count_dispatches(graph, profiler);
        let counts: Vec<_> = counted.iter().flatten().flat_map(Statistics::counts).collect();
        assert_eq!(counts, [("compute_invocations", 192), ("compute_invocations", 320)]);
    });
}

#[test]
fn a_device_without_statistics_still_times_its_passes() {
    with_profiler(Features::default(), |graph, profiler| assert_eq!(count_dispatches(graph, profiler), [None, None]));
}
