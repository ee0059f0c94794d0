//! The tables of procedural geometry, and how they reach the GPU.

use std::collections::BTreeMap;
use std::ops::Range;

use cairn_framegraph::{BufferHandle, Frame};
use cairn_shaders::Generator;
use cairn_shaders::layout::procedural::{Facet, GeneratorPush, Patch, Source};
use cairn_shaders::layout::scene::NONE;
use glam::{UVec4, Vec2};

use super::{Growth, ProceduralId};
use crate::Result;
use crate::scene::instances::Instances;
use crate::scene::table::Table;

/// Shaders get the time as a multiple of this many seconds, and the rest.
const EPOCH: f64 = 256.0;

static BUILT_IN: [Generator; 3] = {
    use cairn_shaders::*;
    const fn stages([task, mesh, comp, scan, vert]: [&'static Shader; 5], blended: bool) -> Generator {
        Generator { task, mesh, comp, scan, vert, blended }
    }
    [
        stages([&GRASS_TASK, &GRASS_MESH, &GRASS_COMP, &GRASS_SCAN_COMP, &GRASS_VERT], false),
        stages([&HAIR_TASK, &HAIR_MESH, &HAIR_COMP, &HAIR_SCAN_COMP, &HAIR_VERT], false),
        stages([&PARTICLES_TASK, &PARTICLES_MESH, &PARTICLES_COMP, &PARTICLES_SCAN_COMP, &PARTICLES_VERT], true),
    ]
};

/// One generator and all its sources, which take one draw.
#[derive(Clone)]
pub(crate) struct Job {
    pub generator: Generator,
    /// In the table of sources.
    pub sources: Range<u32>,
    /// At least as many as its sources have.
    pub spans: u64,
    pub(super) is_stale: bool,
}

impl Job {
    fn new(generator: Generator) -> Self {
        Self { generator, sources: 0..0, spans: 0, is_stale: false }
    }

    /// The name of its shaders, without folder or extension.
    pub(crate) fn name(&self) -> &'static str {
        let file = self.generator.mesh.name.rsplit('/').next().unwrap_or_default();
        file.split('.').next().unwrap_or_default()
    }
}

pub(crate) struct Procedural {
    pub(super) jobs: Vec<Job>,
    pub(super) growths: BTreeMap<ProceduralId, Growth>,
    pub(super) serial: u32,
    pub(super) time: f64,
    /// The time of the last frame and of this one.
    drawn_times: Option<[f64; 2]>,
    /// Whether any instance was removed since the last frame.
    pub has_lost_instances: bool,
    sources: Table<Source>,
    pub(super) parameters: Table<UVec4>,
    pub(super) patches: Table<Patch>,
    pub(super) facets: Table<Facet>,
}

/// A scene's procedural geometry as the passes of one frame see it.
pub(crate) struct Generators {
    pub jobs: Vec<Job>,
    /// What `push` leads to.
    pub buffers: [BufferHandle; 4],
    /// The address of the table of sources.
    pub sources: u64,
    /// Of the tables together, with their room to grow.
    pub bytes: u64,
    /// What is the same for every generator and view.
    pub push: GeneratorPush,
}

impl Procedural {
    pub(crate) fn new() -> Self {
        Self {
            jobs: BUILT_IN.map(Job::new).into(),
            growths: BTreeMap::new(),
            serial: 0,
            time: 0.0,
            drawn_times: None,
            has_lost_instances: false,
            sources: Table::new("sources"),
            parameters: Table::new("generator parameters"),
            patches: Table::new("patches"),
            facets: Table::new("facets"),
        }
    }

    pub(super) fn index_of(&mut self, generator: &Generator) -> usize {
        self.jobs.iter().position(|job| std::ptr::eq(job.generator.mesh, generator.mesh)).unwrap_or_else(|| {
            self.jobs.push(Job::new(*generator));
            self.jobs.len() - 1
        })
    }

    pub(super) fn free(&mut self, growth: Growth) {
        self.parameters.free(growth.parameters);
        for [spans, patches, facets] in growth.tilings {
            self.patches.free(spans);
            self.patches.free(patches);
            self.facets.free(facets);
        }
    }

    pub(crate) fn forget_uploads(&mut self) {
        self.sources.forget_uploads();
        self.parameters.forget_uploads();
        self.patches.forget_uploads();
        self.facets.forget_uploads();
    }

    /// Starts a frame, once `instances` have their slots.
    pub(crate) fn advance(&mut self, instances: &Instances) {
        self.drawn_times = Some([self.drawn_times.map_or(self.time, |[_, last]| last), self.time]);
        if std::mem::take(&mut self.has_lost_instances) {
            for (id, growth) in &mut self.growths {
                let before = growth.sources.len();
                growth
                    .sources
                    .retain(|(instance, _)| instance.is_none_or(|instance| instances.slot(instance).is_some()));
                self.jobs[id.generator].is_stale |= growth.sources.len() < before;
            }
        }
        for (generator, job) in self.jobs.iter_mut().enumerate().filter(|(_, job)| job.is_stale) {
            let growths = self
                .growths
                .range(ProceduralId { generator, serial: 0 }..ProceduralId { generator: generator + 1, serial: 0 });
            let sources = growths.flat_map(|(_, growth)| &growth.sources).map(|&(instance, mut source)| {
                source.pose.slot = instance.and_then(|instance| instances.slot(instance)).unwrap_or(NONE);
                source
            });
            self.sources.free(job.sources.clone());
            job.sources = self.sources.insert(&sources.collect::<Vec<_>>());
            job.is_stale = false;
        }
    }

    /// Sends what changed, if there is anything to draw.
    pub(crate) fn upload(&mut self, frame: &mut Frame<'_>) -> Result<Option<Generators>> {
        if self.jobs.iter().all(|job| job.sources.is_empty()) {
            return Ok(None);
        }
        let (sources, parameters) = (self.sources.upload(frame)?, self.parameters.upload(frame)?);
        let (patches, facets) = (self.patches.upload(frame)?, self.facets.upload(frame)?);
        let [before, now] = self.drawn_times.unwrap_or_default();
        let epoch = (now / EPOCH).floor() * EPOCH;
        let (time, previous_time) = (Vec2::new(epoch as f32, (now - epoch) as f32), (before - epoch) as f32);
        let push = GeneratorPush {
            parameters: parameters.1.into(),
            patches: patches.1.into(),
            facets: facets.1.into(),
            time,
            previous_time,
            ..GeneratorPush::default()
        };
        let bytes = self.sources.bytes() + self.parameters.bytes() + self.patches.bytes() + self.facets.bytes();
        let buffers = [sources.0, parameters.0, patches.0, facets.0];
        Ok(Some(Generators { jobs: self.jobs.clone(), buffers, sources: sources.1, bytes, push }))
    }
}
