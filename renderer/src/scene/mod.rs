//! Meshes, materials and instances. Anything can be added, changed or removed between any two draws.

mod batching;
mod environment;
mod extent;
mod geometry;
mod instances;
mod keyed;
mod lights;
mod materials;
mod mips;
mod models;
mod moves;
mod moving;
pub(crate) mod procedural;
mod table;
mod textures;
mod upload;
mod wires;

use std::ops::Range;

use cairn_meshlet::{Bounds, Grid, Mesh};
use cairn_shaders::layout::scene::{Arrival, NONE};
use glam::DAffine3;

pub use environment::{Environment, Panorama, Sky, Weather};
pub(crate) use extent::Extent;
pub use geometry::Residency;
pub(crate) use instances::Changes;
pub use instances::InstanceId;
pub use lights::LightId;
pub(crate) use lights::Lights;
pub use materials::MaterialId;
pub use models::ModelIds;
pub use textures::TextureId;
pub(crate) use upload::Tables;
pub(crate) use wires::WireDraw;

use crate::passes::sky::SkyCache;
use crate::{Error, Result};
use table::Table;

/// A mesh with its materials, in a [`Scene`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MeshId {
    index: u32,
    generation: u32,
}

/// One placement of a mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Instance {
    /// What to draw.
    pub mesh: MeshId,
    /// From the mesh's space to the world. It may mirror, shear and scale. One that is not finite draws nothing.
    pub transform: DAffine3,
    /// sRGB, with linear alpha. It multiplies the base colour of tinted materials.
    pub tint: [u8; 4],
    /// A hint that it will move, which keeps it from loosening the bounds of those that stay.
    pub dynamic: bool,
}

impl Instance {
    /// An untinted instance that is not expected to move.
    pub fn new(mesh: MeshId, transform: DAffine3) -> Self {
        Self { mesh, transform, tint: [255; 4], dynamic: false }
    }
}

struct MeshEntry {
    /// `None` once removed.
    mesh: Option<Mesh>,
    generation: u32,
    grid: Grid,
    bounds: Bounds,
    /// Its index in the GPU's table.
    record: u32,
    palette: Range<u32>,
    instances: u32,
    /// What each instance adds to the scene.
    totals: Totals,
}

/// Sums over instances, at all levels of detail unless stated.
#[derive(Clone, Copy, Default)]
pub(crate) struct Totals {
    /// At full detail.
    pub triangles: u64,
    pub meshlets: u64,
}

/// What there is to draw. A scene needs no device until it is first drawn, and then stays with that one.
pub struct Scene {
    meshes: Vec<MeshEntry>,
    free_meshes: Vec<u32>,
    geometry: geometry::Geometry,
    palettes: Table<u32>,
    materials: materials::Materials,
    wires: wires::Wires,
    instances: instances::Instances,
    totals: Totals,
    /// The most vertices and the most triangles in any meshlet so far.
    meshlet_limits: [u32; 2],
    procedural: procedural::Procedural,
    sent: upload::Sent,
    extent: Extent,
    pub(crate) environment: Environment,
    pub(crate) sky: Option<SkyCache>,
    pub(crate) lights: Lights,
}

impl Default for Scene {
    fn default() -> Self {
        Self::new()
    }
}

impl Scene {
    /// An empty scene.
    pub fn new() -> Self {
        Self {
            meshes: Vec::new(),
            free_meshes: Vec::new(),
            geometry: geometry::Geometry::new(),
            palettes: Table::new("palettes"),
            materials: materials::Materials::new(),
            wires: wires::Wires::new(),
            instances: Default::default(),
            totals: Totals::default(),
            meshlet_limits: [0; 2],
            procedural: procedural::Procedural::new(),
            sent: Default::default(),
            extent: Extent::EMPTY,
            environment: Environment::default(),
            sky: None,
            lights: Lights::new(),
        }
    }

