//! What is culled, how the rest is ordered and synchronised, and where memory goes.

use std::sync::{Arc, Mutex};

use ash::vk::{self, AccessFlags2 as A, PipelineStageFlags2 as S};
use cairn_framegraph::{
    report::{Batch, Cause, Placement, Report},
    *,
};
use cairn_framegraph_check::{Trace, fake};
use fastrand::Rng;

use crate::{COLOR, SMALL, spied, three_queues};

/// Three frames of one shape, which must pass the checker.
#[track_caller]
fn planned_on(desc: GraphDesc<'_>, declare: impl Fn(&mut Frame<'_>)) -> (Report, Trace) {
    let (spy, mut graph) = spied(desc);
    for _ in 0..3 {
        let mut frame = graph.begin_frame().unwrap();
        declare(&mut frame);
        frame.submit().unwrap();
    }
    spy.trace().check().unwrap();
    (graph.last_plan().unwrap(), spy.trace())
}

#[track_caller]
fn planned(declare: impl Fn(&mut Frame<'_>)) -> (Report, Trace) {
    planned_on(fake::desc(), declare)
}

/// 0 for a culled pass.
fn levels(report: &Report) -> Vec<u32> {
    report.passes.iter().map(|pass| pass.level.unwrap_or(0)).collect()
}

fn placement(report: &Report, resource: usize) -> &Placement {
    report.resources[resource].placement.as_ref().unwrap()
}

fn causes(report: &Report) -> Vec<Cause> {
    let steps = report.batches.iter().flat_map(|batch| &batch.steps);
    steps.flat_map(|step| &step.reasons).map(|reason| reason.cause).collect()
}

/// Declares a pass that reads `input` and writes a new buffer.
fn derive(frame: &mut Frame<'_>, name: &str, queue: Queue, input: &[&BufferHandle]) -> BufferHandle {
    let mut output = frame.buffer(name, SMALL);
    let mut pass = frame.pass(name).prefer(queue);
    input.iter().for_each(|&input| _ = pass.read(input, Storage(COMPUTE)));
    pass.overwrite(&mut output, Storage(COMPUTE));
    output
}

fn chain(frame: &mut Frame<'_>, name: &str, queue: Queue, length: usize) -> BufferHandle {
    let first = derive(frame, name, queue, &[]);
    (1..length).fold(first, |last, _| derive(frame, name, queue, &[&last]))
}

#[test]
fn a_write_is_visible_to_reads_in_two_stages_and_two_levels() {
    let (report, trace) = planned(|frame| {
        let data = derive(frame, "write", Queue::Graphics, &[]);
        let later = derive(frame, "read in compute", Queue::Graphics, &[&data]);
        let mut pass = frame.pass("read in fragment").keep();
        pass.read(&later, Indirect);
        pass.read(&data, Uniform(FRAGMENT));
    });
    assert_eq!((levels(&report), report.summary.barriers), (vec![1, 2, 3], 3));
    let (stages, access) = trace.barriers().last().unwrap()[0].dst;
    assert!(stages.contains(S::FRAGMENT_SHADER) && access.contains(A::UNIFORM_READ));
}

#[test]
fn a_partial_write_keeps_the_first_writer_and_an_overwrite_culls_it() {
    let (report, _) = planned(|frame| {
        let mut data = derive(frame, "lost", Queue::Graphics, &[]);
        frame.pass("whole").overwrite(&mut data, Transfer);
        frame.pass("part").modify(&mut data, Transfer);
        frame.pass("read").keep().read(&data, Indirect);
    });
    assert_eq!(levels(&report), [0, 1, 2, 3]);
}

#[test]
fn a_layout_change_between_reads_is_ordered_like_a_write() {
    let (report, _) = planned(|frame| {
        let mut image = frame.image("image", COLOR);
        frame.pass("draw").color(&mut image, Load::Discard);
        frame.pass("sample").keep().read(&image, Sampled(FRAGMENT));
        frame.pass("sample too").keep().read(&image, Sampled(COMPUTE));
        frame.pass("copy").keep().read(&image, Transfer);
    });
    assert_eq!(levels(&report), [1, 2, 2, 3]);
}

#[test]
fn writes_to_parts_are_ordered_before_a_read_of_the_whole() {
    let (report, trace) = planned(|frame| {
        let mut image = frame.image("image", COLOR.mips(3).layers(2));
        for layer in 0..2 {
            frame.pass("draw").color(image.part_mut().layer(layer), Load::Discard);
        }
        for mip in 1..3 {
            let mut pass = frame.pass("reduce");
            pass.read(image.mip(mip - 1), Storage(COMPUTE));
            pass.overwrite(image.mip_mut(mip), Storage(COMPUTE));
        }
        frame.pass("sample").keep().read(&image, Sampled(FRAGMENT));
    });
    assert_eq!(levels(&report), [1, 1, 2, 3, 4]);
    assert_eq!((placement(&report, 0).first_level, placement(&report, 0).last_level), (1, 4));
    assert_eq!(trace.barriers().last().unwrap().len(), 2, "neighbours in one state share a barrier");
}

#[test]
fn depth_barriers_cover_both_test_stages() {
    let (_, trace) = planned(|frame| {
        let mut depth = frame.image("depth", ImageDesc::d2(vk::Format::D32_SFLOAT, 8, 8));
        frame.pass("prepass").depth(&mut depth, DepthLoad::Clear(0.0));
        let mut pass = frame.pass("forward").keep();
        pass.depth_read_only(&depth);
        pass.read(&depth, Sampled(FRAGMENT));
    });
    let (barrier, tests) = (&trace.barriers().last().unwrap()[0], S::EARLY_FRAGMENT_TESTS | S::LATE_FRAGMENT_TESTS);
    assert_eq!((barrier.src.0, barrier.dst.0), (tests, tests | S::FRAGMENT_SHADER));
}

#[test]
fn a_target_imported_twice_is_not_discarded_and_is_waited_for_late() {
    let (spy, mut graph) = spied(fake::desc());
    let desc = COLOR.usage(vk::ImageUsageFlags::COLOR_ATTACHMENT);
    let raw = RawImage { image: spy.invent(Some(desc), false).1, view: vk::ImageView::null(), desc };
    let [acquired, rendered] = [1, 2].map(vk::Handle::from_raw);
    let mut frame = graph.begin_frame().unwrap();
    let early = derive(&mut frame, "early", Queue::Graphics, &[]);
    for load in [Load::Discard, Load::Keep] {
        let mut screen = frame.import_image("screen", raw, State::acquired(acquired));
        let mut pass = frame.pass("draw");
        pass.read(&early, Vertex);
        pass.color(&mut screen, load);
        frame.export(&screen, State::PRESENT.with_semaphore(rendered));
    }
    frame.submit().unwrap();

    let trace = spy.trace();
    trace.check().unwrap();
    assert_eq!(trace.passes().count(), 3);
    let submits: Vec<_> = trace.submits().collect();
    assert!(submits[0].waits.is_empty() && submits[1].waits[0].0 == acquired && submits[1].signals[0].0 == rendered);
    assert_eq!(trace.barriers().flatten().last().unwrap().layouts[1], vk::ImageLayout::PRESENT_SRC_KHR);
}

#[test]
fn culled_passes_and_unused_attachments_leave_no_mark() {
    let (report, trace) = planned(|frame| {
        let [mut shown, mut ignored, mut debug] = ["shown", "ignored", "debug"].map(|name| frame.image(name, COLOR));
        let mut pass = frame.pass("draw");
        pass.color(&mut shown, Load::Discard);
        pass.color(&mut ignored, Load::Discard);
        let mut pass = frame.pass("debug");
        pass.read(&shown, Storage(COMPUTE));
        pass.read(&ignored, Sampled(COMPUTE));
        pass.overwrite(&mut debug, Storage(COMPUTE));
        pass.record(|_| Err("a culled body ran"));
        frame.pass("show").keep().read(&shown, Transfer);
    });
    assert_eq!(levels(&report), [1, 0, 2]);
    assert_eq!(
        [0, 1].map(|index| &placement(&report, index).usage),
        ["TRANSFER_SRC | COLOR_ATTACHMENT", "COLOR_ATTACHMENT"]
    );
    assert!(report.resources[2].placement.is_none() && report.heaps == [2 * 64 * 64 * 4]);
    let stores: Vec<_> = trace.passes().next().unwrap().attachments.iter().map(|attachment| attachment.store).collect();
    assert_eq!(stores, [vk::AttachmentStoreOp::STORE, vk::AttachmentStoreOp::DONT_CARE]);
}

#[test]
fn independent_chains_share_their_barriers() {
    let (report, trace) = planned(|frame| {
        for _ in 0..4 {
            let end = chain(frame, "link", Queue::Graphics, 5);
            frame.pass("end").keep().read(&end, Indirect);
        }
    });
    assert_eq!((report.summary.passes, report.summary.levels, trace.barriers().count()), (24, 6, 3 * 6));
}

#[test]
fn a_pass_that_only_fills_a_transient_waits_until_it_is_needed() {
    let (report, _) = planned(|frame| {
        let mut light = derive(frame, "light", Queue::Graphics, &[]);
        for _ in 0..20 {
            let mut shadow = frame.image("shadow", COLOR);
            frame.pass("shadow").color(&mut shadow, Load::Discard);
            let mut pass = frame.pass("add").keep();
            pass.read(&shadow, Sampled(COMPUTE));
            pass.modify(&mut light, Storage(COMPUTE));
        }
    });
    assert_eq!(report.heaps, [2 * 64 * 64 * 4 + 1024]);
}

#[test]
fn aliased_memory_is_synchronised_across_queues_and_frames() {
    let (report, trace) = planned_on(three_queues(), |frame| {
        let mut last = derive(frame, "first", Queue::AsyncCompute, &[]);
        for queue in [Queue::Graphics, Queue::AsyncCompute].repeat(4) {
            last = derive(frame, "next", queue, &[&last]);
        }
        frame.pass("end").keep().read(&last, Indirect);
    });
    assert!(report.summary.transient_bytes == 2048 && causes(&report).contains(&Cause::Aliasing));
    assert_eq!(report.batches[0].waits, [(Queue::Graphics, 0)], "it waits for the frame before");
    let mut careless = trace.clone();
    careless.submits_mut().nth(report.batches.len()).unwrap().waits.clear();
    assert!(careless.check().is_err());
}

#[test]
fn async_work_overlaps_until_it_is_needed_and_the_same_graph_runs_on_one_queue() {
    let declare = |frame: &mut Frame<'_>| {
        let (side, main) = (chain(frame, "side", Queue::AsyncCompute, 3), chain(frame, "main", Queue::Graphics, 8));
        let joined = derive(frame, "join", Queue::Graphics, &[&side, &main]);
        frame.pass("cannot be async").prefer(Queue::AsyncCompute).keep().read(&joined, Vertex);
    };
    let (report, _) = planned_on(three_queues(), declare);
    let passes = |batch: &Batch| batch.steps.iter().map(|step| step.passes.len()).sum::<usize>();
    let batches: Vec<_> = report.batches.iter().map(|batch| (batch.queue, passes(batch))).collect();
    assert_eq!(batches, [(Queue::Graphics, 8), (Queue::AsyncCompute, 3), (Queue::Graphics, 2)]);
    let (report, _) = planned(declare);
    assert_eq!((report.batches.len(), report.summary.passes), (1, 13));
}

