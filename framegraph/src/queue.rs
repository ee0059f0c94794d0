//! The roles of queues.

use ash::vk;

/// The role of a queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Queue {
    /// The main queue, which can do everything.
    Graphics,
    /// A queue for dispatches that overlap the main queue's work.
    AsyncCompute,
    /// A queue for copies.
    Transfer,
}

impl Queue {
    /// Every role, in the order of their values as integers.
    pub const ALL: [Self; 3] = [Self::Graphics, Self::AsyncCompute, Self::Transfer];

    #[inline]
    pub(crate) fn bit(self) -> u8 {
        1 << self as u8
    }

    #[inline]
    pub(crate) fn supports(self, stages: vk::PipelineStageFlags) -> bool {
        use vk::PipelineStageFlags as S;
        match self {
            Self::Graphics => true,
            Self::AsyncCompute => {
                (S::COMPUTE_SHADER | S::RAY_TRACING_SHADER_KHR | S::DRAW_INDIRECT | S::TRANSFER).contains(stages)
            }
            Self::Transfer => S::TRANSFER.contains(stages),
        }
    }
}

/// One of the host's queues.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct QueueDesc {
    /// The queue.
    pub handle: vk::Queue,
    /// The index of its family.
    pub family: u32,
}
