//! Seeded graphs that really compute, on a real device, beside the same computation on the CPU.

use std::io::Cursor;

use ash::vk;
use cairn_framegraph::*;
use fastrand::Rng;

use crate::random::pick;

const FORMAT: vk::Format = vk::Format::R32_UINT;

/// The pipeline of `mix.comp`.
pub struct Mixer {
    device: Device,
    layout: vk::PipelineLayout,
    pipeline: vk::Pipeline,
}

impl Mixer {
    /// Makes the pipeline.
    pub fn new(device: &Device) -> Result<Self> {
        let spirv = include_bytes!(concat!(env!("OUT_DIR"), "/mix.spv"));
        let code = ash::util::read_spv(&mut Cursor::new(spirv)).expect("shaderc wrote it");
        let push = [vk::PushConstantRange { stage_flags: vk::ShaderStageFlags::COMPUTE, offset: 0, size: 40 }];
        let raw = device.raw();
        // SAFETY: the shader needs only device addresses, and its push constants are as declared.
        unsafe {
            let layout =
                raw.create_pipeline_layout(&vk::PipelineLayoutCreateInfo::default().push_constant_ranges(&push), None)?;
            let module = raw.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None)?;
            let stage =
                vk::PipelineShaderStageCreateInfo::default().stage(push[0].stage_flags).module(module).name(c"main");
            let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout);
            let pipelines = raw.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
            raw.destroy_shader_module(module, None);
            Ok(Self { device: device.clone(), layout, pipeline: pipelines.map_err(|(_, error)| error)?[0] })
        }
    }

    fn dispatch(&self, cx: &Context<'_>, buffers: [BufferRef; 3], salt: u32) {
        let [a, b, count] = buffers.map(|buffer| (cx.size(buffer) / 4) as u32);
        let (addresses, numbers) = (buffers.map(|buffer| cx.address(buffer)), [a, b, count, salt]);
        let push = [bytemuck::bytes_of(&addresses), bytemuck::bytes_of(&numbers)].concat();
        // SAFETY: the shader stays within the three buffers, which are declared.
        unsafe {
            cx.device().cmd_bind_pipeline(cx.commands(), vk::PipelineBindPoint::COMPUTE, self.pipeline);
            cx.device().cmd_push_constants(cx.commands(), self.layout, vk::ShaderStageFlags::COMPUTE, 0, &push);
            cx.device().cmd_dispatch(cx.commands(), count.div_ceil(64), 1, 1);
        }
    }
}

impl Drop for Mixer {
    fn drop(&mut self) {
        let (layout, pipeline) = (self.layout, self.pipeline);
        // SAFETY: the GPU is done with them by then.
        self.device.retire(move |device| unsafe {
            device.destroy_pipeline(pipeline, None);
            device.destroy_pipeline_layout(layout, None);
        });
    }
}

fn mix_words(a: &[u32], b: &[u32], result: &mut [u32], salt: u32) {
    let count = result.len();
    for (i, result) in result.iter_mut().enumerate() {
        let old = if salt & 1 != 0 { *result } else { 0 };
        let terms = [a[i % a.len()].wrapping_mul(31), b[(count - i) % b.len()], old.wrapping_mul(7), salt, i as u32];
        let word = terms.into_iter().fold(0, u32::wrapping_add).wrapping_mul(2_654_435_761);
        *result = word ^ (word >> 15);
    }
}

/// A resource, and what the CPU says it holds: for an image, each layer of each mip in turn.
struct Twin<H> {
    handle: H,
    parts: Vec<Vec<u32>>,
}

/// Every image has two mips and two layers, and these are its parts.
const PARTS: [(u32, u32); 4] = [(0, 0), (0, 1), (1, 0), (1, 1)];

fn image_desc(side: u32) -> ImageDesc {
    ImageDesc::d2(FORMAT, side, side).mips(2).layers(2)
}

