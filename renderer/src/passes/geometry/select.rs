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
    let steps = [
        ("instances", &INSTANCES_COMP, Attempt::First, List::Batches),
        ("groups", &GROUPS_COMP, Attempt::First, List::Spans),
        // These two have no workgroups unless the slots ran out.
        ("measure", &INSTANCES_COMP, Attempt::Measure, List::Recovery),
        ("retry", &INSTANCES_COMP, Attempt::Retry, List::Recovery),
    ];
    let steps = &steps[..if work.plan.lengths.may_overflow { 4 } else { 2 }];
    for (index, &(name, shader, attempt, list)) in steps.iter().enumerate() {
        let pipeline = pipelines.compute(shader, &[attempt as u32, tests_batches.into(), taps]);
        // Deferred groups have their slots, so they can join the lists once nothing will empty those again.
        let is_last = work.phase == Phase::Late && index + 1 == steps.len();
        let deferred = is_last.then(|| pipelines.compute(&DEFERRED_COMP, &[]));
        let (pass, declared) = work.pass(frame, name, COMPUTE, USES, 1 + u32::from(is_last));
        pass.record(move |cx| {
            declared.dispatch(cx, pipeline, list)?;
            deferred.map_or(Ok(()), |deferred| declared.dispatch(cx, deferred, List::Deferred))
        });
    }
}
