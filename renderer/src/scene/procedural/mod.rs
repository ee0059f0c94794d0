//! Procedural geometry: where each generator runs, and with what parameters.

mod particles;
mod strands;
mod tiling;
mod upload;

use std::collections::BTreeMap;
use std::ops::Range;

use bytemuck::Pod;
use cairn_shaders::Generator;
use cairn_shaders::layout::procedural::{SPAN_TILES, Source};
use cairn_shaders::layout::scene::NONE;
use glam::{DAffine3, DVec3, UVec4, Vec3};

pub use particles::{Emitter, ParticleShape};
pub use strands::{Grass, Hair};
pub(crate) use upload::{Generators, Job, Procedural};

use super::{InstanceId, Scene, instances};
use crate::{Error, Result};
use tiling::Tiling;

/// The built-in generators come first, in this order.
pub(crate) const GRASS: usize = 0;
pub(crate) const HAIR: usize = 1;
pub(crate) const PARTICLES: usize = 2;

/// The task workgroups that every device can launch at once, less the rest of a row.
const MOST_SPANS: u64 = (1 << 22) - 1024;

/// Some grass, hair, particles or strips of your own in a [`Scene`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ProceduralId {
    generator: usize,
    serial: u32,
}

/// Where a generator runs.
#[derive(Clone, Copy, Debug)]
pub enum Site<'a> {
    /// On the triangles of some instances.
    Surface(Surface<'a>),
    /// About some positions.
    Points(Points<'a>),
}

/// The triangles of some instances, cut into tiles. Lengths are in world units.
#[derive(Clone, Copy, Debug)]
pub struct Surface<'a> {
    /// The strips follow them as they move, and go when they go.
    pub instances: &'a [InstanceId],
    /// Only the triangles of this material slot.
    pub material_slot: Option<u16>,
    /// The most strips in a square unit, which sets the size of the tiles.
    pub density: f32,
    /// How far a strip may reach from its root. Nothing is drawn where this is less than a pixel.
    pub reach: f32,
}

/// A box about each of some positions, which holds all the strips made there.
#[derive(Clone, Copy, Debug)]
pub struct Points<'a> {
    /// In the world.
    pub positions: &'a [DVec3],
    /// The box's lowest corner, from a position.
    pub min: Vec3,
    /// Its highest.
    pub max: Vec3,
    /// No triangle is longer than this.
    pub strip_size: f32,
    /// How many tiles each position has. They share the box, and each has up to 8,192 strips.
    pub tiles: u32,
}

/// What one call added.
#[derive(Default)]
struct Growth {
    /// Each with the instance that it follows.
    sources: Vec<(Option<InstanceId>, Source)>,
    parameters: Range<u32>,
    /// Of all its sources.
    spans: u64,
    /// The spans, patches and facets of each mesh.
    tilings: Vec<[Range<u32>; 3]>,
}

fn require(condition: bool, fault: &str) -> Result<()> {
    if condition { Ok(()) } else { Err(Error::Invalid(fault.into())) }
}

impl Scene {
    /// Runs a generator of your own at a site. Its shaders find `parameters` at `tile.parameters`.
    ///
    /// # Safety
    ///
    /// The generator's shaders must be valid, must read no more than `parameters` holds, and may call `find_root` and
    /// `tile_area` only if the site is a surface.
    pub unsafe fn add_procedural(
        &mut self,
        generator: &Generator,
        parameters: &impl Pod,
        site: &Site<'_>,
    ) -> Result<ProceduralId> {
        let generator = self.procedural.index_of(generator);
        self.grow(generator, bytemuck::bytes_of(parameters), site)
    }

    /// Removes what one call added.
    pub fn remove_procedural(&mut self, id: ProceduralId) -> Result<()> {
        let growth = self.procedural.growths.remove(&id).ok_or(Error::NotInScene("procedural geometry"))?;
        self.procedural.jobs[id.generator].spans -= growth.spans;
        self.procedural.jobs[id.generator].is_stale = true;
        self.procedural.free(growth);
        Ok(())
    }

    /// Sets the clock that wind and particles follow, in seconds. It starts at 0, and may jump or run backwards.
    pub fn set_time(&mut self, seconds: f64) {
        self.procedural.time = if seconds.is_finite() { seconds } else { 0.0 };
    }

