//! The ways in which a pass can use a resource.

use std::ops::BitOr;

use ash::vk::{self, AccessFlags as A, BufferUsageFlags as B, ImageUsageFlags as I, PipelineStageFlags as S};

use crate::{BufferRef, ImageRef};

/// A set of shader stages, joined with `|`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stages(S);

/// Compute shaders.
pub const COMPUTE: Stages = Stages(S::COMPUTE_SHADER);
/// Vertex shaders.
pub const VERTEX: Stages = Stages(S::VERTEX_SHADER);
/// Fragment shaders.
pub const FRAGMENT: Stages = Stages(S::FRAGMENT_SHADER);
/// Task shaders. Ignored without [`Features::mesh_shader`](crate::Features::mesh_shader).
pub const TASK: Stages = Stages(S::TASK_SHADER_EXT);
/// Mesh shaders. Ignored without [`Features::mesh_shader`](crate::Features::mesh_shader).
pub const MESH: Stages = Stages(S::MESH_SHADER_EXT);
/// Both tessellation stages. The host must have enabled them.
pub const TESSELLATION: Stages =
    Stages(S::from_raw(S::TESSELLATION_CONTROL_SHADER.as_raw() | S::TESSELLATION_EVALUATION_SHADER.as_raw()));
/// Geometry shaders. The host must have enabled them.
pub const GEOMETRY: Stages = Stages(S::GEOMETRY_SHADER);
/// Ray tracing shaders. The host must have enabled them.
pub const RAY_TRACING: Stages = Stages(S::RAY_TRACING_SHADER_KHR);

impl Stages {
    /// `|` for constants.
    pub const fn union(self, other: Self) -> Self {
        Self(S::from_raw(self.0.as_raw() | other.0.as_raw()))
    }
}

impl BitOr for Stages {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        self.union(other)
    }
}

/// A storage buffer, a buffer reached by device address, or a storage image in the `GENERAL` layout.
#[derive(Clone, Copy, Debug)]
pub struct Storage(pub Stages);
/// An image that shaders sample or fetch from.
#[derive(Clone, Copy, Debug)]
pub struct Sampled(pub Stages);
/// A uniform buffer.
#[derive(Clone, Copy, Debug)]
pub struct Uniform(pub Stages);
/// The arguments or count of an indirect draw or dispatch.
#[derive(Clone, Copy, Debug)]
pub struct Indirect;
/// An index buffer.
#[derive(Clone, Copy, Debug)]
pub struct Index;
/// A vertex buffer.
#[derive(Clone, Copy, Debug)]
pub struct Vertex;
/// The source of a copy or blit when read; the destination of a copy, blit, fill or clear when written.
#[derive(Clone, Copy, Debug)]
pub struct Transfer;
/// Two usages joined with `|`. An image whose two usages want different layouts is put in `GENERAL`.
#[derive(Clone, Copy, Debug)]
pub struct Both<X, Y>(X, Y);

impl Sampled {
    /// The layout of a sampled image, colour or depth, for use in descriptors.
    pub const LAYOUT: vk::ImageLayout = vk::ImageLayout::READ_ONLY_OPTIMAL;
}

/// A way to use a buffer (`R` is [`BufferRef`]) or an image ([`ImageRef`]).
pub trait Usage<R> {
    /// Whether [`Pass::modify`](crate::Pass::modify) and [`Pass::overwrite`](crate::Pass::overwrite) accept it.
    #[doc(hidden)]
    type Mode: Mode;
    #[doc(hidden)]
    fn flags(self, writes: bool) -> Flags;
}

pub(crate) use sealed::{Flags, Mode, ReadOnly, Writable};

mod sealed {
    use ash::vk;

    /// Every stage and access that the graph uses fits the 32-bit flags, whose values synchronization2 shares.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Flags {
        pub(crate) stages: vk::PipelineStageFlags,
        pub(crate) access: vk::AccessFlags,
        /// Raw buffer or image usage flags.
        pub(crate) usage: u32,
        /// `UNDEFINED` for buffers.
        pub(crate) layout: vk::ImageLayout,
    }

    pub trait Mode {
        type Or<M: Mode>: Mode;
    }
    pub struct ReadOnly;
    pub struct Writable;
    impl Mode for ReadOnly {
        type Or<M: Mode> = M;
    }
    impl Mode for Writable {
        type Or<M: Mode> = Writable;
    }
}

