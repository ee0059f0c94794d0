//! From batches of instances to the groups of meshlets that may be visible.

use cairn_framegraph::{COMPUTE, Frame};
use cairn_shaders::layout::geometry::{Attempt, LIST_WORKGROUP, PYRAMID_TAPS, Work as List};
use cairn_shaders::{BATCHES_COMP, DEFERRED_COMP, GROUPS_COMP, INSTANCES_COMP};

use super::work::{Phase, Use, Work};
use crate::pipelines::rows;

const USES: &[Use] = &[Use::Lists, Use::Occluders, Use::Visible, Use::Wishes];

pub(super) fn add<'a>(work: &mut Work<'a, '_>, frame: &mut Frame<'a>) {
    let pipelines = &work.renderer.pipelines;
    let tests_batches = work.tests_batches();
    if tests_batches {
        let batches = pipelines.compute(&BATCHES_COMP, &[]);
        let workgroups = rows(work.scene.layout.batch_count.div_ceil(LIST_WORKGROUP));
        let (pass, declared) = work.pass(frame, "batches", COMPUTE, USES, 1);
        pass.record(move |cx| batches.dispatch(cx, &declared.push(cx), workgroups));
    }

    // A tighter test pays where every triangle that it saves would have gone to the hardware. A software driver
    // would take seconds to compile it.
    let taps = if work.plan.compute_raster || work.renderer.is_cpu() { PYRAMID_TAPS } else { 2 * PYRAMID_TAPS };
    let instances =
        |attempt: Attempt| pipelines.compute(&INSTANCES_COMP, &[attempt as u32, tests_batches.into(), taps]);
    let groups = |list: List| (pipelines.compute(&GROUPS_COMP, &[list as u32]), list);
    let steps = [
        ("instances", [Some((instances(Attempt::First), List::Batches)), None]),
        ("groups", [List::Spans, List::Singles].map(groups).map(Some)),
    ];
    // These two have no workgroups unless the slots ran out.
    let recovery = [("measure", Attempt::Measure), ("retry", Attempt::Retry)].into_iter();
    let may_overflow = work.plan.lengths.may_overflow;
    let recovery = recovery
        .filter(|_| may_overflow)
        .map(|(name, attempt)| (name, [Some((instances(attempt), List::Recovery)), None]));

    let mut steps = steps.into_iter().chain(recovery).peekable();
    while let Some((name, [first, second])) = steps.next() {
        // Deferred groups have their slots, so they can join the lists once nothing will empty those again.
        let is_last = work.phase == Phase::Late && steps.peek().is_none();
        let deferred = is_last.then(|| (pipelines.compute(&DEFERRED_COMP, &[]), List::Deferred));
        work.dispatch(frame, name, USES, [first, second, deferred]);
    }
}