    fn grow(&mut self, generator: usize, parameters: &[u8], site: &Site<'_>) -> Result<ProceduralId> {
        let mut growth = Growth::default();
        let placed = match site {
            Site::Surface(surface) => self.cover(surface, &mut growth),
            Site::Points(points) => scatter(points, &mut growth),
        };
        let procedural = &mut self.procedural;
        growth.spans =
            growth.sources.iter().map(|(_, source)| u64::from(source.tile_count.div_ceil(SPAN_TILES).max(1))).sum();
        let fits = procedural.jobs[generator].spans + growth.spans <= MOST_SPANS;
        if let Err(error) = placed.and(require(fits, "a generator has at most 134 million tiles, in 4 million places"))
        {
            procedural.free(growth);
            return Err(error);
        }

        growth.parameters = procedural.parameters.allocate(parameters.len().div_ceil(size_of::<UVec4>()) as u32);
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(procedural.parameters.edit(growth.parameters.clone()));
        bytes[..parameters.len()].copy_from_slice(parameters);
        procedural.serial += 1;
        let id = ProceduralId { generator, serial: procedural.serial };
        for ((_, source), index) in growth.sources.iter_mut().zip(0u32..) {
            source.parameters = growth.parameters.start;
            source.seed = id.serial.wrapping_mul(0x85eb_ca6b).wrapping_add(index).wrapping_mul(0x9e37_79b9);
        }
        procedural.jobs[generator].spans += growth.spans;
        procedural.jobs[generator].is_stale = true;
        procedural.growths.insert(id, growth);
        Ok(id)
    }

    /// Tiles each mesh once, for the largest of its instances.
    fn cover(&mut self, surface: &Surface<'_>, growth: &mut Growth) -> Result<()> {
        let is_positive = |value: f32| value.is_normal() && value > 0.0;
        require(
            is_positive(surface.density) && is_positive(surface.reach),
            "a surface needs a density and a reach above 0",
        )?;
        let mut by_mesh = BTreeMap::<u32, Vec<InstanceId>>::new();
        for &instance in surface.instances {
            by_mesh
                .entry(self.instances.mesh(instance).ok_or(Error::NotInScene("instance"))?)
                .or_default()
                .push(instance);
        }
        for (mesh, instances) in by_mesh {
            let entry = &self.meshes[mesh as usize];
            let shown = instances.iter().filter_map(|&instance| self.instances.stretch(instance));
            let stretch = shown.reduce(Vec3::max).unwrap_or(Vec3::splat(entry.grid.step as f32));
            let tiling = Tiling::new(entry.mesh.as_ref().ok_or(Error::NotInScene("mesh"))?, surface, stretch)?;

            let Procedural { patches, facets, .. } = &mut self.procedural;
            let ranges =
                [patches.insert(&tiling.spans), patches.insert(&tiling.patches), facets.insert(&tiling.facets)];
            let source = Source {
                bounds: tiling.bounds,
                reach: surface.reach,
                size: surface.reach,
                strip_size: surface.reach,
                first_span: ranges[0].start,
                first_patch: ranges[1].start,
                first_facet: ranges[2].start,
                tile_count: tiling.patches.len() as u32,
                ..Source::default()
            };
            growth.sources.extend(instances.into_iter().map(|instance| (Some(instance), source)));
            growth.tilings.push(ranges);
        }
        Ok(())
    }
}

fn scatter(points: &Points<'_>, growth: &mut Growth) -> Result<()> {
    let is_finite =
        points.min.is_finite() && points.max.is_finite() && points.positions.iter().all(|point| point.is_finite());
    require(points.strip_size >= 0.0, "the size of a strip cannot be negative")?;
    require(is_finite, "procedural geometry needs finite positions and bounds")?;
    let bounds = tiling::bounds([points.min, points.max].into_iter());
    growth.sources.extend(points.positions.iter().map(|&position| {
        let pose = instances::pose(&DAffine3::from_translation(position), NONE);
        (
            None,
            Source {
                pose,
                bounds,
                size: 2.0 * bounds.radius,
                strip_size: points.strip_size,
                tile_count: points.tiles,
                ..Source::default()
            },
        )
    }));
    Ok(())
}
