//! A frame being declared: its resources, passes and scopes.
#![forbid(unsafe_code)]

use std::{
    hash::BuildHasher,
    ops::{Deref, DerefMut},
    panic::Location,
    sync::Arc,
};

use ash::vk;
use bumpalo::{Bump, collections::Vec as ArenaVec};
use rustc_hash::FxBuildHasher;

use crate::{
    BufferDesc, BufferHandle, Device, ImageDesc, ImageHandle, MemoryLocation, Pass, Queue, RawBuffer, RawImage,
    Resource, Site, Source, State,
    context::{Body, Callback},
    declare::{Import, ImportShape, NONE, PassDetail, PassShape, ResourceShape, ScopeDetail},
    desc::Desc,
    graph::Core,
    handle::Id,
    object::{Object, Physical},
};

/// One frame's declarations. Pass bodies may borrow anything that lives for `'a`.
///
/// Nothing reaches the GPU until [`submit`](Self::submit). Dropping the frame abandons it.
#[must_use = "a frame does nothing until it is submitted"]
pub struct Frame<'a> {
    pub(crate) core: &'a mut Core,
    pub(crate) arena: &'a Bump,
    /// One for each pass.
    pub(crate) bodies: ArenaVec<'a, Option<&'a mut dyn Body>>,
    abandon: ArenaVec<'a, &'a mut dyn Callback>,
    scope: u32,
    fence: bool,
    pub(crate) submitted: bool,
}

impl<'a> Frame<'a> {
    pub(crate) fn new(core: &'a mut Core, arena: &'a Bump, passes: usize) -> Self {
        let (bodies, abandon) = (ArenaVec::with_capacity_in(passes, arena), ArenaVec::new_in(arena));
        Self { core, arena, bodies, abandon, scope: NONE, fence: false, submitted: false }
    }

    /// The device that this frame runs on.
    pub fn device(&self) -> &Device {
        &self.core.device
    }

    /// The number of this frame. The first is 1, and abandoned frames count.
    pub fn number(&self) -> u64 {
        self.core.number
    }

    /// The number of the last frame that the GPU is known to have finished, or 0.
    pub fn completed(&self) -> u64 {
        self.core.device.completed_frame()
    }

    /// Declares a transient buffer. Its contents are undefined until a pass overwrites it.
    #[track_caller]
    #[inline]
    pub fn buffer(&mut self, name: impl AsRef<str>, desc: BufferDesc) -> BufferHandle {
        let desc = desc.location(MemoryLocation::Device);
        BufferHandle(self.transient(name.as_ref(), Desc::Buffer(desc), Location::caller()))
    }

    /// Declares a transient image. Its contents are undefined until a pass overwrites it.
    #[track_caller]
    #[inline]
    pub fn image(&mut self, name: impl AsRef<str>, desc: ImageDesc) -> ImageHandle {
        self.check_image(name.as_ref(), &desc);
        ImageHandle(self.transient(name.as_ref(), Desc::Image(desc), Location::caller()))
    }

    #[track_caller]
    #[inline]
    fn check_image(&mut self, name: &str, desc: &ImageDesc) {
        if let Some(reason) = desc.fault() {
            self.core.declared.fail(Site::new(name, Location::caller()).invalid(reason));
        }
    }

    #[inline]
    fn transient(&mut self, name: &str, desc: Desc, location: &'static Location<'static>) -> Id {
        let hash = if self.core.features.debug_utils { FxBuildHasher.hash_one(name) as u32 } else { 0 };
        self.core.declared.add_resource(name, ResourceShape::Transient { desc, name: hash }, location)
    }

    /// Brings a long-lived [`Buffer`](crate::Buffer) or [`Image`](crate::Image) into the frame, in the state that earlier
    /// frames left it in. Importing it again gives another handle to the same resource.
    #[track_caller]
    pub fn import<R: Resource>(&mut self, resource: &R) -> R::Handle {
        R::handle(self.import_object(&resource.object().0, Location::caller()))
    }

