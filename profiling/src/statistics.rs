//! Pipeline statistics, and which of them a pass may be asked for.
#![forbid(unsafe_code)]

use ash::vk::{PipelineStageFlags2 as Stages, QueryPipelineStatisticFlags as Counted};
use cairn_framegraph::PassInfo;
use serde::{Serialize, Serializer};

use crate::Capabilities;

/// What the GPU counted during a pass. A count is `None` where the device or the kind of pass has no such thing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// Primitives assembled for vertex shaders.
    pub input_primitives: Option<u64>,
    /// Vertex shader invocations.
    pub vertex_invocations: Option<u64>,
    /// Task shader invocations.
    pub task_invocations: Option<u64>,
    /// Mesh shader invocations.
    pub mesh_invocations: Option<u64>,
    /// Fragment shader invocations.
    pub fragment_invocations: Option<u64>,
    /// Compute shader invocations.
    pub compute_invocations: Option<u64>,
}

impl Serialize for Statistics {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.counts())
    }
}

impl Statistics {
    /// The counts that it has, by the names of their fields.
    pub fn counts(&self) -> impl Iterator<Item = (&'static str, u64)> + use<> {
        let all = [
            ("input_primitives", self.input_primitives),
            ("vertex_invocations", self.vertex_invocations),
            ("task_invocations", self.task_invocations),
            ("mesh_invocations", self.mesh_invocations),
            ("fragment_invocations", self.fragment_invocations),
            ("compute_invocations", self.compute_invocations),
        ];
        all.into_iter().filter_map(|(name, count)| Some((name, count?)))
    }

    /// Names the values of a query, which come in the order of their bits.
    pub(crate) fn new(counted: Counted, values: &[u64]) -> Self {
        let value = |bit: Counted| {
            let lower = counted.as_raw() & (bit.as_raw() - 1);
            counted.contains(bit).then(|| values[lower.count_ones() as usize])
        };
        Self {
            input_primitives: value(Counted::INPUT_ASSEMBLY_PRIMITIVES),
            vertex_invocations: value(Counted::VERTEX_SHADER_INVOCATIONS),
            task_invocations: value(Counted::TASK_SHADER_INVOCATIONS_EXT),
            mesh_invocations: value(Counted::MESH_SHADER_INVOCATIONS_EXT),
            fragment_invocations: value(Counted::FRAGMENT_SHADER_INVOCATIONS),
            compute_invocations: value(Counted::COMPUTE_SHADER_INVOCATIONS),
        }
    }
}

/// How a pass works. Vulkan forbids mesh draws while vertex work is counted, and graphics counts on a compute queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Work {
    Compute,
    VertexDraws,
    /// Its declarations do not rule mesh draws out.
    AnyDraws,
}

impl Work {
    pub(crate) const ALL: [Self; 3] = [Self::Compute, Self::VertexDraws, Self::AnyDraws];

    pub(crate) fn of(pass: &PassInfo<'_>, has_mesh_shaders: bool) -> Self {
        if !pass.is_raster() {
            return Self::Compute;
        }
        let stages = pass.accesses().fold(Stages::NONE, |stages, access| stages | access.stages);
        let vertex = stages.intersects(Stages::VERTEX_INPUT | Stages::VERTEX_SHADER);
        let mesh = stages.intersects(Stages::TASK_SHADER_EXT | Stages::MESH_SHADER_EXT);
        if !has_mesh_shaders || (vertex && !mesh) { Self::VertexDraws } else { Self::AnyDraws }
    }

    pub(crate) fn counted(self, capabilities: Capabilities) -> Counted {
        let fragments = Counted::FRAGMENT_SHADER_INVOCATIONS;
        match self {
            Self::Compute => Counted::COMPUTE_SHADER_INVOCATIONS,
            Self::VertexDraws => Counted::INPUT_ASSEMBLY_PRIMITIVES | Counted::VERTEX_SHADER_INVOCATIONS | fragments,
            Self::AnyDraws if capabilities.mesh_shader_queries => {
                Counted::TASK_SHADER_INVOCATIONS_EXT | Counted::MESH_SHADER_INVOCATIONS_EXT | fragments
            }
            Self::AnyDraws => fragments,
        }
    }
}
