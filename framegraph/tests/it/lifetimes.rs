//! What is kept from frame to frame, and when it is let go.

use std::cell::Cell;
use std::sync::{
    Arc,
    atomic::{AtomicU32, Ordering::Relaxed},
};

use ash::vk;
use cairn_framegraph::*;
use cairn_framegraph_check::fake;

use crate::{COLOR, SMALL, allocations, spied, three_queues};

const STORAGE: ImageDesc = COLOR.usage(vk::ImageUsageFlags::STORAGE);

/// A little of everything that a renderer does each frame. `variant` changes sizes and identities, and the shape.
fn busy_frame(graph: &mut Graph, history: &mut History<Image>, pool: &Buffer, side: u32, variant: usize) -> Readback {
    let mut frame = graph.begin_frame().unwrap();
    let mut view = frame.scope("view");
    let mut pool = view.import(pool);
    view.upload(&mut pool, 4, &[0; 1000][..=variant % 1000]).unwrap();
    let mut color = view.image("color", ImageDesc::d2(COLOR.format, side, 64).mips(2));
    let mut pass = view.pass("draw");
    let vertices = pass.read(&pool, Vertex);
    pass.color(&mut color, Load::Discard);
    pass.record(move |cx| assert_ne!(cx.address(vertices), 0));
    if variant.is_multiple_of(3) {
        view.pass("sometimes").color(&mut color, Load::Keep);
    }
    let Versions { previous, mut current, .. } = view.history(history, STORAGE).unwrap();
    let mut pass = view.pass("accumulate").prefer(Queue::AsyncCompute);
    pass.read(color.mip(0), Sampled(COMPUTE));
    pass.read(&previous, Storage(COMPUTE));
    pass.overwrite(&mut current, Storage(COMPUTE));
    let ticket = view.read_back(&pool, ..16).unwrap();
    drop(view);
    frame.submit().unwrap();
    ticket
}

#[test]
fn steady_frames_make_no_heap_allocation() {
    for desc in [fake::desc(), three_queues()] {
        // SAFETY: the fake driver accepts anything.
        let mut graph = unsafe { Graph::new(desc) }.unwrap();
        let pools = [2000, 3000].map(|size| graph.device().create_buffer("pool", BufferDesc::bytes(size)).unwrap());
        let (mut history, mut tickets) = (History::new("history"), [None, None, None]);
        let mut run = |frames: std::ops::Range<usize>| {
            let before = allocations::count();
            frames.for_each(|n| tickets[n % 3] = Some(busy_frame(&mut graph, &mut history, &pools[n % 2], 64, n)));
            allocations::count() - before
        };
        assert!(run(0..150) > 0);
        assert_eq!(run(150..500), 0);
    }
}

#[test]
fn resizing_for_thousands_of_frames_releases_views_and_memory() {
    let (spy, mut graph) = spied(fake::desc());
    let (pool, mut history) = (graph.device().create_buffer("pool", SMALL).unwrap(), History::new("history"));
    let mut run = |sides: &mut dyn Iterator<Item = u32>| {
        let mut most = (0, 0);
        for side in sides {
            drop(busy_frame(&mut graph, &mut history, &pool, side, 1));
            most = (most.0.max(spy.live()), most.1.max(graph.device().allocated_bytes()));
        }
        (most, (spy.live(), graph.device().allocated_bytes()), spy.created())
    };
    let (_, small, _) = run(&mut std::iter::repeat_n(64, 150));
    let (most, ..) = run(&mut (2..1500).chain((2..1500).rev()));
    let largest_heap = 1500 * 64 * 5;
    assert!(most.0 <= small.0 + 40 && most.1 <= small.1 + 4 * largest_heap, "{most:?} against {small:?}");

    let (_, settled, created) = run(&mut std::iter::repeat_n(64, 150));
    assert_eq!(settled, small);
    assert_eq!(run(&mut std::iter::repeat_n(64, 300)).2, created, "nothing is made at a steady size");
    drop((graph, history, pool));
    assert_eq!(spy.live(), 0);
    spy.trace().check().unwrap();
}

