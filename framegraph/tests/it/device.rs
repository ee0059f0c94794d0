//! On a real device, under the validation layer.

use ash::vk;
use cairn_framegraph::*;
use cairn_framegraph_check::{
    Gpu,
    checksum::{self, Mixer},
    random::World,
};
use fastrand::Rng;

use crate::spied;

#[test]
fn checksums_match_the_cpu_with_aliasing_off_on_and_poisoned() {
    let gpu = Gpu::validated();
    let checksums = [(false, false), (true, false), (true, true)].map(|(aliasing, poison)| {
        let (spy, mut graph) = spied(GraphDesc { aliasing, poison, ..gpu.desc() });
        let mixer = Mixer::new(graph.device()).unwrap();
        let run =
            |seed| checksum::run(&mut graph, &mixer, seed, 4, 16).unwrap().unwrap_or_else(|| panic!("seed {seed}"));
        let checksums: Vec<_> = (0..12).map(run).collect();
        spy.trace().check().unwrap();
        let summary = graph.last_plan().unwrap().summary;
        assert_eq!(summary.transient_bytes < summary.unaliased_bytes, aliasing);
        checksums
    });
    assert!(checksums[0] == checksums[1] && checksums[0] == checksums[2]);
}

#[test]
fn random_graphs_pass_the_validation_layer() {
    let gpu = Gpu::validated();
    let (spy, mut graph) = spied(gpu.desc());
    for seed in 0..40 {
        let mut world = World::new(&spy, graph.device(), &mut Rng::with_seed(seed)).unwrap();
        for shape in [seed, seed, seed + 1000] {
            world.frame(&mut graph, shape).unwrap();
        }
    }
    spy.trace().check().unwrap();
}

#[test]
fn poison_fills_memory_once_its_transient_is_dead() {
    let gpu = Gpu::validated();
    let found = [false, true].map(|poison| {
        let (_spy, mut graph) = spied(GraphDesc { poison, ..gpu.desc() });
        let mut frame = graph.begin_frame().unwrap();
        let mut link = frame.import(&frame.device().create_buffer("link", BufferDesc::bytes(4)).unwrap());
        let [mut dead, mut heir] = ["dead", "heir"].map(|name| frame.buffer(name, BufferDesc::bytes(256)));
        frame.fill(&mut dead, 7);
        let mut pass = frame.pass("last use");
        pass.read(&dead, Transfer);
        pass.overwrite(&mut link, Transfer);
        let mut pass = frame.pass("claims to write");
        pass.read(&link, Transfer);
        pass.overwrite(&mut heir, Transfer);
        let ticket = frame.read_back(&heir, 0..4).unwrap();
        frame.submit().unwrap();
        bytemuck::pod_read_unaligned::<u32>(ticket.wait().unwrap())
    });
    assert_eq!(found[0], 7);
    assert!(f32::from_bits(found[1]).is_nan());
}

#[test]
fn multisampled_colour_and_depth_are_resolved() {
    let gpu = Gpu::validated();
    let (spy, mut graph) = spied(gpu.desc());
    let mut frame = graph.begin_frame().unwrap();
    let formats = [vk::Format::R8G8B8A8_UNORM, vk::Format::R32_UINT, vk::Format::D32_SFLOAT_S8_UINT];
    let mut images =
        |samples| formats.map(|format| frame.image("target", ImageDesc::d2(format, 3, 1).samples(samples)));
    let ([mut color, mut id, mut depth], mut resolved) =
        (images(vk::SampleCountFlags::TYPE_4), images(vk::SampleCountFlags::TYPE_1));
    let mut pass = frame.pass("draw");
    let color = pass.color(&mut color, Load::Clear([1.0, 0.0, 1.0, 0.0]));
    let id = pass.color(&mut id, Load::ClearUint([77; 4]));
    let depth = pass.depth(&mut depth, DepthLoad::ClearWithStencil(0.25, 1));
    [color, id, depth].into_iter().zip(&mut resolved).for_each(|(source, target)| pass.resolve(source, target));
    let tickets = resolved.map(|image| frame.read_back_image(&image).unwrap());
    frame.submit().unwrap();

    for (ticket, texel) in tickets.iter().zip([[255, 0, 255, 0], 77u32.to_ne_bytes(), 0.25f32.to_ne_bytes()]) {
        assert_eq!(ticket.wait().unwrap(), texel.repeat(3));
    }
    let trace = spy.trace();
    trace.check().unwrap();
    assert_eq!(trace.passes().next().unwrap().attachments[0].store, vk::AttachmentStoreOp::DONT_CARE);
}

