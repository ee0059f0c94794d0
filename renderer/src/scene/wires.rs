//! The points and lines of meshes. However many there are, each kind is one draw over runs of vertices.

use std::ops::Range;

use cairn_framegraph::{BufferHandle, Frame};
use cairn_meshlet::model::Point;
use cairn_shaders::layout::forward::{WireRun, WireVertex};
use rustc_hash::FxHashMap;

use super::instances::Instances;
use super::table::Table;
use super::{MeshId, Scene, mesh_entry};
use crate::{Error, Result};

/// Opaque points and lines, then translucent points and lines.
const KINDS: usize = 4;
/// The most vertices of points and lines in one mesh.
const MOST_VERTICES: usize = 1 << 28;

/// All the points, or all the lines, that one pass draws.
#[derive(Clone, Copy, Default)]
pub(crate) struct WireDraw {
    /// The address of the vertices.
    pub vertices: u64,
    /// The address of the first run.
    pub runs: u64,
    pub run_count: u32,
    pub vertex_count: u32,
}

pub(super) struct Wires {
    vertices: Table<WireVertex>,
    runs: Table<WireRun>,
    /// The vertices of each kind, by the index of the mesh.
    meshes: FxHashMap<u32, [Range<u32>; KINDS]>,
    /// The runs of each kind, and how many vertices they come to.
    draws: [(Range<u32>, u32); KINDS],
    /// Set when the runs may name the wrong instances.
    is_changed: bool,
}

impl Wires {
    pub(super) fn new() -> Self {
        let (vertices, runs) = (Table::new("wire vertices"), Table::new("wire runs"));
        Self { vertices, runs, meshes: FxHashMap::default(), draws: Default::default(), is_changed: false }
    }

    pub(super) fn remove(&mut self, mesh: u32) {
        self.note_instance_of(mesh);
        self.meshes.remove(&mesh).into_iter().flatten().for_each(|vertices| self.vertices.free(vertices));
    }

    /// Takes note that a mesh gained or lost an instance.
    pub(super) fn note_instance_of(&mut self, mesh: u32) {
        self.is_changed |= self.meshes.contains_key(&mesh);
    }

    /// Has the next upload send everything.
    pub(super) fn forget_uploads(&mut self) {
        self.vertices.forget_uploads();
        self.runs.forget_uploads();
    }

    /// Sends what changed, adds its buffers to `handles`, and returns the opaque and the translucent draws.
    pub(super) fn upload(
        &mut self,
        frame: &mut Frame<'_>,
        instances: &Instances,
        handles: &mut Vec<BufferHandle>,
    ) -> Result<[[WireDraw; 2]; 2]> {
        if self.meshes.is_empty() {
            return Ok(Default::default());
        }
        if self.is_changed {
            self.list_runs(instances)?;
            self.is_changed = false;
        }
        let ((vertex_table, vertices), (run_table, runs)) = (self.vertices.upload(frame)?, self.runs.upload(frame)?);
        handles.extend([vertex_table, run_table]);
        let draw = |(range, vertex_count): &(Range<u32>, u32)| WireDraw {
            vertices,
            runs: runs + u64::from(range.start) * size_of::<WireRun>() as u64,
            run_count: range.len() as u32,
            vertex_count: *vertex_count,
        };
        Ok([[0, 1], [2, 3]].map(|kinds| kinds.map(|kind| draw(&self.draws[kind]))))
    }

    fn list_runs(&mut self, instances: &Instances) -> Result<()> {
        let mut lists: [(Vec<WireRun>, u32); KINDS] = Default::default();
        for (instance, mesh) in instances.placed() {
            let kinds = self.meshes.get(&mesh).into_iter().flatten().zip(&mut lists);
            for (vertices, (runs, total)) in kinds.filter(|(vertices, _)| !vertices.is_empty()) {
                runs.push(WireRun { start: *total, first_vertex: vertices.start, instance });
                let sum = total.checked_add(vertices.len() as u32).filter(|&sum| sum <= i32::MAX as u32);
                *total =
                    sum.ok_or_else(|| Error::Invalid("the scene places over 2^31 points or ends of lines".into()))?;
            }
        }
        for (draw, (runs, total)) in self.draws.iter_mut().zip(lists) {
            self.runs.free(draw.0.clone());
            *draw = (self.runs.insert(&runs), total);
        }
        Ok(())
    }
}

impl Scene {
    /// Gives a mesh unlit points and lines, one pixel wide, in place of any that it had. Its instances all show them.
    /// A mesh built from no triangles can carry them alone.
    pub fn set_points_and_lines(&mut self, mesh: MeshId, points: &[Point], lines: &[[Point; 2]]) -> Result<()> {
        let grid = mesh_entry(&mut self.meshes, mesh)?.grid;
        if points.len() + 2 * lines.len() > MOST_VERTICES {
            return Err(Error::Invalid(format!("a mesh has at most {MOST_VERTICES} points and ends of lines")));
        } else if !points.iter().chain(lines.as_flattened()).all(|point| point.position.is_finite()) {
            return Err(Error::Invalid("a point or the end of a line is not finite".into()));
        }
        self.wires.remove(mesh.index);
        if points.is_empty() && lines.is_empty() {
            return Ok(());
        }
        let kinds =
            [(points, 1, true), (lines.as_flattened(), 2, true), (points, 1, false), (lines.as_flattened(), 2, false)];
        let ranges = kinds.map(|(vertices, ends, opaque)| {
            let chosen =
                vertices.chunks(ends).filter(|ends| ends.iter().all(|end| end.color[3] == 255) == opaque).flatten();
            let range = self.wires.vertices.allocate(chosen.clone().count() as u32);
            for (vertex, point) in self.wires.vertices.edit(range.clone()).iter_mut().zip(chosen) {
                let position = ((point.position.as_dvec3() - grid.anchor) / grid.step).as_vec3();
                *vertex = WireVertex { position, color: u32::from_le_bytes(point.color) };
            }
            range
        });
        self.wires.meshes.insert(mesh.index, ranges);
        self.wires.is_changed = true;
        Ok(())
    }
}
