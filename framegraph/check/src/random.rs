//! Seeded graphs that use every kind of resource, access and queue. Their passes have no bodies.

use std::ops::Range;

use ash::vk::{self, Handle};
use cairn_framegraph::*;
use fastrand::Rng;

use crate::{Barrier, Command, Event, Spy, Submit, Use, spy::WHOLE_BUFFER};

const COLOR: vk::Format = vk::Format::R8G8B8A8_UNORM;
const DEPTH: vk::Format = vk::Format::D32_SFLOAT_S8_UINT;

pub(crate) fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn image_desc(rng: &mut Rng) -> ImageDesc {
    let side = pick(rng, &[8, 16, 16, 40, 64]);
    let flat = ImageDesc::d2(COLOR, side, side);
    match rng.u32(..8) {
        0 => ImageDesc::d2(DEPTH, side, side),
        1 => flat.mips(3),
        2 => flat.layers(3),
        3 => flat.mips(2).layers(2),
        4 => pick(rng, &[ImageDesc::cube(COLOR, 8), ImageDesc::d3(COLOR, 8, 8, 4).mips(2)]),
        _ => flat,
    }
}

fn with_all_usages(desc: ImageDesc) -> ImageDesc {
    use vk::ImageUsageFlags as U;
    let own = if desc.format == DEPTH { U::DEPTH_STENCIL_ATTACHMENT } else { U::COLOR_ATTACHMENT | U::STORAGE };
    desc.usage(own | U::SAMPLED | U::TRANSFER_SRC | U::TRANSFER_DST)
}

/// A resource that the host owns, and modifies between the frames that import it.
struct Raw {
    id: u64,
    buffer: Option<RawBuffer>,
    state: State,
    image: RawImage,
}

/// What lasts from frame to frame.
pub struct World<'s> {
    spy: &'s Spy,
    buffers: Vec<Buffer>,
    images: Vec<Image>,
    history: History<Image>,
    raws: Vec<Raw>,
    graphics: QueueDesc,
}

enum Any {
    Buffer(BufferHandle),
    Image(ImageHandle, ImageDesc),
}

/// A resource of the frame, with a slow model of what the graph should make of it.
struct Entry {
    handle: Any,
    imported: bool,
    /// For each mip and layer, the last pass to write it.
    writers: Vec<Option<usize>>,
}

/// For each pass, whether it must run whatever else does, and the passes whose output it needs.
type Needs = Vec<(bool, Vec<usize>)>;

impl<'s> World<'s> {
    /// Makes the long-lived resources.
    pub fn new(spy: &'s Spy, device: &Device, rng: &mut Rng) -> Result<Self> {
        let location = |index| if index == 0 { MemoryLocation::Host } else { MemoryLocation::Device };
        let buffers =
            (0..2).map(|index| device.create_buffer("kept buffer", BufferDesc::bytes(512).location(location(index))));
        let images = (0..2).map(|_| device.create_image("kept image", with_all_usages(image_desc(rng))));
        let (buffers, images) = (buffers.collect::<Result<_>>()?, images.collect::<Result<_>>()?);
        let (history, graphics) = (History::new("history"), device.queue(Queue::Graphics));
        Ok(Self { spy, buffers, images, history, raws: Vec::new(), graphics })
    }

    /// Adds a buffer and an image of the host's. They exist only in the trace, so the driver must be fake.
    pub fn add_host_resources(&mut self, rng: &mut Rng) {
        for is_image in [false, true] {
            let desc = with_all_usages(ImageDesc::d2(COLOR, 16, 16).mips(2));
            let concurrent = rng.u32(..4) == 0;
            let (buffer, image, id) = self.spy.invent(is_image.then_some(desc), concurrent);
            let semaphore = rng.bool().then_some((vk::Semaphore::from_raw(id | 1 << 60), 0));
            let buffer = (!is_image).then_some(RawBuffer { buffer, size: 256, address: 0 });
            let image = RawImage { image, view: vk::ImageView::null(), desc };
            let mut raw = Raw { id, buffer, image, state: State { semaphore, concurrent, ..State::GENERAL } };
            let layouts = [vk::ImageLayout::UNDEFINED, raw.layout()];
            let dst = (vk::PipelineStageFlags2::ALL_COMMANDS, vk::AccessFlags2::MEMORY_WRITE);
            let barrier = Barrier { dst, target: Some((id, raw.range())), layouts, ..Barrier::default() };
            raw.modify(self.spy, self.graphics, 0, vec![Command::Barriers(vec![barrier])]);
            self.raws.push(raw);
        }
    }

