//! The frame graph's checker proves the renderer's real frames synchronised.

use cairn_framegraph_check::Spy;
use cairn_renderer::framegraph::{GraphDesc, ImageDesc, Queue, ash::vk};
use cairn_renderer::{Picture, Renderer};
use cairn_tests::{Mode, Stage, rig, scenes};

#[test]
fn the_renderers_frames_pass_the_frame_graphs_checker() {
    let rig = rig();
    let device = rig.gpu.graph.device();
    let [graphics, compute, transfer] = Queue::ALL.map(|queue| device.queue(queue));
    let desc = GraphDesc {
        async_compute: Some(compute),
        transfer: Some(transfer),
        features: device.features(),
        ..GraphDesc::new(device.instance(), device.physical_device(), device.raw(), graphics)
    };
    let spy = Spy::new(device.raw());
    // SAFETY: the rig's device has all that its own graph was told, and this test holds the rig until it ends.
    let mut graph = unsafe { spy.graph(desc) }.unwrap();
    let renderer = Renderer::new(graph.device(), rig.gpu.features()).unwrap();
    let mut stage = Stage::new(scenes::clutter(1));
    let mut views = Mode::ALL.map(|mode| mode.view(&stage.camera, [48, 32], 1.0));
    views[0].settings.picture = Picture::outdoors();

    for number in 0..6 {
        match number {
            2 => stage.place(0, scenes::placed([1.0, 0.0, 0.0], 2.0)),
            3 => stage.add(0, scenes::placed([0.0, 1.0, 0.0], 1.0)),
            4 => views.iter_mut().for_each(|view| view.size += 7),
            _ => {}
        }
        let mut frame = graph.begin_frame().unwrap();
        for view in &mut views {
            let outputs = renderer.draw(&mut frame, &mut stage.scene, view).unwrap();
            let mut picture = frame.image("picture", ImageDesc::d2(vk::Format::R8G8B8A8_SRGB, 48, 32));
            renderer.post_process(&mut frame, view, &outputs.color, &mut picture).unwrap();
            drop(frame.read_back_image(&picture).unwrap());
        }
        frame.submit().unwrap();
    }
    let plan = graph.last_plan().unwrap().summary;
    assert!(plan.transient_bytes * 5 <= plan.peak_live_bytes * 6, "{plan:?}");

    drop((views, stage, renderer, graph));
    let trace = spy.trace();
    assert!(trace.passes().count() > 6 * 4 * 10);
    trace.check().unwrap();
    assert_eq!(spy.live(), 0);
}
