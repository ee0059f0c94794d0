use std::time::Instant;

use cairn_framegraph::Frame;
use cairn_profiling::{Detail, FrameTimes, Profiler};
use cairn_renderer::Features;

use crate::{fill, time, with_profiler};

fn nested(frame: &mut Frame<'_>) {
    fill(frame, "before", 256);
    let mut outer = frame.contiguous_scope("outer");
    fill(&mut outer, "first", 256);
    fill(&mut outer.scope("inner"), "large", 32 << 20);
    fill(&mut outer, "last", 256);
    drop(outer);
    fill(frame, "after", 256);
}

fn pass_paths(times: &FrameTimes) -> Vec<String> {
    times.passes.iter().map(|pass| format!("{}:{}", pass.scope, pass.name)).collect()
}

fn scope_paths(times: &FrameTimes) -> Vec<&str> {
    times.scopes.iter().map(|scope| &*scope.path).collect()
}

#[track_caller]
fn assert_near(a: f64, b: f64) {
    assert!((a - b).abs() < 1e-6, "{a} is not {b}");
}

#[test]
fn passes_add_up_to_their_scopes_and_to_the_frame() {
    with_profiler(Features::ALL, |graph, profiler| {
        let start = Instant::now();
        let times = time(graph, profiler, nested);
        assert!(0.0 < times.gpu_ms && times.gpu_ms < start.elapsed().as_secs_f64() * 1e3);

        assert_eq!(pass_paths(&times), [":before", "outer:first", "outer/inner:large", "outer:last", ":after"]);
        assert_eq!(scope_paths(&times), ["outer", "outer/inner"]);
        let sum = |passes: std::ops::Range<usize>| times.passes[passes].iter().map(|pass| pass.gpu_ms).sum();
        assert_near(times.gpu_ms, sum(0..5));
        assert_near(times.scope("outer").unwrap().start_ms, sum(0..1));
        assert_near(times.scope("outer").unwrap().gpu_ms, sum(1..4));
        assert_near(times.scope("outer/inner").unwrap().gpu_ms, sum(2..3));
        assert_near(times.cpu_ms, times.declare_ms + times.compile_ms + times.record_ms);
    });
}

#[test]
fn time_goes_to_the_pass_that_did_the_work() {
    with_profiler(Features::ALL, |graph, profiler| {
        let frames: Vec<_> = (0..8).map(|_| time(graph, profiler, nested)).collect();
        let least = |pass: usize| frames.iter().map(|times| times.passes[pass].gpu_ms).fold(f64::MAX, f64::min);
        let slowest = (0..5).max_by(|&a, &b| least(a).total_cmp(&least(b))).unwrap();
        assert_eq!(frames[0].passes[slowest].name, "large");
    });
}

#[test]
fn only_a_frame_with_a_new_shape_spends_time_compiling() {
    with_profiler(Features::ALL, |graph, profiler| {
        let frames: Vec<_> = (0..4).map(|_| time(graph, profiler, nested)).collect();
        assert!(frames[0].compile_ms > 0.0);
        assert_eq!(frames[3].compile_ms, 0.0);
    });
}

#[test]
fn less_detail_leaves_out_passes_and_then_the_gpu() {
    with_profiler(Features::ALL, |graph, profiler| {
        time(graph, profiler, nested);
        time(graph, profiler, nested);
        profiler.set_detail(Detail::Scopes);
        let times = time(graph, profiler, nested);
        assert_eq!((times.passes.len(), scope_paths(&times)), (0, vec!["outer", "outer/inner"]));
        assert!(0.0 < times.scopes[1].gpu_ms && times.scopes[1].gpu_ms <= times.scopes[0].gpu_ms);

        profiler.set_detail(Detail::Off);
        let times = time(graph, profiler, nested);
        assert_eq!((times.passes.len(), times.scopes.len(), times.gpu_ms), (0, 0, 0.0));
        assert!(times.cpu_ms > 0.0);
    });
}