    /// Declares and submits the frame of this seed. Returns for each pass whether it should have run.
    pub fn frame(&mut self, graph: &mut Graph, seed: u64) -> Result<Vec<bool>> {
        let rng = &mut Rng::with_seed(seed);
        let mut frame = graph.begin_frame()?;
        let mut entries = Vec::new();
        let mut add = |handle, imported| entries.push(Entry { handle, imported, writers: vec![None; 18] });
        for buffer in self.buffers.iter().filter(|_| rng.bool()) {
            add(Any::Buffer(frame.import(buffer)), true);
        }
        for image in &self.images {
            if rng.u32(..4) == 0 {
                let handle = frame.import(image);
                frame.export(&handle, State::SAMPLED);
            }
            if rng.bool() {
                add(Any::Image(frame.import(image), *image.desc()), true);
            }
        }
        if rng.bool() {
            let desc = with_all_usages(ImageDesc::d2(COLOR, 16, 16));
            let Versions { previous, current, .. } = frame.history(&mut self.history, desc)?;
            [previous, current].into_iter().for_each(|handle| add(Any::Image(handle, desc), true));
        }
        let mut lent: Vec<&mut Raw> = self.raws.iter_mut().filter(|_| rng.bool()).collect();
        for raw in &mut lent {
            add(raw.lend(&mut frame, rng), true);
        }
        for _ in 0..rng.usize(2..14) {
            let (size, desc) = (pick(rng, &[100, 1024, 1024, 5000, 20_000]), image_desc(rng));
            match rng.bool() {
                true => add(Any::Buffer(frame.buffer("buffer", BufferDesc::bytes(size))), false),
                false => add(Any::Image(frame.image("image", desc), desc), false),
            }
        }

        let mut needs = Needs::new();
        for _ in 0..rng.usize(1..5) {
            let mut scope = if rng.u32(..4) == 0 { frame.contiguous_scope("span") } else { frame.scope("group") };
            for _ in 0..rng.usize(1..8) {
                declare_pass(&mut scope, &mut entries, &mut needs, rng);
            }
        }
        let number = frame.number();
        frame.submit()?;
        lent.into_iter().for_each(|raw| raw.modify(self.spy, self.graphics, number, Vec::new()));

        let mut runs: Vec<bool> = needs.iter().map(|pass| pass.0).collect();
        while let Some(missed) =
            (0..needs.len()).filter(|&pass| runs[pass]).flat_map(|pass| &needs[pass].1).find(|&&p| !runs[p])
        {
            runs[*missed] = true;
        }
        Ok(runs)
    }
}

impl Raw {
    fn layout(&self) -> vk::ImageLayout {
        if self.buffer.is_some() { vk::ImageLayout::UNDEFINED } else { self.state.layout }
    }

    fn range(&self) -> vk::ImageSubresourceRange {
        if self.buffer.is_some() {
            WHOLE_BUFFER
        } else {
            WHOLE_BUFFER.aspect_mask(vk::ImageAspectFlags::COLOR).level_count(2)
        }
    }

    fn lend(&mut self, frame: &mut Frame<'_>, rng: &mut Rng) -> Any {
        let before = self.state;
        self.state.layout = pick(rng, &[vk::ImageLayout::GENERAL, vk::ImageLayout::TRANSFER_DST_OPTIMAL]);
        self.state.semaphore = before.semaphore.map(|(semaphore, value)| (semaphore, value + 1));
        // An import that is not exported comes back as it went.
        let exports = self.state != before || rng.bool();
        if let Some(buffer) = self.buffer {
            let handle = frame.import_buffer("host buffer", buffer, before);
            exports.then(|| frame.export(&handle, self.state));
            return Any::Buffer(handle);
        }
        let handle = frame.import_image("host image", self.image, before);
        exports.then(|| frame.export(&handle, self.state));
        Any::Image(handle, self.image.desc)
    }

    /// The host modifies it with no barrier of its own: behind a semaphore, on a queue that the graph does not know.
    fn modify(&mut self, spy: &Spy, graphics: QueueDesc, frame: u64, mut commands: Vec<Command>) {
        let used = Use {
            object: self.id,
            name: "the host's".into(),
            range: self.range(),
            stages: vk::PipelineStageFlags2::TRANSFER,
            access: vk::AccessFlags2::TRANSFER_WRITE,
            layout: self.layout(),
            needs_contents: true,
            writes: true,
            ..Use::default()
        };
        let order = (frame, usize::MAX);
        commands.push(Command::Pass(crate::Pass {
            name: "host".into(),
            order,
            uses: vec![used],
            attachments: Vec::new(),
        }));
        let mut submit = Submit { queue: graphics.handle, family: graphics.family, commands, ..Submit::default() };
        if let Some((semaphore, value)) = &mut self.state.semaphore {
            submit.queue = vk::Queue::from_raw(self.id | 1 << 60);
            submit.waits.push((*semaphore, *value, vk::PipelineStageFlags2::ALL_COMMANDS));
            *value += 1;
            submit.signals.push((*semaphore, *value, vk::PipelineStageFlags2::ALL_COMMANDS));
        }
        spy.pretend(Event::Submit(submit));
    }
}

