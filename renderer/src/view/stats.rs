//! What a view drew, as the GPU counted it.

use std::fmt;
use std::sync::Arc;

use cairn_profiling::{FrameTimes, tracy};
use cairn_shaders::layout::geometry::{Bin, Counters, Judge, Verdict};
use serde::{Serialize, Serializer};

use super::Path;
use crate::Residency;

/// The statistics of one frame of one view. Each meshlet, group and instance counts once.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Stats {
    /// The frame graph's number for the frame.
    pub frame: u64,
    /// `Mesh` or `Indirect`.
    pub path: Path,
    /// Whether the renderer may use mesh shaders on this device.
    pub mesh_shaders_available: bool,
    /// The typical edge, in pixels, up to which the compute rasterizer drew. 0 when it was off, and
    /// `f32::MAX` when it drew everything, so that `path` had nothing to do.
    pub compute_raster_edge: f32,
    /// Dispatches and draws that the geometry passes recorded.
    pub dispatch_count: u32,
    /// Bytes of meshlets resident on the GPU.
    pub geometry_bytes: u64,
    /// How the scene is being streamed.
    pub residency: Residency,

    /// In the scene.
    pub total_instances: u64,
    /// Those that passed every test.
    pub visible_instances: u64,
    /// Outside the frustum.
    pub instances_culled_by_frustum: u64,
    /// Too small to cover the centre of a pixel.
    pub instances_culled_by_size: u64,
    /// Hidden.
    pub instances_culled_by_occlusion: u64,

    /// Groups of the chosen detail in visible instances: the sum of the next three.
    pub total_groups: u64,
    /// Those whose meshlets were tested.
    pub visible_groups: u64,
    /// Outside the frustum.
    pub groups_culled_by_frustum: u64,
    /// Hidden.
    pub groups_culled_by_occlusion: u64,

    /// Meshlets of the chosen detail in visible groups: the sum of the next four.
    pub total_meshlets: u64,
    /// Those drawn.
    pub visible_meshlets: u64,
    /// Outside the frustum.
    pub culled_by_frustum: u64,
    /// Facing away.
    pub culled_by_backface: u64,
    /// Hidden.
    pub culled_by_occlusion: u64,
    /// Further meshlets in visible groups, which finer ones replaced.
    pub culled_by_lod: u64,
    /// The part of the meshlet counts that task shaders gave.
    pub task_stage: MeshletCounts,

    /// In the scene, at full detail.
    pub total_triangles: u64,
    /// In the meshlets drawn, before single triangles are tested.
    pub drawn_triangles: u64,
    /// Those that a compute pass tested and listed for the hardware.
    pub listed_triangles: u64,

    /// Blades of grass in the tiles that passed every test.
    pub grass_blades: u64,
    /// Likewise strands of hair.
    pub hair_strands: u64,
    /// Particles of the emitters that passed every test.
    pub particles: u64,
    /// The strips of other generators.
    pub other_strips: u64,
    /// In all those together.
    pub strip_triangles: u64,
    /// Those that the fallback left out, past 33 million of one generator.
    pub dropped_strip_triangles: u64,
    /// Bytes on the GPU that say where generators run.
    pub generator_bytes: u64,

    /// The geometric error allowed, in pixels: more than was asked for if `overflowed`.
    pub lod_error: f32,
    /// Whether the view wanted more meshlets than its lists held, and drew less detail.
    pub overflowed: bool,
    /// Meshlets drawn whole because the list of triangles was full.
    pub spilled_meshlets: u64,
    /// Fragments of blended surfaces and particles in front of the opaque ones.
    pub translucent_fragments: u64,
    /// Those of them that their pool had no room for. If there are any, the layers were drawn in blocks of
    /// pixels, and the pool grows for the frames that follow.
    pub overflowed_fragments: u64,

    /// GPU time from the view's first cull to its finished visibility and depth.
    pub geometry_ms: f64,
    /// GPU time of the whole frame.
    pub frame_ms: f64,
    /// CPU time to declare, record and submit the whole frame.
    pub cpu_ms: f64,
    /// The whole frame, pass by pass, in as much detail as the [profiler](crate::Renderer::profiler) was set to. It is
    /// `None`, and the times above are 0, if the view went undrawn for longer than the profiler remembers.
    #[serde(serialize_with = "shared")]
    pub times: Option<Arc<FrameTimes>>,
}

fn shared<S: Serializer>(times: &Option<Arc<FrameTimes>>, serializer: S) -> Result<S::Ok, S::Error> {
    times.as_deref().serialize(serializer)
}

/// What one stage made of the meshlets that it tested.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct MeshletCounts {
    /// Drawn.
    pub visible: u64,
    /// Replaced by finer ones.
    pub culled_by_lod: u64,
    /// Outside the frustum.
    pub culled_by_frustum: u64,
    /// Facing away.
    pub culled_by_backface: u64,
    /// Hidden.
    pub culled_by_occlusion: u64,
}