#[test]
fn transient_memory_stays_near_the_peak_of_live_bytes() {
    for seed in 0..200 {
        let (rng, (_spy, mut graph)) = (&mut Rng::with_seed(seed), spied(fake::desc()));
        let mut frame = graph.begin_frame().unwrap();
        // The first few are single chains, in which some buffers live for over a thousand levels.
        let is_chain = seed < 2;
        let (window, passes) = if is_chain { (1500, 1500) } else { (rng.usize(4..100), rng.usize(10..200)) };
        let mut buffers = Vec::new();
        for _ in 0..passes {
            let mut output = frame.buffer("buffer", BufferDesc::bytes(rng.u64(1..16) << rng.u32(10..16)));
            let mut pass = frame.pass("pass").keep();
            for _ in 0..buffers.len().min(3) {
                pass.read(&buffers[rng.usize(buffers.len().saturating_sub(window)..buffers.len())], Transfer);
            }
            if let Some(last) = buffers.last().filter(|_| is_chain) {
                pass.read(last, Transfer);
            }
            pass.overwrite(&mut output, Transfer);
            buffers.push(output);
        }
        frame.submit().unwrap();

        let report = graph.last_plan().unwrap();
        let all: Vec<_> = (0..buffers.len()).map(|index| placement(&report, index)).collect();
        let mut peak = 0;
        for level in 1..=report.summary.levels {
            let mut live: Vec<_> = all.iter().filter(|at| (at.first_level..=at.last_level).contains(&level)).collect();
            live.sort_by_key(|at| at.offset);
            assert!(live.is_sorted_by(|a, b| a.offset + a.size <= b.offset), "seed {seed}");
            peak = live.iter().map(|at| at.size).sum::<u64>().max(peak);
        }
        assert_eq!(peak, report.summary.peak_live_bytes);
        assert!(report.heaps[0] * 5 <= peak * 6, "seed {seed}: {} for {peak}", report.heaps[0]);
    }
}