impl Flags {
    #[inline]
    fn buffer(stages: S, access: A, usage: B) -> Self {
        Self { stages, access, usage: usage.as_raw(), layout: vk::ImageLayout::UNDEFINED }
    }

    #[inline]
    pub(crate) fn image(stages: S, access: A, usage: I, layout: vk::ImageLayout) -> Self {
        Self { stages, access, usage: usage.as_raw(), layout }
    }

    #[inline]
    pub(crate) fn union(self, other: Self) -> Self {
        Self {
            stages: self.stages | other.stages,
            access: self.access | other.access,
            usage: self.usage | other.usage,
            layout: if self.layout == other.layout { self.layout } else { vk::ImageLayout::GENERAL },
        }
    }
}

#[inline]
fn shader_access(writes: bool) -> A {
    if writes { A::SHADER_READ | A::SHADER_WRITE } else { A::SHADER_READ }
}

macro_rules! usages {
    ($($usage:ty, $of:ty, $mode:ty, |$this:pat_param, $writes:pat_param| $flags:expr;)*) => {$(
        impl Usage<$of> for $usage {
            type Mode = $mode;
            #[inline]
            fn flags(self, $writes: bool) -> Flags {
                let $this = self;
                $flags
            }
        }
    )*};
}

usages! {
    Storage, BufferRef, Writable, |Self(stages), writes| Flags::buffer(stages.0, shader_access(writes), B::STORAGE_BUFFER);
    Uniform, BufferRef, ReadOnly, |Self(stages), _| Flags::buffer(stages.0, A::UNIFORM_READ, B::UNIFORM_BUFFER);
    Indirect, BufferRef, ReadOnly, |_, _| Flags::buffer(S::DRAW_INDIRECT, A::INDIRECT_COMMAND_READ, B::INDIRECT_BUFFER);
    Index, BufferRef, ReadOnly, |_, _| Flags::buffer(S::VERTEX_INPUT, A::INDEX_READ, B::INDEX_BUFFER);
    Vertex, BufferRef, ReadOnly, |_, _| Flags::buffer(S::VERTEX_INPUT, A::VERTEX_ATTRIBUTE_READ, B::VERTEX_BUFFER);
    Transfer, BufferRef, Writable, |_, writes| match writes {
        true => Flags::buffer(S::TRANSFER, A::TRANSFER_WRITE, B::TRANSFER_DST),
        false => Flags::buffer(S::TRANSFER, A::TRANSFER_READ, B::TRANSFER_SRC),
    };
    Storage, ImageRef, Writable, |Self(stages), writes| {
        Flags::image(stages.0, shader_access(writes), I::STORAGE, vk::ImageLayout::GENERAL)
    };
    Sampled, ImageRef, ReadOnly, |Self(stages), _| Flags::image(stages.0, A::SHADER_READ, I::SAMPLED, Self::LAYOUT);
    Transfer, ImageRef, Writable, |_, writes| match writes {
        true => Flags::image(S::TRANSFER, A::TRANSFER_WRITE, I::TRANSFER_DST, vk::ImageLayout::TRANSFER_DST_OPTIMAL),
        false => Flags::image(S::TRANSFER, A::TRANSFER_READ, I::TRANSFER_SRC, vk::ImageLayout::TRANSFER_SRC_OPTIMAL),
    };
}

impl<R, X: Usage<R>, Y: Usage<R>> Usage<R> for Both<X, Y> {
    type Mode = <X::Mode as Mode>::Or<Y::Mode>;
    fn flags(self, writes: bool) -> Flags {
        self.0.flags(writes).union(self.1.flags(writes))
    }
}

macro_rules! joinable {
    ($($usage:ident $(<$($parameter:ident),*>)?),*) => {$(
        impl<$($($parameter,)*)? Other> BitOr<Other> for $usage $(<$($parameter),*>)? {
            type Output = Both<Self, Other>;
            fn bitor(self, other: Other) -> Self::Output {
                Both(self, other)
            }
        }
    )*};
}

joinable!(Storage, Sampled, Uniform, Indirect, Index, Vertex, Transfer, Both<X, Y>);