struct Program<'f, 'a> {
    frame: &'f mut Frame<'a>,
    mixer: &'a Mixer,
    rng: Rng,
    side: u32,
    /// The first of each is long-lived.
    buffers: Vec<Twin<BufferHandle>>,
    images: Vec<(Twin<ImageHandle>, u32)>,
}

impl Program<'_, '_> {
    /// One of the last few buffers, so that most die young, or the long-lived one.
    fn recent(&mut self) -> usize {
        if self.rng.u32(..8) == 0 {
            0
        } else {
            self.rng.usize(self.buffers.len().saturating_sub(5)..self.buffers.len())
        }
    }

    fn new_buffer(&mut self, words: u32) -> usize {
        let handle = self.frame.buffer("buffer", BufferDesc::array::<u32>(words as usize));
        self.buffers.push(Twin { handle, parts: vec![vec![0; words as usize]] });
        self.buffers.len() - 1
    }

    /// Mixes two buffers into `target`, keeping its contents if it has any.
    fn mix(&mut self, [a, b]: [usize; 2], target: usize, is_new: bool) {
        let (salt, mixer) = (self.rng.u32(..) & !1 | u32::from(!is_new), self.mixer);
        let mut pass = self.frame.pass("mix").prefer(pick(&mut self.rng, &Queue::ALL[..2]));
        let [a_ref, b_ref] = [a, b].map(|input| pass.read(&self.buffers[input].handle, Storage(COMPUTE)));
        let handle = &mut self.buffers[target].handle;
        let result =
            if is_new { pass.overwrite(handle, Storage(COMPUTE)) } else { pass.modify(handle, Storage(COMPUTE)) };
        pass.record(move |cx| mixer.dispatch(cx, [a_ref, b_ref, result], salt));
        let mut words = std::mem::take(&mut self.buffers[target].parts[0]);
        mix_words(&self.buffers[a].parts[0], &self.buffers[b].parts[0], &mut words, salt);
        self.buffers[target].parts[0] = words;
    }

    fn mix_new(&mut self, words: u32) -> usize {
        let inputs = [self.recent(), self.recent()];
        let target = self.new_buffer(words);
        self.mix(inputs, target, true);
        target
    }

    /// Copies between a buffer and a part of an image of the same size.
    fn copy(&mut self, buffer: usize, image: usize, part: usize, to_image: bool) {
        let (buffer, image) = (&mut self.buffers[buffer], &mut self.images[image].0);
        let texels = image.handle.mip_mut(PARTS[part].0).layer(PARTS[part].1);
        let mut pass = self.frame.pass("copy").prefer(pick(&mut self.rng, &Queue::ALL));
        let (words, texels) = if to_image {
            image.parts[part] = buffer.parts[0].clone();
            (pass.read(&buffer.handle, Transfer), pass.overwrite(texels, Transfer))
        } else {
            buffer.parts[0] = image.parts[part].clone();
            (pass.overwrite(&mut buffer.handle, Transfer), pass.read(texels, Transfer))
        };
        pass.record(move |cx| {
            let region =
                [vk::BufferImageCopy::default().image_subresource(cx.layers(texels)).image_extent(cx.extent(texels))];
            let (buffer, image, layout) = (cx.buffer(words), cx.image(texels), cx.layout(texels));
            // SAFETY: both are declared, and of one size.
            unsafe {
                match to_image {
                    true => cx.device().cmd_copy_buffer_to_image(cx.commands(), buffer, image, layout, &region),
                    false => cx.device().cmd_copy_image_to_buffer(cx.commands(), image, layout, buffer, &region),
                }
            }
        });
    }

