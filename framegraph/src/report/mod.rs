//! A frame's plan as plain data, for overlays, and as JSON and Graphviz.
#![forbid(unsafe_code)]

mod dot;

use std::collections::BTreeSet;

use ash::vk;
use serde::Serialize;

use crate::{
    PlanSummary, Queue,
    compile::{self, Plan, span},
    declare::{Declarations, NONE, Verb},
    desc::Desc,
};

/// What [`Graph::last_plan`](crate::Graph::last_plan) returns. Passes and resources are named by index.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// The plan in numbers.
    pub summary: PlanSummary,
    /// In the order declared.
    pub passes: Vec<Pass>,
    /// In the order declared.
    pub resources: Vec<Resource>,
    /// The size of each heap of transient memory, in bytes.
    pub heaps: Vec<u64>,
    /// In the order of submission.
    pub batches: Vec<Batch>,
}

/// A pass.
#[derive(Clone, Debug, Serialize)]
pub struct Pass {
    /// Its name.
    pub name: String,
    /// The scopes that hold it, outermost first.
    pub scopes: Vec<String>,
    /// The file and line that declared it.
    pub location: String,
    /// The queue that it runs on.
    pub queue: Queue,
    /// Its dependency level, from 1. `None` if it was culled.
    pub level: Option<u32>,
    /// The resources whose contents it needs.
    pub reads: Vec<usize>,
    /// The resources that it writes.
    pub writes: Vec<usize>,
}

/// A buffer or image.
#[derive(Clone, Debug, Serialize)]
pub struct Resource {
    /// Its name.
    pub name: String,
    /// The file and line that declared it.
    pub location: String,
    /// Its size or shape, in words.
    pub description: String,
    /// Whether it outlives the frame.
    pub imported: bool,
    /// Where and when it has memory, if it is a transient that is used.
    pub placement: Option<Placement>,
}

/// The memory of a transient.
#[derive(Clone, Debug, Serialize)]
pub struct Placement {
    /// Its heap.
    pub heap: usize,
    /// In bytes.
    pub offset: u64,
    /// In bytes.
    pub size: u64,
    /// The first level in which it holds that memory.
    pub first_level: u32,
    /// The last.
    pub last_level: u32,
    /// Its usage flags.
    pub usage: String,
}

/// One command buffer.
#[derive(Clone, Debug, Serialize)]
pub struct Batch {
    /// The queue that it is submitted to.
    pub queue: Queue,
    /// Other queues, each with how many of its batches of this frame must finish first. 0 means its earlier frames.
    pub waits: Vec<(Queue, u32)>,
    /// What it holds.
    pub steps: Vec<Step>,
}

/// A barrier, and the passes of one level that follow it on one queue.
#[derive(Clone, Debug, Serialize)]
pub struct Step {
    /// The dependency level. 0 comes before all passes, and the one past the last pass holds the exports.
    pub level: u32,
    /// The global memory barrier. A queue's first is against all its earlier work.
    pub barrier: Option<Barrier>,
    /// The changes of layout and owner that are in the same call.
    pub transitions: Vec<Transition>,
    /// Why the step waits.
    pub reasons: Vec<Reason>,
    /// Its passes, in the order recorded.
    pub passes: Vec<usize>,
}

/// The stages and accesses on the two sides of a barrier.
#[derive(Clone, Debug, Serialize)]
pub struct Barrier {
    /// What is waited for.
    pub src: String,
    /// What waits.
    pub dst: String,
}

/// A change of an image's layout, or of a resource's owner.
#[derive(Clone, Debug, Serialize)]
pub struct Transition {
    /// The resource.
    pub resource: usize,
    /// Which of its mips.
    pub mips: std::ops::Range<u32>,
    /// Which of its layers.
    pub layers: std::ops::Range<u32>,
    /// The layout before.
    pub old_layout: String,
    /// The layout after.
    pub new_layout: String,
    /// The queue that releases it, if its owner changes.
    pub released_by: Option<Queue>,
    /// Its stages and accesses.
    pub barrier: Barrier,
}

/// One reason for a barrier or a semaphore wait.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Reason {
    /// The hazard.
    pub cause: Cause,
    /// The resource that it concerns.
    pub resource: usize,
    /// The pass that waits. `None` for the end of the frame.
    pub pass: Option<usize>,
    /// The latest pass that it waits for, if that is in this frame.
    pub after: Option<usize>,
}

/// A kind of hazard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// A pass needs what another wrote.
    ReadAfterWrite,
    /// A pass writes what another read.
    WriteAfterRead,
    /// A pass overwrites what another wrote.
    WriteAfterWrite,
    /// An image changes layout.
    Layout,
    /// A resource passes to another queue family.
    Ownership,
    /// A transient takes over the memory of another.
    Aliasing,
}

impl Barrier {
    fn new(src: compile::Scope, dst: compile::Scope) -> Self {
        let words = |scope: compile::Scope| format!("{:?}: {:?}", scope.stages, scope.access);
        Self { src: words(src), dst: words(dst) }
    }
}

