//! Builds and stores whole models.

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use crate::model::{Model, ModelMesh, Surface};
use crate::{BuildOptions, Error, Mesh, Triangles, Writer, build};

/// Meshes are in work together until they have this many triangles, which bounds the memory that they need.
const BATCH: u64 = 4 << 20;

impl Model<Triangles> {
    /// Builds every mesh on rayon's threads, which report the share of the work that is done, from 0 to 1.
    pub fn build(self, options: &BuildOptions, progress: impl Fn(f32) + Sync) -> Result<Model<Mesh>, Error> {
        self.build_batches(options, progress, Ok)
    }

    /// Like [`Model::build`] followed by [`Model::save`], but each mesh is freed as soon as it is written.
    pub fn bake(
        self,
        path: impl AsRef<Path>,
        options: &BuildOptions,
        progress: impl Fn(f32) + Sync,
    ) -> Result<(), Error> {
        let mut writer = Writer::create(path)?;
        let model = self.build_batches(options, progress, |meshes| writer.add_all(meshes))?;
        writer.finish(model)
    }

    fn build_batches<N>(
        self,
        options: &BuildOptions,
        progress: impl Fn(f32) + Sync,
        mut keep: impl FnMut(Vec<ModelMesh<Mesh>>) -> Result<Vec<ModelMesh<N>>, Error>,
    ) -> Result<Model<N>, Error> {
        options.validate()?;
        let (total, done) = (self.meshes.iter().map(triangle_count).sum::<u64>(), AtomicU64::new(0));
        // Each triangle is cut once, and then simplified about twice over all levels.
        let advance = |triangles: usize| {
            let done = done.fetch_add(triangles as u64, Relaxed) + triangles as u64;
            progress((done as f32 / (3 * total).max(1) as f32).min(0.99));
        };
        let build = |(index, mesh): (usize, ModelMesh<Triangles>)| {
            let name = mesh.name.clone();
            mesh.try_map_surface(|source| {
                source.validate().map_err(|cause| Error::InMesh { index, name, cause: Box::new(cause) })?;
                Ok(build::build(&source, options, &advance))
            })
        };
        let model = self.try_map_meshes(|meshes| {
            let mut kept = Vec::with_capacity(meshes.len());
            for batch in batches(meshes) {
                // Gathered in order first, so that the same mesh is blamed every time.
                let built: Vec<Result<_, Error>> = batch.into_par_iter().with_max_len(1).map(build).collect();
                kept.extend(keep(built.into_iter().collect::<Result<_, _>>()?)?);
            }
            Ok::<_, Error>(kept)
        })?;
        progress(1.0);
        Ok(model)
    }
}

impl Model<Mesh> {
    /// Writes a `.cairn` file, which [`Model::open`] reads. The path holds the old file or the whole new one throughout.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let mut writer = Writer::create(path)?;
        let model = self.clone().try_map_meshes(|meshes| {
            let mut stored = Vec::with_capacity(meshes.len());
            for batch in batches(meshes) {
                stored.extend(writer.add_all(batch.into_iter().map(|(_, mesh)| mesh).collect())?);
            }
            Ok::<_, Error>(stored)
        })?;
        writer.finish(model)
    }
}

fn triangle_count<M: Surface>(mesh: &ModelMesh<M>) -> u64 {
    mesh.surface.as_ref().map_or(0, M::triangle_count)
}

/// Runs of meshes with their indices.
fn batches<M: Surface>(meshes: Vec<ModelMesh<M>>) -> impl Iterator<Item = Vec<(usize, ModelMesh<M>)>> {
    let mut meshes = meshes.into_iter().enumerate();
    std::iter::from_fn(move || {
        let (mut batch, mut triangles) = (Vec::new(), 0);
        while triangles < BATCH
            && let Some((index, mesh)) = meshes.next()
        {
            triangles += triangle_count(&mesh);
            batch.push((index, mesh));
        }
        (!batch.is_empty()).then_some(batch)
    })
}
