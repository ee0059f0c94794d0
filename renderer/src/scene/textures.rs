//! Textures, and the images that stand for them on the GPU: one for each way in which materials read a texture.

use std::collections::BinaryHeap;

use ash::vk;
use cairn_framegraph::{Device, Frame, ImageDesc, ImageHandle, State};
use cairn_meshlet::model::{Texture, TextureRef};
use rayon::prelude::*;

use super::Scene;
use super::keyed::Keyed;
use super::mips::{Content, Mips, level_sizes};
use crate::bindless::BoundImage;
use crate::{Error, Renderer, Result};

/// Images whose mips are made at once. It bounds the memory that they take on the way.
const BATCH: usize = 16;

/// A texture in a [`Scene`]. A material names it through [`TextureRef::from`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextureId(pub(super) u32);

/// Uses the first UV set as it is, repeating and smoothly filtered.
impl From<TextureId> for TextureRef {
    fn from(id: TextureId) -> Self {
        Self::new(id.0)
    }
}

struct Entry {
    texture: Texture,
    readings: Vec<Reading>,
}

/// One way in which materials read a texture.
struct Reading {
    content: Content,
    users: u32,
    resident: Option<Resident>,
}

pub(super) struct Resident {
    pub image: BoundImage,
    /// As in [`Mips`].
    pub last_faithful: u32,
    /// How many of the finest levels it lacks.
    dropped: u32,
}

pub(super) struct Textures {
    entries: Keyed<Entry>,
    budget: Option<u64>,
    is_changed: bool,
    bytes: u64,
}

impl Textures {
    pub(super) fn new() -> Self {
        Self { entries: Keyed::new(), budget: None, is_changed: false, bytes: 0 }
    }

    pub(super) fn contains(&self, key: u32) -> bool {
        self.entries.get(key).is_some()
    }

    /// Counts a user of a texture that exists, or with -1 counts one off.
    pub(super) fn count_user(&mut self, key: u32, content: Content, change: i32) {
        let Some(Entry { readings, .. }) = self.entries.get_mut(key) else { return };
        let index = readings.iter().position(|reading| reading.content == content).unwrap_or(readings.len());
        if index == readings.len() {
            readings.push(Reading { content, users: 0, resident: None });
        }
        let reading = &mut readings[index];
        reading.users = reading.users.wrapping_add_signed(change);
        self.is_changed |= reading.users == 0 || reading.resident.is_none();
    }

    pub(super) fn resident(&self, key: u32, content: Content) -> Option<&Resident> {
        self.entries.get(key)?.readings.iter().find(|reading| reading.content == content)?.resident.as_ref()
    }

    /// Has the next upload make these images again.
    pub(super) fn forget_images(&mut self, is_lost: impl Fn(&BoundImage) -> bool) {
        for reading in self.entries.iter_mut().flat_map(|(_, entry)| &mut entry.readings) {
            reading.resident.take_if(|resident| is_lost(&resident.image));
        }
        self.is_changed = true;
    }

    /// Gives each reading an image, as large as the budget allows, and returns the new ones.
    pub(super) fn upload(&mut self, renderer: &Renderer, frame: &mut Frame<'_>) -> Result<Vec<ImageHandle>> {
        let mut handles = Vec::new();
        if !std::mem::take(&mut self.is_changed) {
            return Ok(handles);
        }
        let mut readings = Vec::new();
        for (_, Entry { texture, readings: own }) in self.entries.iter_mut() {
            own.retain(|reading| reading.users > 0);
            readings.extend(own.iter_mut().map(|reading| (&*texture, reading)));
        }
        let textures: Vec<&Texture> = readings.iter().map(|&(texture, _)| texture).collect();
        let budget = self.budget.unwrap_or_else(|| default_budget(frame.device()));
        let (dropped, bytes) = fit(&textures, budget, renderer.properties.limits.max_image_dimension2_d);
        self.bytes = bytes;

        let mut missing = Vec::new();
        for ((texture, reading), dropped) in readings.into_iter().zip(dropped) {
            reading.resident.take_if(|resident| resident.dropped != dropped);
            missing.extend(reading.resident.is_none().then_some((
                texture,
                reading.content,
                dropped,
                &mut reading.resident,
            )));
        }
        for batch in missing.chunks_mut(BATCH) {
            let jobs: Vec<_> =
                batch.iter().map(|&(texture, content, dropped, _)| (texture, content, dropped)).collect();
            let mips: Vec<Mips> =
                jobs.par_iter().map(|&(texture, content, dropped)| Mips::new(texture, content, dropped)).collect();
            for ((_, content, dropped, resident), mips) in batch.iter_mut().zip(mips) {
                let format =
                    if *content == Content::Data { vk::Format::R8G8B8A8_UNORM } else { vk::Format::R8G8B8A8_SRGB };
                let usage = vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_DST;
                let desc = ImageDesc::d2(format, mips.size.x, mips.size.y).full_mips().usage(usage);
                let image = frame.device().create_image("texture", desc)?;
                let mut handle = frame.import(&image);
                frame.upload_image(&mut handle, mips.texels.as_flattened())?;
                frame.export(&handle, State::SAMPLED);
                handles.push(handle);
                let image = renderer.pipelines.bindless.bind_texture(image)?;
                **resident = Some(Resident { image, last_faithful: mips.last_faithful, dropped: *dropped });
            }
        }
        Ok(handles)
    }
}