fn describe(desc: &Desc) -> String {
    let image = match desc {
        Desc::Buffer(buffer) => return format!("{} bytes", buffer.size),
        Desc::Image(image) => image,
    };
    let vk::Extent3D { width, height, depth } = image.extent;
    let counts = [(depth, "deep"), (image.mips, "mips"), (image.layers, "layers"), (image.samples.as_raw(), "samples")];
    let counts = counts.into_iter().filter(|&(count, _)| count > 1).map(|(count, what)| format!(", {count} {what}"));
    format!("{width}x{height} {:?}{}", image.format, counts.collect::<String>())
}

impl Report {
    pub(crate) fn new(declared: &Declarations, plan: &Plan) -> Self {
        let mut resources: Vec<_> = (0..)
            .zip(&declared.resources)
            .map(|(index, detail)| Resource {
                name: declared.resource_name(index).to_owned(),
                location: detail.location.to_string(),
                description: describe(declared.desc(index)),
                imported: detail.import != NONE,
                placement: None,
            })
            .collect();
        for slot in &plan.slots {
            resources[slot.resource as usize].placement = Some(Placement {
                heap: slot.heap as usize,
                offset: slot.offset,
                size: slot.size,
                first_level: slot.first,
                last_level: slot.last,
                usage: match declared.desc(slot.resource).with_usage(slot.usage) {
                    Desc::Buffer(buffer) => format!("{:?}", buffer.usage),
                    Desc::Image(image) => format!("{:?}", image.usage),
                },
            });
        }
        let batches = plan.batches.iter().map(|batch| Batch {
            queue: batch.queue,
            waits: Queue::ALL.into_iter().zip(batch.waits).filter_map(|(queue, wait)| Some((queue, wait?))).collect(),
            steps: plan.steps_of(batch).map(|(index, step)| Step::new(plan, index, step)).collect(),
        });
        Self {
            summary: PlanSummary { scopes: declared.scopes.len() as u32, ..plan.summary },
            passes: (0..declared.passes.len()).map(|index| Pass::new(declared, plan, index)).collect(),
            resources,
            heaps: plan.heaps.iter().map(|heap| heap.size).collect(),
            batches: batches.collect(),
        }
    }

    /// The whole report as JSON.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a report has no maps")
    }

    /// A Graphviz graph. Passes are boxes, coloured by queue and dashed if culled. Each write makes a new version of a
    /// resource, shown with its lifetime and place. Each pass lists the hazards that it waits on.
    pub fn to_dot(&self) -> String {
        dot::Dot(self).to_string()
    }
}

impl Pass {
    fn new(declared: &Declarations, plan: &Plan, index: usize) -> Self {
        let detail = &declared.passes[index];
        let scope = |index: u32| declared.scopes.get(index as usize);
        let scopes = std::iter::successors(scope(detail.scope), |inner| scope(inner.parent));
        let mut scopes: Vec<_> = scopes.map(|scope| declared.names.get(scope.name).to_owned()).collect();
        scopes.reverse();
        let resources_unless = |verb: Verb| {
            let accesses = declared.shape.accesses[declared.shape.accesses_of(index)].iter();
            let resources = accesses.filter(|access| access.verb != verb).map(|access| access.resource as usize);
            resources.collect::<BTreeSet<_>>().into_iter().collect()
        };
        Self {
            name: declared.names.get(detail.name).to_owned(),
            scopes,
            location: detail.location.to_string(),
            queue: declared.shape.passes[index].queue,
            level: Some(plan.levels[index]).filter(|&level| level != NONE),
            reads: resources_unless(Verb::Overwrite),
            writes: resources_unless(Verb::Read),
        }
    }
}

impl Step {
    fn new(plan: &Plan, index: u32, step: &compile::Step) -> Self {
        let transitions = plan.transitions[span(&step.transitions)].iter().map(|transition| {
            let range = transition.range.to_vk(vk::ImageAspectFlags::empty());
            Transition {
                resource: transition.resource as usize,
                mips: range.base_mip_level..range.base_mip_level + range.level_count,
                layers: range.base_array_layer..range.base_array_layer + range.layer_count,
                old_layout: format!("{:?}", transition.old),
                new_layout: format!("{:?}", transition.new),
                released_by: transition.release.map(|(step, _)| plan.steps[step as usize].queue),
                barrier: Barrier::new(transition.src, transition.dst),
            }
        });
        let pass = |index: u32| (index != NONE).then_some(index as usize);
        let reasons = &plan.reasons[plan.reasons.partition_point(|reason| reason.step < index)..];
        let mut reasons: Vec<_> = (reasons.iter().take_while(|reason| reason.step == index))
            .map(|r| Reason { cause: r.cause, resource: r.resource as usize, pass: pass(r.pass), after: pass(r.after) })
            .collect();
        reasons.dedup();
        Self {
            level: step.level,
            barrier: (!step.src.is_empty()).then(|| Barrier::new(step.src, step.dst)),
            transitions: transitions.collect(),
            reasons,
            passes: plan.order[span(&step.passes)].iter().map(|&pass| pass as usize).collect(),
        }
    }
}
