//! What a frame has declared: its shape, which decides the plan, and the details that do not.
#![forbid(unsafe_code)]

use std::{ffi::CStr, ops::Range, panic::Location, sync::Arc};

use ash::vk;

use crate::{
    Error, Queue, Site,
    desc::Desc,
    handle::{Id, Selection, Subresources},
    object::{Object, Physical},
    usage::Flags,
};

/// An index that refers to nothing.
pub(crate) const NONE: u32 = u32::MAX;

/// All that compiling depends on. Frames of equal shape share a plan.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Shape {
    /// The queues on which frames still in flight use transient memory.
    pub(crate) transient_queues: u8,
    pub(crate) passes: Vec<PassShape>,
    pub(crate) resources: Vec<ResourceShape>,
    pub(crate) accesses: Vec<Access>,
}

impl Shape {
    pub(crate) fn accesses_of(&self, pass: usize) -> Range<usize> {
        let end = self.passes.get(pass + 1).map_or(self.accesses.len(), |next| next.first_access as usize);
        self.passes[pass].first_access as usize..end
    }

    pub(crate) fn pass_of(&self, access: u32) -> usize {
        self.passes.partition_point(|pass| pass.first_access <= access) - 1
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct PassShape {
    pub(crate) first_access: u32,
    pub(crate) queue: Queue,
    pub(crate) keep: bool,
    /// No pass may be moved across the point just before this one.
    pub(crate) fence: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ResourceShape {
    /// `name` is a hash where objects get debug names, so that each name has its own object; otherwise 0.
    Transient {
        desc: Desc,
        name: u32,
    },
    Imported(ImportShape),
}

impl ResourceShape {
    #[inline]
    pub(crate) fn import(&self) -> Option<&ImportShape> {
        match self {
            Self::Transient { .. } => None,
            Self::Imported(import) => Some(import),
        }
    }

    #[inline]
    pub(crate) fn whole(&self) -> Subresources {
        match self {
            Self::Transient { desc, .. } => desc.whole(),
            Self::Imported(import) => import.whole,
        }
    }

    #[inline]
    pub(crate) fn is_image(&self) -> bool {
        match self {
            Self::Transient { desc, .. } => desc.image().is_some(),
            Self::Imported(import) => import.is_image,
        }
    }

    /// Whether it belongs to one queue family at a time.
    #[inline]
    pub(crate) fn is_exclusive(&self) -> bool {
        self.import().map_or(self.is_image(), |import| import.exclusive)
    }
}

/// An import without its identity, size or format.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct ImportShape {
    pub(crate) whole: Subresources,
    pub(crate) is_image: bool,
    pub(crate) exclusive: bool,
    /// Owned by the host, which uses it on the graphics queue before and after the frame.
    pub(crate) raw: bool,
    /// Whether it may be read before the frame writes it.
    pub(crate) readable: bool,
    /// Whether the CPU may read what the frame writes.
    pub(crate) mapped: bool,
    /// Whether a semaphore of the host's guards it.
    pub(crate) guarded: bool,
    pub(crate) layout: vk::ImageLayout,
    /// The queue that owns it, or whose write may still be running.
    pub(crate) writer: Option<Queue>,
    /// The queues whose reads may still be running.
    pub(crate) readers: u8,
    /// The layout to leave it in, on the graphics queue. `UNDEFINED` for whichever it has.
    pub(crate) export: Option<vk::ImageLayout>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verb {
    Read,
    Modify,
    Overwrite,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Access {
    pub(crate) resource: u32,
    pub(crate) flags: Flags,
    pub(crate) range: Subresources,
    pub(crate) verb: Verb,
}

impl Access {
    pub(crate) fn is_attachment(&self) -> bool {
        let attachment = vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT;
        self.flags.layout != vk::ImageLayout::UNDEFINED && self.flags.usage & attachment.as_raw() != 0
    }
}

/// A place in [`Names`].
#[derive(Clone, Copy)]
pub(crate) struct Name(u32, u32);

/// The frame's names end to end, each followed by a NUL for Vulkan's sake.
#[derive(Default)]
pub(crate) struct Names(String);

impl Names {
    #[inline]
    pub(crate) fn add(&mut self, name: &str) -> Name {
        let start = self.0.len();
        self.0.push_str(name);
        self.0.push('\0');
        Name(start as u32, (start + name.len()) as u32)
    }

    pub(crate) fn get(&self, name: Name) -> &str {
        &self.0[name.0 as usize..name.1 as usize]
    }

    pub(crate) fn c_str(&self, name: Name) -> &CStr {
        CStr::from_bytes_until_nul(&self.0.as_bytes()[name.0 as usize..]).unwrap_or_default()
    }
}

pub(crate) struct PassDetail {
    pub(crate) name: Name,
    pub(crate) location: &'static Location<'static>,
    pub(crate) scope: u32,
    /// An index into `rasters`, for a pass that renders.
    pub(crate) raster: u32,
}

pub(crate) struct Raster {
    pub(crate) extent: vk::Extent2D,
    pub(crate) layers: u32,
    pub(crate) attachments: Range<usize>,
}

pub(crate) struct Attachment {
    pub(crate) access: u32,
    /// The access to the image that this one is resolved into.
    pub(crate) resolve: u32,
    pub(crate) load: vk::AttachmentLoadOp,
    pub(crate) clear: vk::ClearValue,
}

pub(crate) struct ResourceDetail {
    pub(crate) name: Name,
    pub(crate) location: &'static Location<'static>,
    /// An index into `imports`.
    pub(crate) import: u32,
    pub(crate) last_access: u32,
}

pub(crate) struct AccessDetail {
    pub(crate) location: &'static Location<'static>,
    /// The access to the same resource that was declared before this one.
    pub(crate) previous: u32,
}

pub(crate) struct Import {
    pub(crate) resource: u32,
    pub(crate) desc: Desc,
    pub(crate) physical: Physical,
    /// Set for a long-lived resource, until the frame ends.
    pub(crate) object: Option<Arc<Object>>,
    pub(crate) wait: Option<(vk::Semaphore, u64)>,
    pub(crate) signal: Option<(vk::Semaphore, u64)>,
}

pub(crate) struct ScopeDetail {
    pub(crate) name: Name,
    pub(crate) parent: u32,
}

/// One frame's declarations. The vectors keep their capacity from frame to frame.
#[derive(Default)]
pub(crate) struct Declarations {
    pub(crate) stamp: u32,
    pub(crate) shape: Shape,
    pub(crate) names: Names,
    pub(crate) passes: Vec<PassDetail>,
    pub(crate) resources: Vec<ResourceDetail>,
    pub(crate) accesses: Vec<AccessDetail>,
    pub(crate) imports: Vec<Import>,
    pub(crate) rasters: Vec<Raster>,
    pub(crate) attachments: Vec<Attachment>,
    pub(crate) scopes: Vec<ScopeDetail>,
    /// The first mistake.
    pub(crate) error: Option<Error>,
}

impl Declarations {
    pub(crate) fn reset(&mut self, stamp: u32) {
        self.stamp = stamp;
        self.shape.passes.clear();
        self.shape.resources.clear();
        self.shape.accesses.clear();
        self.names.0.clear();
        self.passes.clear();
        self.resources.clear();
        self.accesses.clear();
        self.imports.clear();
        self.rasters.clear();
        self.attachments.clear();
        self.scopes.clear();
        self.error = None;
    }

    #[cold]
    pub(crate) fn fail(&mut self, error: Error) {
        self.error.get_or_insert(error);
    }

    #[inline]
    pub(crate) fn desc(&self, resource: u32) -> &Desc {
        match &self.shape.resources[resource as usize] {
            ResourceShape::Transient { desc, .. } => desc,
            ResourceShape::Imported(_) => &self.imports[self.resources[resource as usize].import as usize].desc,
        }
    }

    pub(crate) fn resource_name(&self, resource: u32) -> &str {
        self.names.get(self.resources[resource as usize].name)
    }

    pub(crate) fn resource_site(&self, resource: u32) -> Site {
        Site::new(self.resource_name(resource), self.resources[resource as usize].location)
    }

    pub(crate) fn pass_site(&self, pass: usize) -> Site {
        Site::new(self.names.get(self.passes[pass].name), self.passes[pass].location)
    }

    /// The pass of an access, at the line of that access, and its resource.
    pub(crate) fn access_sites(&self, access: u32) -> (Site, Site) {
        let location = self.accesses[access as usize].location;
        let pass = Site { location, ..self.pass_site(self.shape.pass_of(access)) };
        (pass, self.resource_site(self.shape.accesses[access as usize].resource))
    }

    /// The description behind a handle that `user` was given.
    #[track_caller]
    pub(crate) fn checked_desc(&self, id: Id, user: &str) -> Result<&Desc, Error> {
        if id.stamp != self.stamp {
            return Err(Error::StaleHandle { pass: Site::new(user, Location::caller()), declared: id.declared });
        }
        Ok(self.desc(id.resource))
    }

    #[inline]
    pub(crate) fn add_resource(
        &mut self,
        name: &str,
        shape: ResourceShape,
        declared: &'static Location<'static>,
    ) -> Id {
        let resource = self.resources.len() as u32;
        let name = self.names.add(name);
        self.resources.push(ResourceDetail { name, location: declared, import: NONE, last_access: NONE });
        self.shape.resources.push(shape);
        Id { stamp: self.stamp, resource, declared }
    }

    /// Adds an access to the newest pass, or merges it with one that the pass has. `NONE` if it is a mistake.
    #[inline]
    pub(crate) fn add_access(
        &mut self,
        selection: Selection,
        verb: Verb,
        flags: Flags,
        location: &'static Location<'static>,
    ) -> u32 {
        let Id { stamp, resource, declared } = selection.id;
        if stamp != self.stamp {
            self.fail(Error::StaleHandle { pass: self.newest_pass_at(location), declared });
            return NONE;
        }
        let Some(range) = selection.within(self.shape.resources[resource as usize].whole()) else {
            return self.refuse(resource, location, "it has no such mips or layers");
        };
        let ResourceDetail { import, last_access, .. } = self.resources[resource as usize];
        if let Some(Import { desc: Desc::Image(desc), .. }) = self.imports.get(import as usize) {
            let missing = vk::ImageUsageFlags::from_raw(flags.usage) & !desc.usage;
            if !missing.is_empty() {
                return self.refuse(resource, location, &format!("it was created without the usage {missing:?}"));
            }
        }

        let access = Access { resource, flags, range, verb };
        let first = self.shape.passes.last().map_or(0, |pass| pass.first_access);
        let mut earlier = last_access;
        let mut twin = NONE;
        while earlier != NONE && earlier >= first {
            let other = &self.shape.accesses[earlier as usize];
            if let Some(reason) = conflict(other, &access) {
                return self.refuse(resource, location, reason);
            }
            if other.range == range {
                twin = earlier;
            }
            earlier = self.accesses[earlier as usize].previous;
        }
        if let Some(other) = self.shape.accesses.get_mut(twin as usize) {
            other.flags = other.flags.union(flags);
            other.verb = if verb == Verb::Read { other.verb } else { verb };
            return twin;
        }

        let index = self.accesses.len() as u32;
        self.shape.accesses.push(access);
        self.accesses.push(AccessDetail { location, previous: last_access });
        self.resources[resource as usize].last_access = index;
        index
    }

    /// Notes that the newest pass cannot use `resource`.
    #[cold]
    pub(crate) fn refuse(&mut self, resource: u32, location: &'static Location<'static>, reason: &str) -> u32 {
        let (pass, resource) = (self.newest_pass_at(location), self.resource_site(resource));
        self.fail(Error::Conflict { pass, resource, reason: reason.to_owned() });
        NONE
    }

    #[cold]
    pub(crate) fn newest_pass_at(&self, location: &'static Location<'static>) -> Site {
        Site { location, ..self.pass_site(self.passes.len() - 1) }
    }
}

/// Why one pass cannot have both of these accesses to a resource, if it cannot.
fn conflict(a: &Access, b: &Access) -> Option<&'static str> {
    let writes = a.verb != Verb::Read || b.verb != Verb::Read;
    if !a.range.overlaps(b.range) {
        None
    } else if a.flags.layout != b.flags.layout {
        Some("the pass already needs it in another layout; join the usages with `|` to get the general layout")
    } else if writes && (a.is_attachment() || b.is_attachment()) {
        Some("the pass already renders to it")
    } else if (a.verb == Verb::Overwrite) != (b.verb == Verb::Overwrite) {
        Some("the pass both needs its contents and discards them; use `modify`")
    } else if writes && a.range != b.range {
        Some("the pass writes some of the same mips and layers through another access")
    } else {
        None
    }
}