impl Stats {
    /// Adds a point to each of Tracy's plots of culling and streaming, if it is connected. Call it once a frame.
    pub fn plot(&self) {
        let counts = [
            (c"visible instances", self.visible_instances),
            (c"visible groups", self.visible_groups),
            (c"visible meshlets", self.visible_meshlets),
            (c"meshlets culled by frustum", self.culled_by_frustum),
            (c"meshlets culled by backface", self.culled_by_backface),
            (c"meshlets culled by occlusion", self.culled_by_occlusion),
            (c"drawn triangles", self.drawn_triangles),
            (c"streaming requests", self.residency.requests),
        ];
        counts.into_iter().for_each(|(name, count)| tracy::plot(name, count as f64));
        tracy::plot(c"geometry ms", self.geometry_ms);
        tracy::plot_bytes(c"resident geometry", self.residency.resident);
        tracy::plot_bytes(c"geometry budget", self.residency.budget);
        tracy::plot_bytes(c"streamed each second", self.residency.bytes_per_second);
    }

    /// Fills in what the GPU counted.
    pub(super) fn count(&mut self, counters: &Counters) {
        let counts = |judges: &[Judge]| {
            let sum = |verdict: Verdict| -> u64 {
                let rows = counters
                    .tallies
                    .iter()
                    .flat_map(|tally| judges.iter().map(|&judge| &tally.verdicts[judge as usize]));
                rows.map(|row| u64::from(row[verdict as usize])).sum()
            };
            MeshletCounts {
                visible: sum(Verdict::Visible),
                culled_by_lod: sum(Verdict::Detail),
                culled_by_frustum: sum(Verdict::Frustum),
                culled_by_backface: sum(Verdict::Backface),
                culled_by_occlusion: sum(Verdict::Occluded),
            }
        };
        let instances = counts(&[Judge::Instance]);
        self.visible_instances = instances.visible;
        self.instances_culled_by_frustum = instances.culled_by_frustum;
        self.instances_culled_by_size = instances.culled_by_lod;
        self.instances_culled_by_occlusion = instances.culled_by_occlusion;

        let groups = counts(&[Judge::Group]);
        self.total_groups = groups.of_chosen_detail();
        self.visible_groups = groups.visible;
        self.groups_culled_by_frustum = groups.culled_by_frustum;
        self.groups_culled_by_occlusion = groups.culled_by_occlusion;

        let meshlets = counts(&[Judge::Compute, Judge::Task]);
        self.total_meshlets = meshlets.of_chosen_detail();
        self.visible_meshlets = meshlets.visible;
        self.culled_by_frustum = meshlets.culled_by_frustum;
        self.culled_by_backface = meshlets.culled_by_backface;
        self.culled_by_occlusion = meshlets.culled_by_occlusion;
        self.culled_by_lod = meshlets.culled_by_lod;
        self.task_stage = counts(&[Judge::Task]);

        let draws = |bin: Bin| counters.phases.iter().map(move |phase| phase.draws[bin as usize]);
        self.drawn_triangles = counters.tallies.iter().map(|tally| u64::from(tally.triangles)).sum();
        self.listed_triangles = draws(Bin::Triangles).map(|draw| u64::from(draw.vertex_count / 3)).sum();
        self.spilled_meshlets = draws(Bin::Spilled).map(|draw| u64::from(draw.instance_count)).sum();

        let coarsening = counters.phases[0].coarsening.max(counters.phases[1].coarsening);
        self.overflowed = coarsening > 0;
        if self.overflowed {
            let floor = cairn_shaders::layout::geometry::COARSENING_FLOOR;
            self.lod_error = self.lod_error.max(floor) * (0.5 * coarsening as f32).exp2();
        }
    }
}

impl MeshletCounts {
    fn of_chosen_detail(&self) -> u64 {
        self.visible + self.culled_by_frustum + self.culled_by_backface + self.culled_by_occlusion
    }
}

/// One line, for a title bar or a log.
impl fmt::Display for Stats {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "{} | {} of {} triangles | {} of {} meshlets (culled: {} frustum, {} backface, {} occlusion)",
            match self.path {
                _ if self.compute_raster_edge == f32::MAX => "compute rasterizer alone",
                Path::Mesh => "mesh shaders",
                _ => "indirect draws",
            },
            Short(self.drawn_triangles),
            Short(self.total_triangles),
            Short(self.visible_meshlets),
            Short(self.total_meshlets),
            Short(self.culled_by_frustum),
            Short(self.culled_by_backface),
            Short(self.culled_by_occlusion),
        )?;
        if self.overflowed {
            write!(formatter, " | lists full: error raised to {:.2} px", self.lod_error)?;
        }
        if self.overflowed_fragments > 0 {
            write!(formatter, " | {} translucent fragments overflowed", Short(self.overflowed_fragments))?;
        }
        if let Some(error) = self.residency.limited_to_error {
            write!(formatter, " | geometry budget full: error up to {error:.2} px")?;
        }
        Ok(())
    }
}

/// A count such as `1.2M`.
struct Short(u64);

impl fmt::Display for Short {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.checked_ilog(1000).unwrap_or(0).min(4) {
            0 => self.0.fmt(formatter),
            power => {
                let prefix = ['k', 'M', 'G', 'T'][power as usize - 1];
                write!(formatter, "{:.1}{prefix}", self.0 as f64 / 1000f64.powi(power as i32))
            }
        }
    }
}