#[test]
fn a_scope_that_is_interrupted_spans_all_of_its_passes() {
    use cairn_framegraph::{BufferDesc, Transfer};
    with_profiler(Features::ALL, |graph, profiler| {
        let times = time(graph, profiler, |frame| {
            for name in ["a", "b"] {
                let mut scope = frame.scope(name);
                let mut buffer = scope.buffer("shared", BufferDesc::bytes(256));
                scope.fill(&mut buffer, 0);
                let mut pass = scope.pass("read").keep();
                pass.read(&buffer, Transfer);
                pass.record(|_| {});
            }
        });
        assert!(times.passes.chunk_by(|a, b| a.scope == b.scope).count() > 2, "{:?}", pass_paths(&times));
        assert_eq!(scope_paths(&times), ["a", "b"]);
        for scope in &times.scopes {
            let own: Vec<_> = times.passes.iter().filter(|pass| pass.scope == scope.path).collect();
            assert_near(scope.start_ms, own[0].start_ms);
            assert_near(scope.start_ms + scope.gpu_ms, own[1].start_ms + own[1].gpu_ms);
        }
    });
}

#[test]
fn frames_in_flight_keep_their_own_names_as_the_graph_grows_and_shrinks() {
    with_profiler(Features::ALL, |graph, profiler| {
        let counts = [1, 3, 70, 2, 0, 300, 300, 1];
        let expected = |number: usize| (0..counts[number]).map(move |pass| format!("scope {number}:pass {pass}"));
        for (number, count) in counts.into_iter().enumerate() {
            let mut frame = graph.begin_frame().unwrap();
            let mut scope = frame.scope(format!("scope {number}"));
            (0..count).for_each(|pass| fill(&mut scope, &format!("pass {pass}"), 16));
            drop(scope);
            frame.submit().unwrap();
        }
        graph.wait_idle().unwrap();
        for number in 0..counts.len() {
            assert_eq!(pass_paths(&profiler.frame(number as u64 + 1).unwrap()), expected(number).collect::<Vec<_>>());
        }
    });
}

#[test]
fn a_frame_that_fails_or_is_dropped_has_no_times_and_spoils_no_other() {
    with_profiler(Features::ALL, |graph, profiler| {
        profiler.set_detail(Detail::Statistics);
        let mut frame = graph.begin_frame().unwrap();
        frame.scope("doomed").pass("failing").keep().record(|_| Err("no"));
        frame.submit().unwrap_err();
        nested(&mut graph.begin_frame().unwrap());

        for _ in 0..3 {
            assert_eq!(pass_paths(&time(graph, profiler, |frame| fill(frame, "fine", 16))), [":fine"]);
        }
        assert_eq!([1, 2].map(|number| profiler.frame(number)), [None, None]);
    });
}

#[test]
fn the_history_is_bounded_and_a_frame_that_is_held_never_changes() {
    with_profiler(Features::ALL, |graph, profiler| {
        let first = time(graph, profiler, |frame| fill(frame, "first", 16));
        for _ in 0..2 * Profiler::HISTORY {
            time(graph, profiler, |frame| fill(frame, "later", 16));
        }
        let newest = profiler.latest().unwrap().frame;
        assert_eq!((1..=newest).filter_map(|number| profiler.frame(number)).count(), Profiler::HISTORY);
        assert_eq!((first.frame, pass_paths(&first)), (1, vec![":first".into()]));
    });
}

#[test]
fn a_profiler_can_come_and_go_while_frames_are_in_flight() {
    with_profiler(Features::ALL, |graph, _| {
        for _ in 0..3 {
            // SAFETY: `Gpu` enables `hostQueryReset`.
            let visitor = unsafe { Profiler::attach(graph.device(), Default::default()) };
            let seen = time(graph, &visitor, nested);
            assert_eq!((seen.passes.len(), visitor.frame(seen.frame - 1)), (5, None));
            let mut frame = graph.begin_frame().unwrap();
            nested(&mut frame);
            frame.submit().unwrap();
        }
    });
}
