//! What tells one pipeline from another.

use std::hash::{Hash, Hasher};

use ash::vk;
use cairn_shaders::Shader;

/// The format of every depth attachment.
pub(crate) const DEPTH_FORMAT: vk::Format = vk::Format::D32_SFLOAT;

/// What a raster pipeline does with depth, which is reversed.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) enum Depth {
    /// There is no depth attachment.
    #[default]
    None,
    /// Draws what is nearer, and leaves the depth as it is.
    Test,
    /// Draws what is nearer, and keeps its depth.
    Write,
}

/// How a fragment's colour joins what is there: `source * x + target * y`, or `None` to replace it.
pub(crate) type Blend = Option<(vk::BlendFactor, vk::BlendFactor)>;

/// A compute or raster pipeline. No face is culled: shaders do that.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct PipelineDesc {
    pub(super) shaders: [Option<ByAddress>; 3],
    pub(super) constants: [u32; 8],
    pub(super) colors: [(vk::Format, Blend); 5],
    pub(super) depth: Depth,
    pub(super) topology: vk::PrimitiveTopology,
}

impl PipelineDesc {
    /// One compute shader, or up to three raster stages.
    pub(crate) fn new(shaders: &[&'static Shader]) -> Self {
        Self {
            shaders: std::array::from_fn(|index| shaders.get(index).copied().map(ByAddress)),
            constants: Default::default(),
            colors: Default::default(),
            depth: Depth::None,
            topology: vk::PrimitiveTopology::TRIANGLE_LIST,
        }
    }

    /// The specialization constants of every stage, from ID 0. Those not given are 0.
    pub(crate) fn constants(mut self, values: &[u32]) -> Self {
        self.constants[..values.len()].copy_from_slice(values);
        self
    }

    /// Adds a colour attachment.
    pub(crate) fn color(mut self, format: vk::Format, blend: Blend) -> Self {
        self.colors[self.color_count()] = (format, blend);
        self
    }

    pub(crate) fn depth(self, depth: Depth) -> Self {
        Self { depth, ..self }
    }

    pub(crate) fn topology(self, topology: vk::PrimitiveTopology) -> Self {
        Self { topology, ..self }
    }

    pub(super) fn color_count(&self) -> usize {
        self.colors.iter().take_while(|color| color.0 != vk::Format::UNDEFINED).count()
    }
}

#[derive(Clone, Copy)]
pub(super) struct ByAddress(pub &'static Shader);

impl PartialEq for ByAddress {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for ByAddress {}

impl Hash for ByAddress {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}