#[test]
fn transients_past_the_largest_allocation_go_in_several_heaps() {
    let (report, _) = planned(|frame| {
        for _ in 0..5 {
            let mut buffer = frame.buffer("large", BufferDesc::bytes(fake::LARGEST_ALLOCATION / 2));
            frame.pass("fill").keep().overwrite(&mut buffer, Transfer);
        }
    });
    assert_eq!(report.heaps.len(), 3);
}

#[derive(Default)]
struct Diary(Mutex<String>);

impl Diary {
    fn note(&self, text: &str) {
        self.0.lock().unwrap().push_str(text);
    }
}

impl Observer for Diary {
    fn frame_begin(&self, frame: u64) {
        self.note(&format!("[{frame} "));
    }
    fn compile_begin(&self) {
        self.note("compile ");
    }
    fn scope_begin(&self, _: &Commands, _: u32, name: &str) {
        self.note(&format!("{name}("));
    }
    fn scope_end(&self, _: &Commands) {
        self.note(")");
    }
    fn pass_begin(&self, _: &Commands, pass: &PassInfo<'_>) {
        self.note(pass.name());
    }
    fn frame_end(&self, _: u64, submitted: bool) {
        self.note(if submitted { "]" } else { "!]" });
    }
    fn frame_completed(&self, frame: u64) {
        self.note(&format!(" done {frame}"));
    }
}

