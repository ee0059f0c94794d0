//! Random graphs pass the checker, and the checker fails them once they are damaged.

use ash::vk::{self, AccessFlags2 as A, PipelineStageFlags2 as S};
use cairn_framegraph::*;
use cairn_framegraph_check::{Barrier, Command, Event, Trace, fake, random::World};
use fastrand::Rng;

use crate::{spied, three_queues};

/// Five consecutive frames of two shapes. Also checks that exactly the passes that a slow model wants have run.
fn random_trace(desc: GraphDesc<'_>, seed: u64) -> Trace {
    let rng = &mut Rng::with_seed(seed);
    let (spy, mut graph) = spied(desc);
    let mut world = World::new(&spy, graph.device(), rng).unwrap();
    world.add_host_resources(rng);
    let shapes = [rng.u64(..), rng.u64(..)];
    let mut wanted = Vec::new();
    for frame in 1..=5 {
        let runs =
            world.frame(&mut graph, shapes[rng.usize(..2)]).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        wanted.extend((0..runs.len()).filter(|&pass| runs[pass]).map(|pass| (frame, pass)));
    }
    drop((world, graph));
    let trace = spy.trace();
    let mut ran: Vec<_> = trace.passes().filter(|pass| pass.name != "host").map(|pass| pass.order).collect();
    ran.sort_unstable();
    assert_eq!(ran, wanted, "seed {seed}");
    trace
}

#[test]
fn ten_thousand_random_graphs_pass_the_checker() {
    for seed in 0..10_000 {
        let desc = match seed % 5 {
            0 => fake::desc(),
            1 => GraphDesc { async_compute: Some(fake::queue(1, 0)), ..three_queues() },
            2 => GraphDesc { transfer: None, frames_in_flight: 3, ..three_queues() },
            _ => three_queues(),
        };
        if let Err(fault) = random_trace(desc, seed).check() {
            panic!("seed {seed}: {fault}");
        }
    }
}

fn calls(trace: &mut Trace) -> impl Iterator<Item = &mut Vec<Barrier>> {
    let commands = trace.submits_mut().flat_map(|submit| &mut submit.commands);
    commands.filter_map(|command| if let Command::Barriers(call) = command { Some(call) } else { None })
}

fn fails_after(trace: &Trace, damage: impl FnOnce(&mut Trace)) -> bool {
    let mut trace = trace.clone();
    damage(&mut trace);
    trace.check().is_err()
}

#[test]
fn removing_the_barrier_between_any_two_levels_is_caught() {
    let mut removed = 0;
    for seed in 0..40 {
        let trace = random_trace(fake::desc(), seed);
        // The barriers that open and close a frame guard against the unknown, so may happen not to be needed.
        let is_between = |call: &[Barrier]| ![S::ALL_COMMANDS, S::NONE].contains(&call[0].src.0);
        for (index, _) in trace.barriers().enumerate().filter(|(_, call)| is_between(call)) {
            assert!(fails_after(&trace, |trace| calls(trace).nth(index).unwrap().clear()), "seed {seed}, call {index}");
            removed += 1;
        }
    }
    assert!(removed > 500, "{removed}");
}

#[test]
fn removing_either_half_of_any_ownership_transfer_is_caught() {
    let mut removed = 0;
    for seed in 0..20 {
        let trace = random_trace(three_queues(), seed);
        for (index, call) in trace.barriers().enumerate() {
            for (part, _) in call.iter().enumerate().filter(|(_, barrier)| barrier.families[0] != barrier.families[1]) {
                let remove = |trace: &mut Trace| _ = calls(trace).nth(index).unwrap().remove(part);
                assert!(fails_after(&trace, remove), "seed {seed}, call {index}");
                removed += 1;
            }
        }
    }
    assert!(removed > 200, "{removed}");
}

