//! Finishes each step's barriers, and cuts the steps of each queue into submissions.

use super::{Batch, Plan, Scope, Transition, at_step, span};
use crate::handle::Subresources;

pub(super) fn form_batches(plan: &mut Plan) {
    gather_transitions(plan);
    open_and_close(plan);
    let signals = drop_needless_waits(plan);

    // For each step, how many batches its queue has begun by then.
    let mut ordinals = vec![0; plan.steps.len()];
    let (mut counts, mut open) = ([0; 3], [None::<usize>; 3]);
    for (index, step) in (0u32..).zip(&plan.steps).filter(|(_, step)| step.is_recorded) {
        let queue = step.queue as usize;
        let must_wait = step.waits != [None; 3] || at_step(&plan.guards, index).next().is_some();
        let batch = open[queue].filter(|_| !must_wait).unwrap_or_else(|| {
            let waits = step.waits.map(|wait| wait.map(|step| ordinals[step as usize]));
            plan.batches.push(Batch { queue: step.queue, steps: index..index, waits });
            counts[queue] += 1;
            plan.batches.len() - 1
        });
        plan.batches[batch].steps.end = index + 1;
        ordinals[index as usize] = counts[queue];
        open[queue] = (!signals[index as usize]).then_some(batch);
    }
}

/// Joins the transitions of neighbouring cells, and tells each step which are its own.
fn gather_transitions(plan: &mut Plan) {
    let alike = |a: &Transition, b: &Transition| a.resource == b.resource && *a == Transition { range: a.range, ..*b };
    plan.transitions.dedup_by(|next, kept| {
        let Subresources { layer, layers, .. } = kept.range;
        let joins = alike(next, kept)
            && next.range == Subresources { layer: layer + layers, layers: next.range.layers, ..kept.range };
        kept.range.layers += if joins { next.range.layers } else { 0 };
        joins
    });
    plan.transitions.dedup_by(|next, kept| {
        let Subresources { mip, mips, .. } = kept.range;
        let joins =
            alike(next, kept) && next.range == Subresources { mip: mip + mips, mips: next.range.mips, ..kept.range };
        kept.range.mips += if joins { next.range.mips } else { 0 };
        joins
    });

    let extend = |range: &mut std::ops::Range<u32>, index: u32| {
        *range = if range.start == range.end { index } else { range.start }..index + 1;
    };
    let mut releases = Vec::new();
    for (index, transition) in (0..).zip(&mut plan.transitions) {
        extend(&mut plan.steps[transition.step as usize].transitions, index);
        releases.extend(transition.release.map(|(step, _)| (step, index)));
        if transition.src.is_empty() {
            // Any stage chains it to a semaphore wait or to the frame's first barrier, and this one adds no delay.
            transition.src.stages = transition.dst.stages;
        }
    }
    releases.sort_unstable();
    for (index, &(step, transition)) in (0..).zip(&releases) {
        extend(&mut plan.steps[step as usize].releases, index);
        plan.steps[step as usize].is_recorded = true;
        plan.releases.push(transition);
    }
}

/// Orders each queue's first step after its earlier frames, and the closing step before whatever the host does next.
fn open_and_close(plan: &mut Plan) {
    let mut opened = [false; 3];
    for step in plan.steps.iter_mut().filter(|step| step.is_recorded) {
        if !std::mem::replace(&mut opened[step.queue as usize], true) {
            (step.src, step.dst) = (Scope::ALL_WRITES, Scope::ALL);
            let transitions = &mut plan.transitions[span(&step.transitions)];
            transitions.iter_mut().for_each(|transition| transition.src = Scope::ALL_WRITES);
        }
    }
    if let Some(closing) = plan.closing {
        let step = &mut plan.steps[closing as usize];
        (step.src, step.dst) = (Scope::ALL_WRITES, Scope::ALL);
        step.dst |= Scope::HOST_READS;
    }
}

/// Removes the waits that earlier ones imply, and returns for each step whether any is left that waits for it.
fn drop_needless_waits(plan: &mut Plan) -> Vec<bool> {
    let mut signals = vec![false; plan.steps.len()];
    let mut waited = [[None; 3]; 3];
    for step in &mut plan.steps {
        for (wait, waited) in step.waits.iter_mut().zip(&mut waited[step.queue as usize]) {
            *wait = wait.filter(|&step| Some(step) > *waited);
            if let Some(step) = *wait {
                *waited = Some(step);
                signals[step as usize] = true;
            }
        }
    }
    signals
}
