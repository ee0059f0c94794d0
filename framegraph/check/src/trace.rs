//! What a device was asked to do. Buffers, images and memory are named by numbers that are never used again.

use std::ops::Range;

use ash::vk;

/// The calls that matter to synchronisation, in the order made.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// The calls.
    pub events: Vec<Event>,
}

/// One call.
#[derive(Clone, Debug)]
pub enum Event {
    /// A buffer or image was bound to memory.
    Bind(Object),
    /// A buffer or image was destroyed, or memory was freed.
    Destroy(u64),
    /// Work was submitted.
    Submit(Submit),
    /// The CPU saw a timeline semaphore reach a value.
    HostWait(vk::Semaphore, u64),
}

/// A buffer or image.
#[derive(Clone, Debug, Default)]
pub struct Object {
    /// Its number.
    pub id: u64,
    /// The number of its memory.
    pub memory: u64,
    /// Its place in that memory.
    pub bytes: Range<u64>,
    /// All of it. A buffer has one mip, one layer and no aspects.
    pub whole: vk::ImageSubresourceRange,
    /// Whether one queue family owns it at a time.
    pub exclusive: bool,
}

/// One submission.
#[derive(Clone, Debug, Default)]
pub struct Submit {
    /// The queue.
    pub queue: vk::Queue,
    /// Its family.
    pub family: u32,
    /// What it waits for.
    pub waits: Vec<(vk::Semaphore, u64, vk::PipelineStageFlags2)>,
    /// What it does.
    pub commands: Vec<Command>,
    /// What it signals.
    pub signals: Vec<(vk::Semaphore, u64, vk::PipelineStageFlags2)>,
}

/// Something in a command buffer.
#[derive(Clone, Debug)]
pub enum Command {
    /// One call of `vkCmdPipelineBarrier2`.
    Barriers(Vec<Barrier>),
    /// A pass, taken to do all that it declared.
    Pass(Pass),
}

/// A memory, buffer or image barrier.
#[derive(Clone, Debug, Default)]
pub struct Barrier {
    /// The first scope.
    pub src: (vk::PipelineStageFlags2, vk::AccessFlags2),
    /// The second scope.
    pub dst: (vk::PipelineStageFlags2, vk::AccessFlags2),
    /// The object and part that it is confined to.
    pub target: Option<(u64, vk::ImageSubresourceRange)>,
    /// Old and new.
    pub layouts: [vk::ImageLayout; 2],
    /// Source and destination.
    pub families: [u32; 2],
}

/// A pass.
#[derive(Clone, Debug, Default)]
pub struct Pass {
    /// Its name.
    pub name: String,
    /// Its frame, and its place there in the order declared.
    pub order: (u64, usize),
    /// What it declared.
    pub uses: Vec<Use>,
    /// What `vkCmdBeginRendering` was given.
    pub attachments: Vec<Attachment>,
}

/// A declared access.
#[derive(Clone, Debug, Default)]
pub struct Use {
    /// The number of the object.
    pub object: u64,
    /// The name of the resource.
    pub name: String,
    /// For a transient, which of the frame's resources it is. Several may share an object.
    pub transient: Option<usize>,
    /// The part used.
    pub range: vk::ImageSubresourceRange,
    /// By these stages.
    pub stages: vk::PipelineStageFlags2,
    /// In these ways.
    pub access: vk::AccessFlags2,
    /// In this layout.
    pub layout: vk::ImageLayout,
    /// Whether the earlier contents matter.
    pub needs_contents: bool,
    /// Whether it writes.
    pub writes: bool,
    /// Whether the CPU may read the result.
    pub mapped: bool,
}

/// An image that is rendered or resolved to.
#[derive(Clone, Debug)]
pub struct Attachment {
    /// The number of the image.
    pub object: u64,
    /// The part that its view shows.
    pub range: vk::ImageSubresourceRange,
    /// The layout that it was said to have.
    pub layout: vk::ImageLayout,
    /// The load operation.
    pub load: vk::AttachmentLoadOp,
    /// The store operation.
    pub store: vk::AttachmentStoreOp,
}

/// One mip of one layer of an object: (object, mip, layer).
pub(crate) type Place = (u64, u32, u32);

pub(crate) fn places(object: u64, range: vk::ImageSubresourceRange) -> impl Iterator<Item = Place> {
    let layers = range.base_array_layer..range.base_array_layer + range.layer_count;
    let mips = range.base_mip_level..range.base_mip_level + range.level_count;
    mips.flat_map(move |mip| layers.clone().map(move |layer| (object, mip, layer)))
}

impl Trace {
    /// Every submission.
    pub fn submits(&self) -> impl Iterator<Item = &Submit> {
        self.events.iter().filter_map(|event| if let Event::Submit(submit) = event { Some(submit) } else { None })
    }

    /// Every submission, to be tampered with.
    pub fn submits_mut(&mut self) -> impl Iterator<Item = &mut Submit> {
        self.events.iter_mut().filter_map(|event| if let Event::Submit(submit) = event { Some(submit) } else { None })
    }

    /// Every submitted pass.
    pub fn passes(&self) -> impl Iterator<Item = &Pass> {
        let commands = self.submits().flat_map(|submit| &submit.commands);
        commands.filter_map(|command| if let Command::Pass(pass) = command { Some(pass) } else { None })
    }

    /// Every submitted barrier call.
    pub fn barriers(&self) -> impl Iterator<Item = &Vec<Barrier>> {
        let commands = self.submits().flat_map(|submit| &submit.commands);
        commands.filter_map(|command| if let Command::Barriers(call) = command { Some(call) } else { None })
    }

    /// Proves that, however the queues interleave:
    ///
    /// - accesses to the same bytes are ordered, and writes are made visible to what follows, the CPU included;
    /// - each image is in the layout that its user expects, and each exclusive object belongs to its user's family;
    /// - each read sees the last write declared before it, which no alias, transition or store has destroyed;
    /// - no wait lacks its signal, and nothing is destroyed while in use.
    ///
    /// # Errors
    ///
    /// The first breach, in words.
    pub fn check(&self) -> Result<(), String> {
        crate::replay::replay(self)
    }
}