#[test]
fn a_huge_upload_does_not_keep_its_memory() {
    let (_spy, mut graph) = spied(fake::desc());
    for number in 0..25 {
        let mut frame = graph.begin_frame().unwrap();
        let len = if number == 0 { 200 << 20 } else { 100 };
        let (first, second) = (frame.stage(len).unwrap(), frame.stage(1).unwrap());
        assert!(first.bytes.len() == len && !first.bytes.as_ptr_range().contains(&second.bytes.as_ptr()));
        assert!(second.source.address.is_multiple_of(256));
        frame.submit().unwrap();
    }
    assert!(graph.device().allocated_bytes() <= 12 << 20);
}

#[test]
fn a_history_is_valid_only_when_a_submitted_frame_has_written_it() {
    let (spy, mut graph) = spied(fake::desc());
    let mut history = History::<Image>::new("history");
    let mut last_written = None;
    let mut frame = |history: &mut History<Image>, desc: ImageDesc, submits: bool| {
        let seen = Cell::new([vk::Image::null(); 2]);
        let mut frame = graph.begin_frame().unwrap();
        let Versions { previous, mut current, valid } = frame.history(history, desc).unwrap();
        let mut pass = frame.pass("accumulate");
        let images = [pass.read(&previous, Storage(COMPUTE)), pass.overwrite(&mut current, Storage(COMPUTE))];
        let slot = &seen;
        pass.record(move |cx| slot.set(images.map(|image| cx.image(image))));
        if submits {
            frame.submit().unwrap();
            let before = last_written.replace(seen.get()[1]);
            assert!(!valid || before == Some(seen.get()[0]));
        }
        valid
    };
    let wider = STORAGE.mips(2);
    let steps = [
        (STORAGE, false),
        (STORAGE, true),
        (STORAGE, true),
        (STORAGE, false),
        (STORAGE, true),
        (wider, true),
        (wider, true),
    ];
    assert_eq!(
        steps.map(|(desc, submits)| frame(&mut history, desc, submits)),
        [false, false, true, true, true, false, true]
    );
    history.invalidate();
    assert_eq!([(); 2].map(|()| frame(&mut history, wider, true)), [false, true]);
    spy.trace().check().unwrap();
}

#[test]
fn retired_objects_wait_for_the_frames_begun_so_far() {
    let (spy, mut graph) = spied(fake::desc());
    let (device, count) = (graph.device().clone(), Arc::new(AtomicU32::new(0)));
    let retire = || {
        let count = count.clone();
        device.retire(move |_| _ = count.fetch_add(1, Relaxed));
    };
    retire();
    assert_eq!(count.load(Relaxed), 1, "no frame has begun");
    let buffer = device.create_buffer("outlives the graph", SMALL).unwrap();
    let counts = [(); 4].map(|()| {
        let mut frame = graph.begin_frame().unwrap();
        let mut handle = frame.import(&buffer);
        frame.fill(&mut handle, 0);
        retire();
        frame.submit().unwrap();
        count.load(Relaxed)
    });
    assert_eq!(counts, [1, 1, 2, 3]);
    drop(graph);
    retire();
    assert_eq!(count.load(Relaxed), 6);
    drop((device, buffer));
    assert_eq!(spy.live(), 0);
    spy.trace().check().unwrap();
}

#[test]
fn the_graph_and_its_resources_can_cross_threads() {
    let (_spy, mut graph) = spied(fake::desc());
    let buffer = graph.device().create_buffer("buffer", SMALL).unwrap();
    graph.begin_frame().unwrap().submit().unwrap();
    let seen = std::thread::scope(|threads| {
        let (graph, buffer) = (&mut graph, &buffer);
        threads.spawn(move || (graph.device().current_frame(), buffer.size())).join().unwrap()
    });
    assert_eq!(seen, (1, SMALL.size));
}