    fn import_object(&mut self, object: &Arc<Object>, declared: &'static Location<'static>) -> Id {
        let stamp = self.core.declared.stamp;
        if !object.device.is(&self.core.device) {
            self.core.declared.fail(Site::new(&object.name, declared).invalid("it belongs to another graph"));
        }
        let mut state = object.state();
        if state.imported.0 != stamp {
            let shape = state.shape(&object.desc, self.core.oldest_in_flight());
            let id = self.add_import(&object.name, shape, object.desc, object.physical, declared);
            self.newest_import().object = Some(object.clone());
            state.imported = (stamp, id.resource);
        }
        Id { stamp, resource: state.imported.1, declared }
    }

    /// Brings in a buffer that the host owns, and keeps alive until the frame has completed.
    #[track_caller]
    pub fn import_buffer(&mut self, name: impl AsRef<str>, raw: RawBuffer, state: State) -> BufferHandle {
        let physical = Physical { buffer: raw.buffer, address: raw.address, ..Physical::default() };
        BufferHandle(self.import_raw(name.as_ref(), Desc::Buffer(BufferDesc::bytes(raw.size)), physical, state))
    }

    /// Brings in an image that the host owns, and keeps alive until the frame has completed. Unless it is
    /// [exported](Self::export), it ends the frame in the layout that it came in, if that was defined.
    ///
    /// Importing it again gives another handle to the same resource, and the second state is ignored.
    #[track_caller]
    pub fn import_image(&mut self, name: impl AsRef<str>, raw: RawImage, state: State) -> ImageHandle {
        self.check_image(name.as_ref(), &raw.desc);
        let physical = Physical { image: raw.image, view: raw.view, ..Physical::default() };
        ImageHandle(self.import_raw(name.as_ref(), Desc::Image(raw.desc), physical, state))
    }

    #[track_caller]
    fn import_raw(&mut self, name: &str, desc: Desc, physical: Physical, state: State) -> Id {
        let declared = Location::caller();
        let key = (physical.buffer, physical.image);
        if let Some(&resource) = self.core.raw_imports.get(&key) {
            return Id { stamp: self.core.declared.stamp, resource, declared };
        }
        let is_image = desc.image().is_some();
        let layout = if is_image { state.layout } else { vk::ImageLayout::UNDEFINED };
        let shape = ImportShape {
            whole: desc.whole(),
            is_image,
            exclusive: !state.concurrent,
            raw: true,
            readable: state.layout != vk::ImageLayout::UNDEFINED,
            mapped: false,
            guarded: state.semaphore.is_some(),
            layout,
            writer: Some(Queue::Graphics),
            readers: 0,
            export: Some(if layout == vk::ImageLayout::PREINITIALIZED { vk::ImageLayout::UNDEFINED } else { layout }),
        };
        let id = self.add_import(name, shape, desc, physical, declared);
        self.newest_import().wait = state.semaphore;
        self.core.raw_imports.insert(key, id.resource);
        id
    }

    fn add_import(
        &mut self,
        name: &str,
        shape: ImportShape,
        desc: Desc,
        physical: Physical,
        location: &'static Location<'static>,
    ) -> Id {
        let declared = &mut self.core.declared;
        let id = declared.add_resource(name, ResourceShape::Imported(shape), location);
        declared.resources[id.resource as usize].import = declared.imports.len() as u32;
        declared.imports.push(Import { resource: id.resource, desc, physical, object: None, wait: None, signal: None });
        id
    }

    fn newest_import(&mut self) -> &mut Import {
        self.core.declared.imports.last_mut().expect("one was just added")
    }

    /// Has the frame leave all of an imported resource in `state`, ready for whatever the graphics queue does next.
    ///
    /// A texture that is exported as [`State::SAMPLED`] can be sampled by later frames without being declared.
    #[track_caller]
    pub fn export(&mut self, resource: impl Source, state: State) {
        let declared = &mut self.core.declared;
        let id = resource.select().id;
        if let Err(error) = declared.checked_desc(id, "export") {
            return declared.fail(error);
        }
        let ResourceShape::Imported(shape) = &mut declared.shape.resources[id.resource as usize] else {
            let site = Site { location: Location::caller(), ..declared.resource_site(id.resource) };
            return declared.fail(site.invalid("a transient cannot be exported"));
        };
        shape.export = Some(if shape.is_image { state.layout } else { vk::ImageLayout::UNDEFINED });
        declared.imports[declared.resources[id.resource as usize].import as usize].signal = state.semaphore;
    }

