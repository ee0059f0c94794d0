//! Handles, which name a frame's resources, and references, which a pass body turns into Vulkan objects.

use std::{
    ops::{Bound, RangeBounds},
    panic::Location,
};

use ash::vk;

pub(crate) use sealed::{Id, Reference, Selection, Token};

/// A buffer of one frame. Reading takes `&`, writing takes `&mut`.
#[derive(Debug)]
pub struct BufferHandle(pub(crate) Id);

/// An image of one frame. Reading takes `&`, writing takes `&mut`.
#[derive(Debug)]
pub struct ImageHandle(pub(crate) Id);

/// A pass's declared access to a buffer: the key to it in that pass's body.
#[derive(Clone, Copy, Debug)]
pub struct BufferRef(pub(crate) Token);

/// A pass's declared access to an image: the key to it in that pass's body.
#[derive(Clone, Copy, Debug)]
pub struct ImageRef(pub(crate) Token);

/// Some mips and layers of an image. `H` is `&ImageHandle` or `&mut ImageHandle`.
#[derive(Clone, Copy, Debug)]
pub struct Part<H> {
    image: H,
    mips: Span,
    layers: Span,
}

/// A start, and an end unless it is open.
type Span = (u32, Option<u32>);
const ALL: Span = (0, None);

fn span(range: impl RangeBounds<u32>) -> Span {
    let start = match range.start_bound() {
        Bound::Included(&start) => start,
        Bound::Excluded(&start) => start.saturating_add(1),
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(&end) => Some(end.saturating_add(1)),
        Bound::Excluded(&end) => Some(end),
        Bound::Unbounded => None,
    };
    (start, end)
}

impl ImageHandle {
    /// The whole image, to be narrowed and read.
    pub fn part(&self) -> Part<&Self> {
        Part { image: self, mips: ALL, layers: ALL }
    }

    /// The whole image, to be narrowed and written.
    pub fn part_mut(&mut self) -> Part<&mut Self> {
        Part { image: self, mips: ALL, layers: ALL }
    }

    /// One mip, to be read.
    pub fn mip(&self, mip: u32) -> Part<&Self> {
        self.part().mip(mip)
    }

    /// One mip, to be written.
    pub fn mip_mut(&mut self, mip: u32) -> Part<&mut Self> {
        self.part_mut().mip(mip)
    }
}

impl<H> Part<H> {
    /// Only this mip.
    pub fn mip(self, mip: u32) -> Self {
        self.mips(mip..=mip)
    }

    /// Only these mips.
    pub fn mips(self, mips: impl RangeBounds<u32>) -> Self {
        Self { mips: span(mips), ..self }
    }

    /// Only this layer. Its view is not an array.
    pub fn layer(self, layer: u32) -> Self {
        self.layers(layer..=layer)
    }

    /// Only these layers.
    pub fn layers(self, layers: impl RangeBounds<u32>) -> Self {
        Self { layers: span(layers), ..self }
    }
}

/// What a pass can read: `&BufferHandle`, `&ImageHandle` or a [`Part`].
pub trait Source {
    /// [`BufferRef`] or [`ImageRef`].
    type Ref: Reference;
    #[doc(hidden)]
    fn select(&self) -> Selection;
}

/// What a pass can write: `&mut BufferHandle`, `&mut ImageHandle` or a [`Part`] of the latter.
pub trait Target: Source {}

macro_rules! sources {
    ($($source:ty => $reference:ty, |$this:ident| $id:expr, $part:expr;)*) => {$(
        impl Source for $source {
            type Ref = $reference;
            #[inline]
            fn select(&$this) -> Selection {
                Selection { id: $id, part: $part }
            }
        }
    )*};
}

sources! {
    &BufferHandle => BufferRef, |self| self.0, None;
    &mut BufferHandle => BufferRef, |self| self.0, None;
    &ImageHandle => ImageRef, |self| self.0, None;
    &mut ImageHandle => ImageRef, |self| self.0, None;
    Part<&ImageHandle> => ImageRef, |self| self.image.0, Some([self.mips, self.layers]);
    Part<&mut ImageHandle> => ImageRef, |self| self.image.0, Some([self.mips, self.layers]);
}

impl Target for &mut BufferHandle {}
impl Target for &mut ImageHandle {}
impl Target for Part<&mut ImageHandle> {}

mod sealed {
    use super::{BufferRef, ImageRef, Location, Span};

    #[derive(Clone, Copy, Debug)]
    pub struct Id {
        /// Unique to a frame among all graphs.
        pub(crate) stamp: u32,
        pub(crate) resource: u32,
        pub(crate) declared: &'static Location<'static>,
    }

    #[derive(Clone, Copy, Debug)]
    pub struct Token {
        pub(crate) stamp: u32,
        pub(crate) access: u32,
    }

    #[derive(Clone, Copy)]
    pub struct Selection {
        pub(crate) id: Id,
        pub(crate) part: Option<[Span; 2]>,
    }

    pub trait Reference {
        fn new(token: Token) -> Self;
    }

    impl Reference for BufferRef {
        fn new(token: Token) -> Self {
            Self(token)
        }
    }

    impl Reference for ImageRef {
        fn new(token: Token) -> Self {
            Self(token)
        }
    }
}

impl Selection {
    /// What is selected of `whole`, or `None` if that is empty or out of bounds.
    #[inline]
    pub(crate) fn within(&self, whole: Subresources) -> Option<Subresources> {
        let Some([mips, layers]) = self.part else { return Some(whole) };
        let close = |(start, end): Span, count: u32| {
            let end = end.unwrap_or(count);
            (start < end && end <= count).then(|| (start, end - start))
        };
        let ((mip, mips), (layer, layers)) = (close(mips, whole.mips.into())?, close(layers, whole.layers.into())?);
        Some(Subresources { mip: mip as u8, mips: mips as u8, layer: layer as u16, layers: layers as u16 })
    }

    /// Narrows the selection to its first mip.
    pub(crate) fn first_mip(self) -> Self {
        let [(mip, _), layers] = self.part.unwrap_or([ALL; 2]);
        Self { part: Some([span(mip..=mip), layers]), ..self }
    }
}

/// A rectangle of mips and layers. A buffer counts as one of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Subresources {
    pub(crate) mip: u8,
    pub(crate) mips: u8,
    pub(crate) layer: u16,
    pub(crate) layers: u16,
}

impl Subresources {
    pub(crate) const ONE: Self = Self { mip: 0, mips: 1, layer: 0, layers: 1 };

    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.mip < other.mip + other.mips
            && other.mip < self.mip + self.mips
            && self.layer < other.layer + other.layers
            && other.layer < self.layer + self.layers
    }

    pub(crate) fn to_vk(self, aspect_mask: vk::ImageAspectFlags) -> vk::ImageSubresourceRange {
        vk::ImageSubresourceRange {
            aspect_mask,
            base_mip_level: self.mip.into(),
            level_count: self.mips.into(),
            base_array_layer: self.layer.into(),
            layer_count: self.layers.into(),
        }
    }
}