/// Two frames in which all synchronisation is needed: dispatch, indirect draw, sample on another queue, read back.
fn tight_trace() -> Trace {
    let (spy, mut graph) = spied(three_queues());
    for _ in 0..2 {
        let mut frame = graph.begin_frame().unwrap();
        let mut args = frame.buffer("args", BufferDesc::bytes(4096));
        let mut depth = frame.image("depth", ImageDesc::d2(vk::Format::D32_SFLOAT, 32, 32));
        let mut result = frame.buffer("result", BufferDesc::bytes(4096));
        frame.pass("cull").overwrite(&mut args, Storage(COMPUTE));
        let mut pass = frame.pass("draw");
        pass.read(&args, Indirect);
        pass.depth(&mut depth, DepthLoad::Clear(0.0));
        let mut pass = frame.pass("reduce").prefer(Queue::AsyncCompute);
        pass.read(&depth, Sampled(COMPUTE));
        pass.overwrite(&mut result, Storage(COMPUTE));
        let _ticket = frame.read_back(&result, ..).unwrap();
        frame.submit().unwrap();
    }
    drop(graph);
    let trace = spy.trace();
    trace.check().unwrap();
    trace
}

#[test]
fn weakening_a_needed_barrier_is_caught() {
    let trace = tight_trace();
    let without_stage = |stage: S| {
        move |barrier: &mut Barrier| (barrier.src.0, barrier.dst.0) = (barrier.src.0 & !stage, barrier.dst.0 & !stage)
    };
    let without_access = |access: A| {
        move |barrier: &mut Barrier| (barrier.src.1, barrier.dst.1) = (barrier.src.1 & !access, barrier.dst.1 & !access)
    };
    let damage_all =
        |damage: &dyn Fn(&mut Barrier)| fails_after(&trace, |trace| calls(trace).flatten().for_each(damage));
    for stage in
        [S::COMPUTE_SHADER, S::DRAW_INDIRECT, S::EARLY_FRAGMENT_TESTS, S::LATE_FRAGMENT_TESTS, S::HOST, S::ALL_COMMANDS]
    {
        assert!(damage_all(&without_stage(stage)), "{stage:?}");
    }
    for access in
        [A::SHADER_WRITE, A::SHADER_READ, A::INDIRECT_COMMAND_READ, A::DEPTH_STENCIL_ATTACHMENT_WRITE, A::MEMORY_WRITE]
    {
        assert!(damage_all(&without_access(access)), "{access:?}");
    }
    assert!(damage_all(&|barrier| barrier.layouts[0] = vk::ImageLayout::UNDEFINED), "contents discarded");
    assert!(damage_all(&|barrier| barrier.families = [vk::QUEUE_FAMILY_IGNORED; 2]), "no transfer");
}

#[test]
fn removing_a_needed_wait_is_caught() {
    let trace = tight_trace();
    // The second frame's wait for the first's compute work is implied by one that the first frame made.
    let waiting = trace.submits().enumerate().filter(|(_, submit)| !submit.waits.is_empty());
    let needed: Vec<_> = waiting
        .filter(|(_, submit)| !matches!(&submit.commands[1], Command::Pass(pass) if pass.name == "cull"))
        .collect();
    assert_eq!(needed.len(), 4);
    for (index, _) in needed {
        assert!(fails_after(&trace, |trace| trace.submits_mut().nth(index).unwrap().waits.clear()), "{index}");
    }
    assert!(fails_after(&trace, |trace| trace.events.retain(|event| !matches!(event, Event::HostWait(..)))));
}

#[test]
fn live_resources_in_the_same_bytes_or_an_unstored_attachment_are_caught() {
    let trace = tight_trace();
    assert!(fails_after(&trace, |trace| {
        for event in &mut trace.events {
            if let Event::Bind(object) = event {
                // Halving every offset makes neighbours overlap in part.
                object.bytes = object.bytes.start / 2..object.bytes.end - object.bytes.start / 2;
            }
        }
    }));
    assert!(fails_after(&trace, |trace| {
        for command in trace.submits_mut().flat_map(|submit| &mut submit.commands) {
            if let Command::Pass(pass) = command {
                pass.attachments.iter_mut().for_each(|attachment| attachment.store = vk::AttachmentStoreOp::DONT_CARE);
            }
        }
    }));
}
