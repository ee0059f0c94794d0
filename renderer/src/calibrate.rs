//! Finds the size of triangle up to which a device rasterizes faster in compute than in hardware.

use cairn_framegraph::Graph;
use cairn_meshlet::model::{Material, Projection};
use cairn_meshlet::{Mesh, Triangles};
use glam::{DAffine3, DVec3, UVec2, Vec3};

use crate::passes::geometry::{self, Target};
use crate::{Camera, Culling, Instance, Renderer, Result, Scene, View};

/// The side of the test picture, in pixels.
const SIDE: u32 = 768;
/// How many times the triangles cover it, if that takes no more than `MOST_SHEETS`.
const LAYERS: u32 = 6;
const MOST_SHEETS: u32 = 256;
/// Squares along one side of a sheet.
const SQUARES: u32 = 32;
/// The sides of a square to try, in pixels. Compute that wins at the last draws everything.
const TRIALS: [u32; 6] = [2, 4, 8, 16, 32, 256];

impl Renderer {
    /// Times both rasterizers on triangles of several sizes, and sets what [`ComputeRaster::Auto`] means on this
    /// device. It submits a few dozen small frames and waits for them. Call it once, before drawing.
    ///
    /// [`ComputeRaster::Auto`]: crate::ComputeRaster::Auto
    pub fn calibrate(&mut self, graph: &mut Graph) -> Result<()> {
        if !self.features.atomics_64 {
            return Ok(());
        }
        if self.is_cpu() {
            // A software driver has no hardware to beat, and would spend seconds compiling the trials.
            self.crossover = 0.0;
            return Ok(());
        }
        let before = self.crossover;
        let found = self.find_crossover(graph);
        self.crossover = found.as_ref().ok().copied().flatten().unwrap_or(before);
        found.map(drop)
    }

    /// `None` if the device gives no times.
    fn find_crossover(&mut self, graph: &mut Graph) -> Result<Option<f32>> {
        let sheet = sheet()?;
        let mut crossover = 0.0;
        for square in TRIALS {
            // A square's longest edge is its diagonal.
            let candidate = if square == TRIALS[TRIALS.len() - 1] { f32::MAX } else { 2.0 * square as f32 };
            let mut scene = trial_scene(&sheet, square)?;
            // Both pay for the compute rasterizer's buffer, so that only the cost of the triangles differs.
            let hardware = self.time(graph, &mut scene, f32::MIN_POSITIVE)?;
            let Some((hardware, compute)) = hardware.zip(self.time(graph, &mut scene, candidate)?) else {
                return Ok(None);
            };
            if compute >= hardware {
                break;
            }
            crossover = candidate;
        }
        Ok(Some(crossover))
    }

    /// The least time that a few frames took, in milliseconds.
    fn time(&mut self, graph: &mut Graph, scene: &mut Scene, crossover: f32) -> Result<Option<f64>> {
        self.crossover = crossover;
        let projection = Projection::Orthographic { height: SIDE as f32, near: -1.0, far: 1.0 };
        let mut view = View::new(Camera { projection, ..Camera::default() }, UVec2::splat(SIDE));
        view.settings.lod_error = 0.0;
        view.settings.culling = Culling { occlusion: false, ..Culling::ALL };
        view.settings.picture = crate::Picture::PLAIN;
        let mut least = None;
        for _ in 0..3 {
            let mut frame = graph.begin_frame()?;
            let tables = scene.upload(self, &mut frame)?;
            geometry::add(self, &mut frame, &tables, &mut view, Target::Visibility)?;
            frame.submit()?;
            let time = view.wait_for_stats()?.geometry_ms;
            least = least.into_iter().chain((time > 0.0).then_some(time)).reduce(f64::min);
        }
        Ok(least)
    }
}

/// Squares of side 1, facing +Z, around the origin.
fn sheet() -> Result<Mesh> {
    let row = SQUARES + 1;
    let position =
        |index| Vec3::new((index % row) as f32, (index / row) as f32, 0.0) - Vec3::new(0.5, 0.5, 0.0) * SQUARES as f32;
    let corners = (0..SQUARES * row).filter(|index| index % row < SQUARES);
    let indices = corners.flat_map(|at| [at, at + 1, at + row + 1, at, at + row + 1, at + row]).collect();
    let triangles = Triangles { positions: (0..row * row).map(position).collect(), indices, ..Triangles::default() };
    Ok(Mesh::build(&triangles, &Default::default())?)
}

fn trial_scene(sheet: &Mesh, square: u32) -> Result<Scene> {
    let mut scene = Scene::new();
    let material = scene.add_material(&Material::default())?;
    let mesh = scene.add_mesh(sheet, &[material])?;
    let side = (square * SQUARES).min(SIDE);
    for index in 0..(LAYERS * SIDE * SIDE / (side * side)).min(MOST_SHEETS) {
        // Multiples of irrational numbers scatter the sheets evenly, in no order of depth.
        let scatter = (DVec3::new(0.8192, 0.6710, 0.5497) * f64::from(index)).fract() - 0.5;
        let room = f64::from(SIDE - side);
        let transform = DAffine3::from_translation(scatter * DVec3::new(room, room, 1.0))
            * DAffine3::from_rotation_z(0.1)
            * DAffine3::from_scale(DVec3::splat(square.into()));
        scene.add_instance(&Instance::new(mesh, transform))?;
    }
    Ok(scene)
}