pub(crate) fn some_of(rng: &mut Rng, count: u32) -> Range<u32> {
    let start = rng.u32(..count);
    if rng.bool() { 0..count } else { start..rng.u32(start..count) + 1 }
}

#[derive(Clone, Copy, PartialEq)]
enum Verb {
    Read,
    Modify,
    Overwrite,
}

fn declare_pass(frame: &mut Frame<'_>, entries: &mut [Entry], needs: &mut Needs, rng: &mut Rng) {
    let (index, queue) =
        (needs.len(), pick(rng, &[Queue::Graphics, Queue::Graphics, Queue::AsyncCompute, Queue::Transfer]));
    let (mut is_root, mut needed) = (rng.u32(..4) == 0, Vec::new());
    let mut pass = frame.pass(format!("pass {index}")).prefer(queue);
    if is_root {
        pass = pass.keep();
    }
    let (mut may_attach, first) = (queue == Queue::Graphics, rng.usize(..entries.len()));
    let count = rng.usize(1..=entries.len().min(4));
    for offset in 0..count {
        let entry = &mut entries[(first + offset) % entries.len()];
        let stages = match queue {
            Queue::Graphics => pick(rng, &[COMPUTE, VERTEX, FRAGMENT, TASK | MESH | FRAGMENT]),
            _ => COMPUTE,
        };
        let (mut mips, mut layers, mut attaches) = (0..1, 0..1, false);
        if let Any::Image(_, desc) = &entry.handle {
            (mips, layers) = (some_of(rng, desc.mips), some_of(rng, desc.layers));
            attaches = may_attach && desc.extent.depth == 1 && rng.bool();
            may_attach &= !attaches;
            mips.end = if attaches { mips.start + 1 } else { mips.end };
        }
        let cells: Vec<_> =
            mips.clone().flat_map(|mip| layers.clone().map(move |layer| (mip * 6 + layer) as usize)).collect();
        let is_defined = entry.imported || cells.iter().all(|&cell| entry.writers[cell].is_some());
        let verbs = [Verb::Overwrite, Verb::Modify, Verb::Read, Verb::Read, Verb::Read];
        let verb = pick(rng, if is_defined { &verbs } else { &verbs[..1] });
        for cell in cells {
            needed.extend(entry.writers[cell].filter(|_| verb != Verb::Overwrite));
            entry.writers[cell] = if verb == Verb::Read { entry.writers[cell] } else { Some(index) };
        }
        is_root |= entry.imported && verb != Verb::Read;

        macro_rules! access {
            ($target:expr, $usage:expr) => {
                match verb {
                    Verb::Read => _ = pass.read($target, $usage),
                    Verb::Modify => _ = pass.modify($target, $usage),
                    Verb::Overwrite => _ = pass.overwrite($target, $usage),
                }
            };
        }
        let way = if queue == Queue::Transfer { 0 } else { rng.u32(..5) };
        match &mut entry.handle {
            Any::Buffer(buffer) => match (way, verb) {
                (0, _) => access!(buffer, Transfer),
                (1, _) => access!(buffer, Indirect | Storage(stages)),
                (2, Verb::Read) => _ = pass.read(buffer, Uniform(stages)),
                (3, Verb::Read) => _ = pass.read(buffer, Index | Vertex),
                _ => access!(buffer, Storage(stages)),
            },
            Any::Image(image, desc) => {
                let (part, is_depth) = (image.part_mut().mips(mips).layers(layers), desc.format == DEPTH);
                match (attaches, is_depth, verb) {
                    (true, true, Verb::Read) => _ = pass.depth_read_only(part),
                    (true, true, Verb::Modify) => _ = pass.depth(part, DepthLoad::Keep),
                    (true, true, Verb::Overwrite) => _ = pass.depth(part, DepthLoad::Clear(0.0)),
                    (true, false, Verb::Modify) => _ = pass.color(part, Load::Keep),
                    (true, false, Verb::Overwrite) => _ = pass.color(part, Load::Discard),
                    (.., Verb::Read) if way >= 2 => _ = pass.read(part, Sampled(stages)),
                    _ if way == 0 || is_depth => access!(part, Transfer),
                    _ if way == 2 => access!(part, Storage(stages) | Sampled(stages)),
                    _ => access!(part, Storage(stages)),
                }
            }
        }
    }
    needs.push((is_root, needed));
}
