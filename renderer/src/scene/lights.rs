//! Point, spot and directional lights.

use bytemuck::Zeroable;
use cairn_meshlet::model::{Light, LightKind};
use cairn_shaders::layout::lighting::{LIGHT_LEVELS, LIGHT_SPAN, LIGHT_UNIT_LEVEL, Punctual};

use super::Scene;
use super::table::Table;
use crate::passes::light_grid::GridCache;
use crate::{Error, Result};

const MOST_LIGHTS: usize = 1 << 20;
/// A light without a range ends where its illuminance falls to this: under one step of 8-bit black on a white wall.
const FAINTEST: f32 = 5e-4;

/// A light in a [`Scene`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LightId {
    index: u32,
    generation: u32,
}

pub(crate) struct Lights {
    pub table: Table<Punctual>,
    /// Goes up with every change.
    pub revision: u64,
    pub grid: GridCache,
    generations: Vec<u32>,
    free: Vec<u32>,
    /// The lights that each grid lists.
    counts: [u32; LIGHT_LEVELS as usize],
}

impl Lights {
    pub(super) fn new() -> Self {
        Self {
            table: Table::new("lights"),
            revision: 0,
            grid: None,
            generations: Vec::new(),
            free: Vec::new(),
            counts: [0; _],
        }
    }

    /// A power of two, within the table, that covers every light.
    pub(crate) fn capacity(&self) -> u32 {
        self.generations.len().next_power_of_two() as u32
    }

    /// A bit for each grid that has lights.
    pub(crate) fn levels(&self) -> u32 {
        self.counts.iter().rev().fold(0, |levels, &count| levels << 1 | u32::from(count > 0))
    }

    fn index(&self, id: LightId) -> Result<u32> {
        let exists = self.generations.get(id.index as usize) == Some(&id.generation);
        exists.then_some(id.index).ok_or(Error::NotInScene("light"))
    }

    fn replace(&mut self, index: u32, new: Punctual) {
        let old = std::mem::replace(&mut self.table.edit(index..index + 1)[0], new);
        let shines = |light: Punctual| u32::from(light.intensity.max_element() > 0.0);
        self.counts[old.level as usize] -= shines(old);
        self.counts[new.level as usize] += shines(new);
        self.revision += 1;
    }
}

impl Scene {
    /// Adds a light. It casts no shadow. A pixel pays only for the lights that reach near it, so give each a range.
    pub fn add_light(&mut self, light: &Light) -> Result<LightId> {
        let (lights, packed) = (&mut self.lights, pack(light)?);
        let index = match lights.free.pop() {
            Some(index) => index,
            None if lights.generations.len() == MOST_LIGHTS => {
                return Err(Error::Invalid(format!("a scene holds at most {MOST_LIGHTS} lights")));
            }
            None => {
                lights.generations.push(0);
                lights.table.allocate(1).start
            }
        };
        lights.replace(index, packed);
        Ok(LightId { index, generation: lights.generations[index as usize] })
    }

    /// Moves or changes a light.
    pub fn set_light(&mut self, id: LightId, light: &Light) -> Result<()> {
        self.lights.replace(self.lights.index(id)?, pack(light)?);
        Ok(())
    }

    /// Removes a light.
    pub fn remove_light(&mut self, id: LightId) -> Result<()> {
        let (index, lights) = (self.lights.index(id)?, &mut self.lights);
        lights.replace(index, Punctual::zeroed());
        lights.generations[index as usize] = id.generation.wrapping_add(1);
        lights.free.push(index);
        Ok(())
    }
}

fn pack(light: &Light) -> Result<Punctual> {
    let (intensity, cell) = (light.color * light.intensity, light.position.as_vec3());
    let (cone_scale, cone_offset) = match light.kind {
        LightKind::Spot { inner_angle, outer_angle } => {
            let scale = (inner_angle.cos() - outer_angle.cos()).max(1e-3).recip();
            (scale, -outer_angle.cos() * scale)
        }
        LightKind::Point | LightKind::Directional => (0.0, 1.0),
    };
    let is_finite = intensity.is_finite() && cell.is_finite() && light.direction.is_finite() && cone_offset.is_finite();
    if !(is_finite && intensity.min_element() >= 0.0 && light.range.is_none_or(|range| range > 0.0)) {
        return Err(Error::Invalid(
            "a light's numbers must be finite, its colour not negative, and its range above 0".into(),
        ));
    }
    let direction = light.direction.normalize_or_zero();
    if light.kind == LightKind::Directional {
        return Ok(Punctual { level: LIGHT_LEVELS - 1, intensity, direction, ..Punctual::default() });
    }
    let range = light.range.unwrap_or((intensity.max_element() / FAINTEST).sqrt()).clamp(1e-12, 1e12);
    // However it lies in the grid, the light reaches into no more than the span, with a little to spare for rounding.
    let least_cell = 2.01 * range / (LIGHT_SPAN - 1) as f32;
    let level = ((least_cell.log2().ceil() + LIGHT_UNIT_LEVEL as f32) as u32).min(LIGHT_LEVELS - 1);
    let offset = (light.position - cell.as_dvec3()).as_vec3();
    Ok(Punctual { cell, range, offset, level, intensity, cone_scale, direction, cone_offset })
}