#[test]
fn an_observer_sees_a_contiguous_scope_once_and_others_interleaved() {
    let ((_spy, mut graph), diary) = (spied(fake::desc()), Arc::new(Diary::default()));
    graph.device().observe(diary.clone());
    for _ in 0..2 {
        let mut frame = graph.begin_frame().unwrap();
        let a = chain(&mut frame.scope("x"), "a", Queue::Graphics, 2);
        let b = chain(&mut frame.scope("y"), "b", Queue::Graphics, 2);
        let c = chain(&mut frame.scope("view").contiguous_scope("z"), "c", Queue::Graphics, 3);
        let d = chain(&mut frame, "d", Queue::Graphics, 2);
        let mut pass = frame.pass("e").keep();
        [a, b, c, d].iter().for_each(|input| _ = pass.read(input, Transfer));
        frame.submit().unwrap();
    }
    drop(graph.begin_frame());
    graph.wait_idle().unwrap();
    let passes = "x(a)y(b)x(a)y(b)view(z(ccc))dde";
    assert_eq!(*diary.0.lock().unwrap(), format!("[1 compile {passes}][2 {passes}] done 1[3 !] done 2"));
}

#[test]
fn the_printed_plan_gives_reasons_and_keeps_names_as_text() {
    const NAME: &str = "a \"b\"\\\n];&lt;\0";
    let (report, _) = planned_on(three_queues(), |frame| {
        let mut image = frame.image(NAME, COLOR);
        frame.scope(NAME).pass(NAME).color(&mut image, Load::Discard);
        frame.pass("read").prefer(Queue::AsyncCompute).keep().read(&image, Sampled(COMPUTE));
    });
    let json: serde_json::Value = serde_json::from_str(&report.to_json()).unwrap();
    assert_eq!(
        (&json["passes"][0]["name"], &json["resources"][0]["placement"]["last_level"]),
        (&NAME.into(), &2.into())
    );
    let reason = serde_json::json!({ "cause": "ownership", "resource": 0, "pass": 1, "after": 0 });
    assert_eq!(json["batches"][1]["steps"][0]["reasons"][0], reason);

    let dot = report.to_dot();
    assert!(dot.contains(r#"Ownership: a \"b\"\\ ];&amp;lt; \l"#) && dot.contains("r0_1 -> p1;"), "{dot}");
    assert_eq!(dot.lines().count(), 8);
}
