//! What a model holds.

use std::io::{self, Write};

use anyhow::{Context, Result};
use cairn_meshlet::{
    Group, Mesh,
    model::{Bounds, Model, Surface},
};
use indicatif::{HumanBytes, HumanCount};
use serde::Serialize;

use crate::open::{Input, Opened};

/// `triangles`, `lines` and `points` count every instance.
#[derive(Serialize)]
struct Info {
    triangles: u64,
    unique_triangles: u64,
    lines: u64,
    points: u64,
    instances: u64,
    animated_instances: u64,
    meshes: u64,
    materials: u64,
    textures: u64,
    texture_bytes: u64,
    lights: u64,
    cameras: Vec<String>,
    bbox: Option<Bounds>,
    #[serde(flatten)]
    hierarchy: Option<Hierarchy>,
}

/// What only a baked model has, counting each mesh once.
#[derive(Serialize)]
struct Hierarchy {
    meshlets: u64,
    groups: u64,
    levels: u64,
    /// What is left of `unique_triangles` at the greatest distance.
    coarsest_triangles: u64,
    geometry_bytes: u64,
}

pub(crate) fn print(input: &Input, json: bool) -> Result<()> {
    let info = match input.open()? {
        Opened::Source(model) => Info::new(&model, None),
        Opened::Baked(model) => {
            input.verify(&model)?;
            Info::new(&model, Some(Hierarchy::new(&model)))
        }
    };
    let text = if json { serde_json::to_string_pretty(&info)? } else { info.table() };
    writeln!(io::stdout(), "{text}").context("cannot write to standard output")
}

impl Info {
    fn new<M: Surface>(model: &Model<M>, hierarchy: Option<Hierarchy>) -> Self {
        let mut is_used = vec![false; model.materials.len()];
        model.meshes.iter().flat_map(|mesh| &mesh.materials).for_each(|&material| is_used[material as usize] = true);
        Self {
            triangles: model.placed_triangles(),
            unique_triangles: model.meshes.iter().flat_map(|mesh| &mesh.surface).map(M::triangle_count).sum(),
            lines: model.placed(|mesh| mesh.lines.len() as u64),
            points: model.placed(|mesh| mesh.points.len() as u64),
            instances: model.instances.len() as u64,
            animated_instances: model.animation.attachments.len() as u64,
            meshes: model.meshes.len() as u64,
            materials: is_used.into_iter().map(u64::from).sum(),
            textures: model.textures.len() as u64,
            texture_bytes: model.textures.iter().map(|texture| texture.pixels.len() as u64).sum(),
            lights: model.lights.len() as u64,
            cameras: model.cameras.iter().map(|camera| camera.name.clone()).collect(),
            bbox: model.bounds(),
            hierarchy,
        }
    }

    fn table(&self) -> String {
        let count = |count| HumanCount(count).to_string();
        let mut rows = vec![
            ("triangles", format!("{} placed, {} unique", count(self.triangles), count(self.unique_triangles))),
            ("lines", count(self.lines)),
            ("points", count(self.points)),
            ("instances", format!("{} ({} animated)", count(self.instances), count(self.animated_instances))),
            ("meshes", count(self.meshes)),
            ("materials", count(self.materials)),
            ("textures", format!("{} ({})", count(self.textures), HumanBytes(self.texture_bytes))),
            ("lights", count(self.lights)),
        ];
        rows.extend(self.cameras.iter().map(|name| ("camera", format!("{name:?}"))));
        if let Some(Bounds { min, max }) = self.bbox {
            // As many decimals as show the box to a millionth of its size.
            let decimals = (6.0 - min.distance(max).log10()).clamp(0.0, 20.0) as usize;
            rows.push(("bounds", format!("{min:.decimals$} to {max:.decimals$}")));
        }
        if let Some(Hierarchy { meshlets, groups, levels, coarsest_triangles, geometry_bytes }) = self.hierarchy {
            rows.push((
                "meshlets",
                format!("{} in {} groups ({})", count(meshlets), count(groups), HumanBytes(geometry_bytes)),
            ));
            rows.push(("levels", format!("{levels}, down to {} unique triangles", count(coarsest_triangles))));
        }
        rows.iter().map(|(name, value)| format!("{name:11}{value}")).collect::<Vec<_>>().join("\n")
    }
}

impl Hierarchy {
    fn new(model: &Model<Mesh>) -> Self {
        let groups = || model.meshes.iter().flat_map(|mesh| &mesh.surface).flat_map(Mesh::groups);
        let sum = |part: fn(&Group) -> u32| groups().map(|group| u64::from(part(group))).sum();
        Self {
            meshlets: sum(|group| group.meshlet_count),
            groups: sum(|_| 1),
            levels: groups().map(|group| u64::from(group.level) + 1).max().unwrap_or(0),
            coarsest_triangles: sum(|group| if group.is_root() { group.triangle_count } else { 0 }),
            geometry_bytes: sum(|group| group.block_size),
        }
    }
}