    /// Adds a mesh, with a material for each of its slots. Adding it again with other materials shares its geometry.
    pub fn add_mesh(&mut self, mesh: &Mesh, materials: &[MaterialId]) -> Result<MeshId> {
        if materials.len() < mesh.material_slots() as usize && mesh.triangle_count() > 0 {
            let (slots, given) = (mesh.material_slots(), materials.len());
            return Err(Error::Invalid(format!(
                "the mesh has {slots} material slots, but {given} materials were given"
            )));
        }
        let palette = materials.iter().map(|&id| self.materials.index(id)).collect::<Result<Vec<_>>>()?;
        palette.iter().for_each(|&index| self.materials.count_user(index, 1));
        let mut entry = MeshEntry {
            mesh: Some(mesh.clone()),
            generation: 0,
            grid: mesh.grid(),
            bounds: mesh.bounds(),
            record: self.geometry.add(mesh),
            palette: self.palettes.insert(&palette),
            instances: 0,
            totals: Totals {
                triangles: mesh.triangle_count().into(),
                meshlets: mesh.groups().iter().map(|group| u64::from(group.meshlet_count)).sum(),
            },
        };
        self.meshlet_limits =
            [self.meshlet_limits[0].max(mesh.max_vertices()), self.meshlet_limits[1].max(mesh.max_triangles())];
        let Some(index) = self.free_meshes.pop() else {
            self.meshes.push(entry);
            return Ok(MeshId { index: self.meshes.len() as u32 - 1, generation: 0 });
        };
        let generation = self.meshes[index as usize].generation;
        entry.generation = generation;
        self.meshes[index as usize] = entry;
        Ok(MeshId { index, generation })
    }

    /// Removes a mesh that has no instances left.
    pub fn remove_mesh(&mut self, id: MeshId) -> Result<()> {
        let entry = mesh_entry(&mut self.meshes, id)?;
        let mesh = entry.mesh.take_if(|_| entry.instances == 0).ok_or(Error::InUse("mesh"))?;
        entry.generation = entry.generation.wrapping_add(1);
        entry.palette.clone().for_each(|slot| self.materials.count_user(*self.palettes.get(slot), -1));
        self.palettes.free(entry.palette.clone());
        self.wires.remove(id.index);
        self.geometry.remove(&mesh);
        self.free_meshes.push(id.index);
        Ok(())
    }

    /// Places a mesh. Instances that are added between two frames are grouped by position, so add many at once.
    pub fn add_instance(&mut self, instance: &Instance) -> Result<InstanceId> {
        let entry = mesh_entry(&mut self.meshes, instance.mesh)?;
        entry.instances += 1;
        self.totals.triangles += entry.totals.triangles;
        self.totals.meshlets += entry.totals.meshlets;
        let transform = world_from_grid(&instance.transform, entry.grid);
        self.extent.include(&transform, &entry.bounds);
        let arrival = Arrival {
            pose: instances::pose(&transform, NONE),
            mesh: entry.record,
            palette: entry.palette.start,
            tint: u32::from_le_bytes(instance.tint),
            owner: NONE,
        };
        self.wires.note_instance_of(instance.mesh.index);
        Ok(self.instances.add(arrival, instance.mesh.index, instance.dynamic))
    }

    /// Removes an instance.
    pub fn remove_instance(&mut self, id: InstanceId) -> Result<()> {
        let mesh = self.instances.mesh(id).ok_or(Error::NotInScene("instance"))?;
        let entry = &mut self.meshes[mesh as usize];
        entry.instances -= 1;
        self.totals.triangles -= entry.totals.triangles;
        self.totals.meshlets -= entry.totals.meshlets;
        self.instances.remove(id);
        self.wires.note_instance_of(mesh);
        self.procedural.has_lost_instances = true;
        if self.instances.len() == 0 {
            self.extent = Extent::EMPTY;
        }
        Ok(())
    }

    /// What an instance's slot and a material's index meant at an epoch of the instances, if the instance is still there.
    pub(crate) fn identify(&self, slot: u32, material: u32, epoch: u32) -> Option<(InstanceId, MeshId, MaterialId)> {
        let instance = self.instances.in_slot(slot, epoch)?;
        let index = self.instances.mesh(instance)?;
        Some((
            instance,
            MeshId { index, generation: self.meshes[index as usize].generation },
            self.materials.at(material)?,
        ))
    }

    /// How many instances there are.
    pub fn instance_count(&self) -> usize {
        self.instances.len()
    }

    /// How many triangles they have together, at full detail.
    pub fn triangle_count(&self) -> u64 {
        self.totals.triangles
    }
}

fn mesh_entry(meshes: &mut [MeshEntry], id: MeshId) -> Result<&mut MeshEntry> {
    let entry = meshes.get_mut(id.index as usize);
    entry.filter(|entry| entry.generation == id.generation && entry.mesh.is_some()).ok_or(Error::NotInScene("mesh"))
}

#[inline]
fn world_from_grid(world_from_object: &DAffine3, grid: Grid) -> DAffine3 {
    DAffine3 {
        matrix3: world_from_object.matrix3 * grid.step,
        translation: world_from_object.transform_point3(grid.anchor),
    }
}