/// A third of the device's memory.
fn default_budget(device: &Device) -> u64 {
    // SAFETY: this only reads properties of the instance's own device.
    let memory = unsafe { device.instance().get_physical_device_memory_properties(device.physical_device()) };
    let local =
        memory.memory_heaps_as_slice().iter().filter(|heap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
    local.map(|heap| heap.size / 3).max().unwrap_or(0)
}

/// How many levels each texture drops, always the largest level that is left, and the bytes that all then take.
fn fit(textures: &[&Texture], budget: u64, longest_side: u32) -> (Vec<u32>, u64) {
    let (mut dropped, mut bytes, mut spare) = (vec![0; textures.len()], 0, BinaryHeap::new());
    for (index, texture) in textures.iter().enumerate() {
        for size in level_sizes(texture) {
            let level = 4 * size.as_u64vec2().element_product();
            if size.max_element() > longest_side {
                dropped[index] += 1;
            } else {
                bytes += level;
                spare.extend((level > 4).then_some((level, index)));
            }
        }
    }
    while bytes > budget
        && let Some((level, index)) = spare.pop()
    {
        bytes -= level;
        dropped[index] += 1;
    }
    (dropped, bytes)
}

fn check(&Texture { width, height, ref pixels }: &Texture) -> Result<()> {
    if pixels.is_empty() || 4 * u128::from(width) * u128::from(height) != pixels.len() as u128 {
        return Err(Error::Invalid(format!("{} bytes are not a texture of {width}x{height} texels", pixels.len())));
    }
    Ok(())
}

impl Scene {
    /// Adds a texture, and shares its pixels. It goes to the GPU, with mips, once a material uses it.
    pub fn add_texture(&mut self, texture: &Texture) -> Result<TextureId> {
        check(texture)?;
        let limit = Keyed::<Entry>::LIMIT;
        let key =
            self.materials.textures.entries.insert(Entry { texture: texture.clone(), readings: Vec::new() }, limit);
        key.map(TextureId).ok_or_else(|| Error::Invalid(format!("a scene holds at most {limit} textures")))
    }

    /// Replaces a texture, wherever it is used. Its size may change.
    pub fn set_texture(&mut self, id: TextureId, texture: &Texture) -> Result<()> {
        check(texture)?;
        let textures = &mut self.materials.textures;
        let entry = textures.entries.get_mut(id.0).ok_or(Error::NotInScene("texture"))?;
        entry.texture = texture.clone();
        entry.readings.iter_mut().for_each(|reading| reading.resident = None);
        textures.is_changed = true;
        Ok(())
    }

    /// Removes a texture that no material uses.
    pub fn remove_texture(&mut self, id: TextureId) -> Result<()> {
        let entries = &mut self.materials.textures.entries;
        if entries.get(id.0).is_some_and(|entry| entry.readings.iter().any(|reading| reading.users > 0)) {
            return Err(Error::InUse("texture"));
        }
        entries.remove(id.0).map(drop).ok_or(Error::NotInScene("texture"))
    }

    /// Sets the most bytes that textures take on the GPU. Past it, the largest lose their finest mips. `None`, the
    /// default, is a third of the device's memory.
    pub fn set_texture_budget(&mut self, bytes: Option<u64>) {
        self.materials.textures.budget = bytes;
        self.materials.textures.is_changed = true;
    }

    /// The bytes of texels that were on the GPU when the scene was last drawn.
    pub fn texture_bytes(&self) -> u64 {
        self.materials.textures.bytes
    }
}