    /// The description of an image of this frame.
    #[track_caller]
    pub fn image_desc(&self, image: &ImageHandle) -> crate::Result<ImageDesc> {
        Ok(*self.core.declared.checked_desc(image.0, "image_desc")?.image().expect("the handle is an image's"))
    }

    /// Declares a pass.
    #[track_caller]
    #[inline]
    pub fn pass(&mut self, name: impl AsRef<str>) -> Pass<'_, 'a> {
        let declared = &mut self.core.declared;
        let name = declared.names.add(name.as_ref());
        declared.passes.push(PassDetail { name, location: Location::caller(), scope: self.scope, raster: NONE });
        declared.shape.passes.push(PassShape {
            first_access: declared.accesses.len() as u32,
            queue: Queue::Graphics,
            keep: false,
            fence: std::mem::take(&mut self.fence),
        });
        self.bodies.push(None);
        Pass::new(self)
    }

    /// Groups passes under a name, for debug labels, observers and reports. The scope stands in for the frame, and
    /// ends when dropped. Its passes may be interleaved with others.
    pub fn scope(&mut self, name: impl AsRef<str>) -> Scope<'_, 'a> {
        self.open_scope(name.as_ref(), false)
    }

    /// A [`scope`](Self::scope) whose passes are recorded with no other between them, so it can be timed as one span.
    pub fn contiguous_scope(&mut self, name: impl AsRef<str>) -> Scope<'_, 'a> {
        self.open_scope(name.as_ref(), true)
    }

    fn open_scope(&mut self, name: &str, contiguous: bool) -> Scope<'_, 'a> {
        let declared = &mut self.core.declared;
        let parent = std::mem::replace(&mut self.scope, declared.scopes.len() as u32);
        declared.scopes.push(ScopeDetail { name: declared.names.add(name), parent });
        self.fence |= contiguous;
        Scope { frame: self, parent, contiguous }
    }

    /// Keeps values for the rest of the frame without a heap allocation: copy regions that a body needs, say.
    pub fn alloc<T: Copy, I>(&self, values: I) -> &'a mut [T]
    where
        I: IntoIterator<Item = T>,
    {
        ArenaVec::from_iter_in(values, self.arena).into_bump_slice_mut()
    }

    /// Calls `undo` if the frame is dropped or fails, in which case its uploads never happen.
    pub fn on_abandon(&mut self, undo: impl FnOnce() + 'a) {
        self.abandon.push(self.arena.alloc(Some(undo)));
    }
}

impl Drop for Frame<'_> {
    fn drop(&mut self) {
        self.bodies.iter_mut().flatten().for_each(|body| body.discard());
        self.abandon.iter_mut().rev().for_each(|undo| undo.finish(!self.submitted));
        self.core.end_frame(self.submitted);
    }
}

/// A named group of passes. It dereferences to its [`Frame`].
#[must_use = "the scope ends when it is dropped"]
pub struct Scope<'f, 'a> {
    frame: &'f mut Frame<'a>,
    parent: u32,
    contiguous: bool,
}

impl Scope<'_, '_> {
    /// Its place among the frame's scopes in the order declared, as observers are told it.
    pub fn index(&self) -> u32 {
        self.frame.scope
    }
}

impl<'a> Deref for Scope<'_, 'a> {
    type Target = Frame<'a>;
    fn deref(&self) -> &Frame<'a> {
        self.frame
    }
}

impl<'a> DerefMut for Scope<'_, 'a> {
    fn deref_mut(&mut self) -> &mut Frame<'a> {
        self.frame
    }
}

impl Drop for Scope<'_, '_> {
    fn drop(&mut self) {
        self.frame.scope = self.parent;
        self.frame.fence |= self.contiguous;
    }
}
