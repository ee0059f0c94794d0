//! A pass being declared: its accesses, attachments and body.
#![forbid(unsafe_code)]

use std::panic::Location;

use ash::vk::{self, AccessFlags as A, AttachmentLoadOp as LoadOp, ImageUsageFlags as I, PipelineStageFlags as S};

use crate::{
    Context, Frame, ImageRef, PassResult, Queue, Source, Target, Usage,
    declare::{Attachment, NONE, PassShape, Raster, Verb},
    handle::{Reference, Selection, Token},
    usage::{Flags, Writable},
};

/// What a colour attachment holds when the pass begins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Load {
    /// What earlier passes wrote.
    Keep,
    /// Anything: the pass writes every pixel that matters.
    Discard,
    /// This value, for a float or normalised format.
    Clear([f32; 4]),
    /// This value, for an unsigned integer format.
    ClearUint([u32; 4]),
    /// This value, for a signed integer format.
    ClearInt([i32; 4]),
}

/// What a depth attachment holds when the pass begins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DepthLoad {
    /// What earlier passes wrote.
    Keep,
    /// Anything: the pass writes every pixel that matters.
    Discard,
    /// This depth, and a stencil of 0.
    Clear(f32),
    /// This depth and stencil.
    ClearWithStencil(f32, u32),
}

const DEPTH_TESTS: S = S::from_raw(S::EARLY_FRAGMENT_TESTS.as_raw() | S::LATE_FRAGMENT_TESTS.as_raw());

/// A pass being declared. One with no [body](Self::record) still clears and resolves its attachments.
///
/// Several accesses to one resource are merged, if they agree on its layout and on whether its contents are needed.
pub struct Pass<'f, 'a> {
    frame: &'f mut Frame<'a>,
}

impl<'f, 'a> Pass<'f, 'a> {
    pub(crate) fn new(frame: &'f mut Frame<'a>) -> Self {
        Self { frame }
    }

    #[inline]
    fn shape(&mut self) -> &mut PassShape {
        self.frame.core.declared.shape.passes.last_mut().expect("this pass is the newest")
    }

    /// Runs the pass on `queue`, if the graph has it and it supports the pass's accesses. Otherwise on the graphics queue.
    pub fn prefer(mut self, queue: Queue) -> Self {
        let declared = &self.frame.core.declared;
        let pass = declared.passes.len() - 1;
        let accesses = &declared.shape.accesses[declared.shape.accesses_of(pass)];
        let able = declared.passes[pass].raster == NONE && accesses.iter().all(|a| queue.supports(a.flags.stages));
        self.shape().queue = if able && self.frame.device().has_queue(queue) { queue } else { Queue::Graphics };
        self
    }

    /// Never culls the pass, for it has effects that the graph cannot see. A queue records its kept passes in the order declared.
    pub fn keep(mut self) -> Self {
        self.shape().keep = true;
        self
    }

    /// The pass reads `source`.
    #[track_caller]
    #[inline]
    pub fn read<R: Source>(&mut self, source: R, usage: impl Usage<R::Ref>) -> R::Ref {
        R::Ref::new(self.access(source.select(), Verb::Read, usage.flags(false)))
    }

    /// The pass writes `target` and its earlier contents matter: the pass reads them, or leaves some in place.
    #[track_caller]
    #[inline]
    pub fn modify<R: Target>(&mut self, target: R, usage: impl Usage<R::Ref, Mode = Writable>) -> R::Ref {
        R::Ref::new(self.access(target.select(), Verb::Modify, usage.flags(true)))
    }

    /// The pass writes `target` and its earlier contents are discarded.
    #[track_caller]
    #[inline]
    pub fn overwrite<R: Target>(&mut self, target: R, usage: impl Usage<R::Ref, Mode = Writable>) -> R::Ref {
        R::Ref::new(self.access(target.select(), Verb::Overwrite, usage.flags(true)))
    }

    #[track_caller]
    #[inline]
    pub(crate) fn access(&mut self, selection: Selection, verb: Verb, mut flags: Flags) -> Token {
        let stages = flags.stages & self.frame.core.stages;
        flags.stages = stages;
        let shape = self.shape();
        if !shape.queue.supports(stages) {
            shape.queue = Queue::Graphics;
        }
        let declared = &mut self.frame.core.declared;
        let access = declared.add_access(selection, verb, flags, Location::caller());
        if stages.is_empty() && access != NONE {
            declared.refuse(selection.id.resource, Location::caller(), "mesh shaders are not enabled");
        }
        Token { stamp: declared.stamp, access }
    }

