//! A built mesh: its groups, and the way to their blocks.

use std::{borrow::Cow, fmt, sync::Arc};

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::model::Surface;
use crate::{AttributeSet, Bounds, BuildOptions, Error, Grid, Meshlet, Sphere, Triangles, block, build};

/// Up to [`Group::MAX_MESHLETS`] meshlets that were simplified together. Lengths are in grid units.
///
/// A view *wants* a group when its `error`, seen from the nearest point of its `lod_sphere`, is too large. It draws
/// each meshlet of a wanted group unless it also wants the finer group that the meshlet was made from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Group {
    /// 0 for the finest, and no level is skipped. Its meshlets were made from groups of lower levels.
    pub level: u32,
    /// From 1 to [`Group::MAX_MESHLETS`].
    pub meshlet_count: u32,
    /// The triangles in all its meshlets.
    pub triangle_count: u32,
    /// The error of its simplified form: above zero and above that of every finer group. `f32::MAX` for a root.
    pub error: f32,
    /// Holds the group, its simplified form and the LOD spheres of all finer groups.
    pub lod_sphere: Sphere,
    /// Tight bounds around the group and its simplified form, for culling.
    pub bounds: Bounds,
    /// The least error among the groups that its meshlets were made from; 0 if any meshlet is source geometry.
    pub finer_error: f32,
    /// The mean length of its triangles' longest edges.
    pub edge: f32,
    /// The size of its block in bytes, a multiple of 8.
    pub block_size: u32,
    /// The groups that its meshlets were made from, in ascending order.
    pub finer: Vec<u32>,
    /// The groups that hold its simplified form, in ascending order. Empty for a root.
    #[serde(skip)]
    pub coarser: Vec<u32>,
}

impl Group {
    /// The most meshlets in a group.
    pub const MAX_MESHLETS: usize = 32;

    /// Whether it has no simplified form, so that every view wants it.
    pub fn is_root(&self) -> bool {
        self.error == f32::MAX
    }
}

/// Meshlets at every level of detail. Clones share their data.
#[derive(Clone)]
pub struct Mesh(Arc<Inner>);

struct Inner {
    summary: Summary,
    bounds: Bounds,
    groups: Vec<Group>,
    blocks: Box<dyn Blocks>,
}

/// What a mesh knows that does not follow from its groups.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Summary {
    pub grid: Grid,
    pub attributes: AttributeSet,
    pub material_slots: u32,
    pub source_triangles: u32,
    pub max_vertices: u32,
    pub max_triangles: u32,
}

/// Where a mesh's blocks come from.
pub(crate) trait Blocks: Send + Sync {
    fn read(&self, mesh: &Mesh, group: usize) -> Result<Cow<'_, [u32]>, Error>;

    fn verify(&self) -> Result<(), Error> {
        Ok(())
    }

    fn is_in_memory(&self) -> bool {
        false
    }
}

impl Blocks for Vec<Box<[u32]>> {
    fn read(&self, _: &Mesh, group: usize) -> Result<Cow<'_, [u32]>, Error> {
        Ok(Cow::Borrowed(&self[group]))
    }

    fn is_in_memory(&self) -> bool {
        true
    }
}

struct Gated<F>(Mesh, F);

impl<F: Fn(usize) -> std::io::Result<()> + Send + Sync> Blocks for Gated<F> {
    fn read(&self, _: &Mesh, group: usize) -> Result<Cow<'_, [u32]>, Error> {
        (self.1)(group)?;
        self.0.block(group)
    }
}

impl Mesh {
    /// Builds the meshlets and their hierarchy on rayon's threads. The result does not depend on how many there are.
    ///
    /// Triangles with two corners on the same grid point are skipped. If none are left, the mesh has no groups.
    ///
    /// ```
    /// use cairn_meshlet::{BuildOptions, Mesh, Triangles};
    /// use glam::Vec3;
    ///
    /// let positions = vec![Vec3::ZERO, Vec3::X, Vec3::Y];
    /// let triangle = Triangles { positions, indices: vec![0, 1, 2], ..Default::default() };
    /// let mesh = Mesh::build(&triangle, &BuildOptions::default())?;
    /// assert_eq!(mesh.meshlets(0)?[0].triangles.len(), 1);
    /// # Ok::<(), cairn_meshlet::Error>(())
    /// ```
    pub fn build(source: &Triangles, options: &BuildOptions) -> Result<Self, Error> {
        options.validate()?;
        source.validate()?;
        Ok(build::build(source, options, &|_| {}))
    }