#[test]
fn images_of_every_shape_come_back_as_they_were_uploaded() {
    let gpu = Gpu::validated();
    let (_spy, mut graph) = spied(gpu.desc());
    let mut frame = graph.begin_frame().unwrap();
    let cases = [
        (ImageDesc::d2(vk::Format::R8_UNORM, 5, 3).full_mips(), 15 + 2 + 1),
        (ImageDesc::d2(vk::Format::R16G16B16A16_SFLOAT, 2, 2).layers(3).mips(2), 3 * 8 * (4 + 1)),
        (ImageDesc::d3(vk::Format::R32_UINT, 4, 2, 3).mips(2), 4 * (24 + 2)),
        (ImageDesc::cube(vk::Format::R8G8B8A8_SRGB, 2), 6 * 4 * 4),
        (ImageDesc::d2(vk::Format::D16_UNORM, 3, 3), 18),
        (ImageDesc::d2(vk::Format::BC1_RGBA_UNORM_BLOCK, 10, 6).mips(3), 8 * (6 + 2 + 1)),
        (ImageDesc::d2(vk::Format::BC7_SRGB_BLOCK, 4, 8), 32),
    ];
    let trips = cases.map(|(desc, len)| {
        let (mut image, bytes) = (frame.image("image", desc), (0..len).map(|byte| byte as u8).collect::<Vec<_>>());
        frame.upload_image(&mut image, &bytes).unwrap();
        (frame.read_back_image(&image).unwrap(), bytes)
    });
    frame.submit().unwrap();
    trips.iter().for_each(|(ticket, bytes)| assert_eq!(ticket.wait().unwrap(), bytes));
}

#[test]
fn the_next_frame_works_after_a_body_fails_or_panics() {
    let gpu = Gpu::validated();
    let (spy, mut graph) = spied(gpu.desc());
    let usage = vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC;
    let target = graph.device().create_image("target", ImageDesc::d2(vk::Format::R32_UINT, 1, 1).usage(usage)).unwrap();
    let mut draw = |word: u32, body: fn() -> Result<(), &'static str>| {
        let mut frame = graph.begin_frame()?;
        let mut target = frame.import(&target);
        let before = frame.read_back_image(&target)?;
        let mut scope = frame.scope("view");
        let mut pass = scope.pass("draw");
        pass.color(&mut target, Load::ClearUint([word; 4]));
        pass.record(move |_| body());
        drop(scope);
        frame.submit().map(|()| before)
    };
    let _ = draw(1, || Ok(())).unwrap();
    let error = draw(2, || Err("no pipeline")).unwrap_err();
    assert!(
        matches!(&error, Error::Pass { pass, source } if pass.name == "draw" && source.to_string() == "no pipeline")
    );
    let panicking = std::panic::AssertUnwindSafe(|| draw(3, || std::panic::resume_unwind(Box::new(9))));
    assert_eq!(std::panic::catch_unwind(panicking).unwrap_err().downcast_ref(), Some(&9));
    assert_eq!(draw(4, || Ok(())).unwrap().wait().unwrap(), 1u32.to_ne_bytes());
    spy.trace().check().unwrap();
}

#[test]
fn a_frame_can_be_recorded_into_the_hosts_command_buffer() {
    let gpu = Gpu::validated();
    let (spy, mut graph) = spied(GraphDesc { async_compute: None, transfer: None, ..gpu.desc() });
    let (device, queue) = (&spy.device, graph.device().queue(Queue::Graphics));
    let mut frame = graph.begin_frame().unwrap();
    let mut buffer = frame.buffer("buffer", BufferDesc::bytes(8));
    frame.upload(&mut buffer, 2, b"cairn").unwrap();
    let ticket = frame.read_back(&buffer, 2..7).unwrap();
    // SAFETY: the buffer is recorded, then submitted with the graph's semaphores, and destroyed after the wait.
    unsafe {
        let pool = device
            .create_command_pool(&vk::CommandPoolCreateInfo::default().queue_family_index(queue.family), None)
            .unwrap();
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        let commands = device.allocate_command_buffers(&info).unwrap()[0];
        device.begin_command_buffer(commands, &Default::default()).unwrap();
        let Recorded { waits, signals } = frame.record_into(commands).unwrap();
        device.end_command_buffer(commands).unwrap();
        let buffers = [vk::CommandBufferSubmitInfo::default().command_buffer(commands)];
        let submit = vk::SubmitInfo2::default().wait_semaphore_infos(waits).command_buffer_infos(&buffers);
        device.queue_submit2(queue.handle, &[submit.signal_semaphore_infos(signals)], vk::Fence::null()).unwrap();
        assert_eq!(ticket.wait().unwrap(), b"cairn");
        device.destroy_command_pool(pool, None);
    }
    spy.trace().check().unwrap();
}

#[test]
fn names_reach_the_validation_layer() {
    let gpu = Gpu::validated();
    let (_spy, mut graph) = spied(gpu.desc());
    let mut frame = graph.begin_frame().unwrap();
    let mut buffer = frame.buffer("light list", BufferDesc::bytes(64));
    let mut pass = frame.pass("careless pass").keep();
    let target = pass.overwrite(&mut buffer, Storage(COMPUTE));
    pass.record(move |cx| {
        // SAFETY: the buffer lacks the usage for this, which the layer reports. The frame fails, so it never runs.
        unsafe { cx.device().cmd_fill_buffer(cx.commands(), cx.buffer(target), 0, 4, 0) };
        Err("stop")
    });
    frame.submit().unwrap_err();
    assert!(gpu.take_messages()[0].contains("light list"));
}