    /// Adds the next colour attachment: the first mip of `target`.
    ///
    /// The graph begins rendering before the body, with a viewport and scissor that cover the attachments, and stores
    /// each one only if something reads it later.
    #[track_caller]
    pub fn color(&mut self, target: impl Target<Ref = ImageRef>, load: Load) -> ImageRef {
        let (load, color) = match load {
            Load::Keep => (LoadOp::LOAD, vk::ClearColorValue::default()),
            Load::Discard => (LoadOp::DONT_CARE, vk::ClearColorValue::default()),
            Load::Clear(float32) => (LoadOp::CLEAR, vk::ClearColorValue { float32 }),
            Load::ClearUint(uint32) => (LoadOp::CLEAR, vk::ClearColorValue { uint32 }),
            Load::ClearInt(int32) => (LoadOp::CLEAR, vk::ClearColorValue { int32 }),
        };
        let verb = if load == LoadOp::LOAD { Verb::Modify } else { Verb::Overwrite };
        self.attach(target.select(), verb, color_flags(), load, vk::ClearValue { color })
    }

    /// Sets the depth and stencil attachment, which the pass tests and writes.
    #[track_caller]
    pub fn depth(&mut self, target: impl Target<Ref = ImageRef>, load: DepthLoad) -> ImageRef {
        let (verb, load, depth, stencil) = match load {
            DepthLoad::Keep => (Verb::Modify, LoadOp::LOAD, 0.0, 0),
            DepthLoad::Discard => (Verb::Overwrite, LoadOp::DONT_CARE, 0.0, 0),
            DepthLoad::Clear(depth) => (Verb::Overwrite, LoadOp::CLEAR, depth, 0),
            DepthLoad::ClearWithStencil(depth, stencil) => (Verb::Overwrite, LoadOp::CLEAR, depth, stencil),
        };
        let clear = vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth, stencil } };
        self.attach(target.select(), verb, depth_flags(), load, clear)
    }

    /// Sets a depth and stencil attachment that the pass only tests. It may sample the same image.
    #[track_caller]
    pub fn depth_read_only(&mut self, source: impl Source<Ref = ImageRef>) -> ImageRef {
        let flags = Flags { access: A::DEPTH_STENCIL_ATTACHMENT_READ, layout: crate::Sampled::LAYOUT, ..depth_flags() };
        self.attach(source.select(), Verb::Read, flags, LoadOp::LOAD, vk::ClearValue::default())
    }

    /// Resolves a multisampled attachment of this pass into `target`: the average for colour, and the first sample
    /// for integers, depth and stencil.
    #[track_caller]
    pub fn resolve(&mut self, attachment: ImageRef, target: impl Target<Ref = ImageRef>) {
        let location = Location::caller();
        let declared = &mut self.frame.core.declared;
        let attachments = declared.passes.last().and_then(|pass| declared.rasters.get(pass.raster as usize));
        let found = attachments.and_then(|raster| {
            raster.attachments.clone().find(|&index| declared.attachments[index].access == attachment.0.access)
        });
        let Some(index) = found.filter(|_| attachment.0.stamp == declared.stamp) else {
            return declared
                .fail(declared.newest_pass_at(location).invalid("it resolves an image that it does not attach"));
        };
        // Vulkan resolves depth, too, in the colour output stage and with colour accesses.
        let source = &mut declared.shape.accesses[attachment.0.access as usize];
        source.flags.stages |= S::COLOR_ATTACHMENT_OUTPUT;
        source.flags.access |= A::COLOR_ATTACHMENT_READ;
        let source = source.resource;
        let from = *declared.desc(source).image().expect("attachments are images");
        let mut flags = color_flags();
        if from.aspects() != vk::ImageAspectFlags::COLOR {
            flags = Flags { usage: depth_flags().usage, ..flags.union(depth_flags()) };
        }

        let selection = target.select().first_mip();
        let access = self.access(selection, Verb::Overwrite, flags).access;
        let Some(to) = self.fit(access) else { return };
        let declared = &mut self.frame.core.declared;
        declared.attachments[index].resolve = access;
        let single = vk::SampleCountFlags::TYPE_1;
        if from.samples == single || to.samples != single || from.format != to.format {
            declared.refuse(selection.id.resource, location, "resolving takes many samples to one, in one format");
        }
    }

    /// Has the pass render to an area of this size, with no attachments: its fragment shaders write storage.
    #[track_caller]
    pub fn render_area(&mut self, extent: vk::Extent2D) {
        let raster = self.raster(extent, 1);
        if raster.extent != extent || extent.width == 0 || extent.height == 0 {
            let declared = &mut self.frame.core.declared;
            let site = declared.newest_pass_at(Location::caller());
            declared.fail(site.invalid("its render area is empty, or differs from its attachments"));
        }
    }

    /// Makes this a pass that renders, with this size unless it has one.
    fn raster(&mut self, extent: vk::Extent2D, layers: u32) -> &mut Raster {
        self.shape().queue = Queue::Graphics;
        let declared = &mut self.frame.core.declared;
        let pass = declared.passes.last_mut().expect("this pass is the newest");
        if pass.raster == NONE {
            pass.raster = declared.rasters.len() as u32;
            let next = declared.attachments.len();
            declared.rasters.push(Raster { extent, layers, attachments: next..next });
        }
        &mut declared.rasters[pass.raster as usize]
    }

    /// Checks that the image of an access can be rendered to with the pass's others, and returns its description.
    #[track_caller]
    fn fit(&mut self, access: u32) -> Option<crate::ImageDesc> {
        let declared = &self.frame.core.declared;
        let access = *declared.shape.accesses.get(access as usize)?;
        let desc = *declared.desc(access.resource).image()?;
        let vk::Extent3D { width, height, .. } = desc.mip_extent(access.range.mip.into());
        let size = (vk::Extent2D { width, height }, u32::from(access.range.layers));
        let raster = self.raster(size.0, size.1);
        let wants_color = access.flags.usage & I::COLOR_ATTACHMENT.as_raw() != 0;
        let reason = if (raster.extent, raster.layers) != size {
            "its size differs from that of the pass's other attachments"
        } else if desc.kind == vk::ImageViewType::TYPE_3D {
            "a 3D image cannot be an attachment"
        } else if wants_color != (desc.aspects() == vk::ImageAspectFlags::COLOR) {
            "its format does not suit this kind of attachment"
        } else {
            return Some(desc);
        };
        self.frame.core.declared.refuse(access.resource, Location::caller(), reason);
        None
    }

    #[track_caller]
    fn attach(&mut self, image: Selection, verb: Verb, flags: Flags, load: LoadOp, clear: vk::ClearValue) -> ImageRef {
        let token = self.access(image.first_mip(), verb, flags);
        let Some(desc) = self.fit(token.access) else { return ImageRef(token) };
        let declared = &mut self.frame.core.declared;
        let raster = declared.rasters.last_mut().expect("`fit` made one");
        let others = raster.attachments.clone();
        raster.attachments.end += 1;
        declared.attachments.push(Attachment { access: token.access, resolve: NONE, load, clear });

        let is_depth = |desc: &crate::ImageDesc| desc.aspects() != vk::ImageAspectFlags::COLOR;
        let clash = declared.attachments[others].iter().any(|other| {
            let other = declared.desc(declared.shape.accesses[other.access as usize].resource).image();
            other.is_some_and(|other| other.samples != desc.samples || (is_depth(other) && is_depth(&desc)))
        });
        if clash {
            let reason = "a pass has one sample count, and at most one depth attachment";
            declared.refuse(image.id.resource, Location::caller(), reason);
        }
        ImageRef(token)
    }

    /// Gives the pass its body, which records its commands when the frame is submitted, unless the pass is culled.
    ///
    /// The body returns `()` or a `Result`. If it fails or panics, nothing of the frame is submitted.
    #[inline]
    pub fn record<R: PassResult>(self, body: impl FnOnce(&Context<'_>) -> R + 'a) {
        let slot = self.frame.bodies.last_mut().expect("this pass is the newest");
        *slot = Some(self.frame.arena.alloc(Some(body)));
    }
}

fn color_flags() -> Flags {
    let access = A::COLOR_ATTACHMENT_READ | A::COLOR_ATTACHMENT_WRITE;
    Flags::image(S::COLOR_ATTACHMENT_OUTPUT, access, I::COLOR_ATTACHMENT, vk::ImageLayout::ATTACHMENT_OPTIMAL)
}

fn depth_flags() -> Flags {
    let access = A::DEPTH_STENCIL_ATTACHMENT_READ | A::DEPTH_STENCIL_ATTACHMENT_WRITE;
    Flags::image(DEPTH_TESTS, access, I::DEPTH_STENCIL_ATTACHMENT, vk::ImageLayout::ATTACHMENT_OPTIMAL)
}