    /// Takes groups whose `finer` lists name earlier groups, and fills in what follows from those lists.
    pub(crate) fn new(summary: Summary, mut groups: Vec<Group>, blocks: Box<dyn Blocks>) -> Self {
        for index in 0..groups.len() {
            let (earlier, rest) = groups.split_at_mut(index);
            rest[0].finer.iter().for_each(|&finer| earlier[finer as usize].coarser.push(index as u32));
        }
        let bounds = Bounds::around(groups.iter().map(|group| group.bounds));
        Self(Arc::new(Inner { summary, bounds, groups, blocks }))
    }

    pub(crate) fn summary(&self) -> Summary {
        self.0.summary
    }

    /// The lattice that positions sit on.
    pub fn grid(&self) -> Grid {
        self.0.summary.grid
    }

    /// The bounds of all levels, in grid units.
    pub fn bounds(&self) -> Bounds {
        self.0.bounds
    }

    /// The attributes that the source had.
    pub fn attributes(&self) -> AttributeSet {
        self.0.summary.attributes
    }

    /// How many triangles the source had, skipped ones included.
    pub fn triangle_count(&self) -> u32 {
        self.0.summary.source_triangles
    }

    /// One more than the greatest material slot.
    pub fn material_slots(&self) -> u32 {
        self.0.summary.material_slots
    }

    /// The most vertices that any of its meshlets has.
    pub fn max_vertices(&self) -> u32 {
        self.0.summary.max_vertices
    }

    /// The most triangles that any of its meshlets has.
    pub fn max_triangles(&self) -> u32 {
        self.0.summary.max_triangles
    }

    /// The groups by level, finest first. Within a level, each aligned run of 2, 4, 8... groups lies close together.
    pub fn groups(&self) -> &[Group] {
        &self.0.groups
    }

    /// A group's meshlets as the shaders read them. Place the words at an address that is a multiple of 8.
    ///
    /// Only a mesh that is not in memory can fail. Panics if there is no such group.
    pub fn block(&self, group: usize) -> Result<Cow<'_, [u32]>, Error> {
        self.0.blocks.read(self, group)
    }

    /// Checks the checksums of all its blocks in the file that it came from, which is much quicker than reading them.
    pub fn verify(&self) -> Result<(), Error> {
        self.0.blocks.verify()
    }

    /// A group's meshlets, decoded as the shaders decode them. Fails and panics as [`Mesh::block`] does.
    pub fn meshlets(&self, group: usize) -> Result<Vec<Meshlet>, Error> {
        let (block, groups) = (self.block(group)?, self.groups());
        let decode = |index| block::decode(&block, index, &groups[group], groups);
        Ok((0..groups[group].meshlet_count as usize).map(decode).collect())
    }

    /// Whether [`Mesh::block`] returns at once and cannot fail.
    pub fn is_in_memory(&self) -> bool {
        self.0.blocks.is_in_memory()
    }

    /// The same mesh, but each read of a group's block first calls `gate`, which may count, delay or refuse it.
    pub fn gated(&self, gate: impl Fn(usize) -> std::io::Result<()> + Send + Sync + 'static) -> Self {
        let Inner { summary, bounds, ref groups, .. } = *self.0;
        Self(Arc::new(Inner { summary, bounds, groups: groups.clone(), blocks: Box::new(Gated(self.clone(), gate)) }))
    }

    /// A number that this mesh shares with its clones and with no other living mesh.
    pub fn identity(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }
}

/// The parts are the groups that hold source geometry, so that measuring a model reads only the outermost ones.
impl Surface for Mesh {
    fn triangle_count(&self) -> u64 {
        self.triangle_count().into()
    }

    fn used_positions(&self) -> Cow<'_, [Vec3]> {
        Cow::Borrowed(&[])
    }

    fn part_boxes(&self) -> Vec<[Vec3; 2]> {
        let corners = |group: &Group| match group.finer_error {
            0.0 => [group.bounds.min(), group.bounds.max()].map(|corner| self.grid().to_object(corner).as_vec3()),
            _ => [Vec3::INFINITY, Vec3::NEG_INFINITY],
        };
        self.groups().iter().map(corners).collect()
    }

    fn part_positions(&self, part: usize) -> Vec<Vec3> {
        // Damage is reported when the group is drawn. Its box is a fair stand-in for measuring.
        let bounds = self.groups()[part].bounds;
        let positions = self.meshlets(part).map_or_else(
            |_| vec![bounds.min(), bounds.max()],
            |all| all.into_iter().filter(|meshlet| meshlet.finer.is_none()).flat_map(|m| m.positions).collect(),
        );
        positions.into_iter().map(|position| self.grid().to_object(position).as_vec3()).collect()
    }
}

impl fmt::Debug for Mesh {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Mesh").field("summary", &self.0.summary).field("groups", &self.groups().len()).finish()
    }
}