    fn step(&mut self) {
        if self.rng.u32(..6) == 0 {
            let side = pick(&mut self.rng, &[self.side / 4, self.side / 2, self.side]);
            self.images
                .push((Twin { handle: self.frame.image("image", image_desc(side)), parts: vec![vec![]; 4] }, side));
        }
        let newest = self.images.len() - 1;
        let (image, part) = (pick(&mut self.rng, &[0, newest.saturating_sub(1), newest]), self.rng.usize(..4));
        let words = (self.images[image].1 >> PARTS[part].0).pow(2);
        let is_written = !self.images[image].0.parts[part].is_empty();
        match self.rng.u32(..8) {
            0..3 if is_written => {
                let buffer = self.new_buffer(words);
                self.copy(buffer, image, part, false);
            }
            0..4 => {
                let buffer = self.mix_new(words);
                self.copy(buffer, image, part, true);
            }
            4 => {
                let (twin, word) = (&mut self.images[image].0, self.rng.u32(..));
                let is_cleared = !is_written || self.rng.bool();
                let load = if is_cleared { Load::ClearUint([word; 4]) } else { Load::Keep };
                self.frame.pass("draw").color(twin.handle.mip_mut(PARTS[part].0).layer(PARTS[part].1), load);
                if is_cleared {
                    twin.parts[part] = vec![word; words as usize];
                }
            }
            5 => {
                let (inputs, target) = ([self.recent(), self.recent()], self.recent());
                if !inputs.contains(&target) {
                    self.mix(inputs, target, false);
                }
            }
            _ => _ = self.mix_new(self.rng.clone().u32(1..self.side * self.side)),
        }
    }
}

/// Runs `frames` frames of one seed without waiting between them. Images are up to `side` texels wide.
///
/// Returns a checksum of all that was read back, or `None` if any word of it differs from the CPU's.
pub fn run(graph: &mut Graph, mixer: &Mixer, seed: u64, frames: u64, side: u32) -> Result<Option<u32>> {
    use vk::ImageUsageFlags as U;
    let mut rng = Rng::with_seed(seed);
    let mut noise = |words: u32| (0..words).map(|_| rng.u32(..)).collect::<Vec<_>>();
    let buffer = graph.device().create_buffer("kept buffer", BufferDesc::array::<u32>(1000))?;
    let usage = U::TRANSFER_SRC | U::TRANSFER_DST | U::COLOR_ATTACHMENT;
    let image = graph.device().create_image("kept image", image_desc(side).usage(usage))?;
    let (mut words, mut texels) = (vec![noise(1000)], PARTS.map(|(mip, _)| noise((side >> mip).pow(2))).to_vec());

    let mut results = Vec::new();
    for number in 0..frames {
        let mut frame = graph.begin_frame()?;
        let (mut buffer, mut image) = (frame.import(&buffer), frame.import(&image));
        if number == 0 {
            frame.upload(&mut buffer, 0, bytemuck::cast_slice(&words[0]))?;
            frame.upload_image(&mut image, bytemuck::cast_slice(&texels.concat()))?;
        }
        let (buffers, images) =
            (vec![Twin { handle: buffer, parts: words }], vec![(Twin { handle: image, parts: texels }, side)]);
        // Two shapes take turns, so that cached plans follow both themselves and others.
        let rng = Rng::with_seed(seed << 1 | (number / 3 % 2));
        let mut program = Program { frame: &mut frame, mixer, rng, side, buffers, images };
        (0..30).for_each(|_| program.step());
        let last = program.mix_new(1000);
        let other = program.recent().max(1);
        program.mix([last, other], 0, false);

        let Program { mut buffers, mut images, .. } = program;
        let (buffer, (image, _)) = (buffers.swap_remove(0), images.swap_remove(0));
        results.push((frame.read_back(&buffer.handle, ..)?, buffer.parts.concat()));
        if number + 1 == frames {
            results.push((frame.read_back_image(&image.handle)?, image.parts.concat()));
        }
        (words, texels) = (buffer.parts, image.parts);
        frame.submit()?;
    }

    let mut checksum = 0u32;
    for (ticket, expected) in results {
        let found: &[u32] = bytemuck::cast_slice(ticket.wait()?);
        if found != expected {
            return Ok(None);
        }
        checksum = found.iter().fold(checksum, |sum, &word| sum.rotate_left(5) ^ word);
    }
    Ok(Some(checksum))
}
