//! Builds the hierarchy: cut into meshlets, then repeatedly group them, simplify each group and cut it again.
//!
//! The vertices that a group shares with others stay put, so the group and its simplified form are interchangeable.
//! Work is divided by the data alone, never by the number of threads, which makes the result reproducible.

mod cluster;
mod coverage;
mod grow;
mod partition;
mod patch;
mod simplify;
mod source;
mod speck;
mod split;
mod walls;
mod whole;

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::iter::Either;
use rayon::prelude::*;

use self::cluster::Cluster;
use self::patch::Patch;
use self::simplify::{Form, Goal};
use self::source::Source;
use self::whole::Whole;
use crate::block::{self, NO_GROUP};
use crate::mesh::Summary;
use crate::{Bounds, BuildOptions, Group, Mesh, Sphere, Triangles};

/// The least error, in grid steps. Above zero, so that a view of full detail wants every group.
const LEAST_ERROR: f32 = 1e-3;
/// Errors grow towards the root by at least this factor, which rounding in the shaders cannot undo.
const ERROR_GROWTH: f32 = 1.002;

/// Hears of the triangles in each finished piece of work.
type Progress<'a> = &'a (dyn Fn(usize) + Sync);

/// The triangles and the options must be valid.
pub(crate) fn build(triangles: &Triangles, options: &BuildOptions, progress: Progress<'_>) -> Mesh {
    let source = Source::new(triangles);
    let mut clusters = source.clusters(options, progress);
    let owners = (0..source.point_count).map(|_| AtomicU32::new(UNUSED)).collect();
    let mut builder = Builder {
        source: &source,
        options,
        progress,
        owners,
        largest: Default::default(),
        groups: Vec::new(),
        blocks: Vec::new(),
    };
    let (mut round, mut stalls, mut whole) = (0, 0, Whole::default());
    while !clusters.is_empty() {
        let groups_before = builder.groups.len();
        // What could not be simplified is tried again with other neighbours, until that stops helping.
        clusters = match clusters.len() {
            ..=Group::MAX_MESHLETS => builder.add_whole_levels(clusters, &mut whole),
            _ => builder.add_level(partition::partition(clusters, round), stalls == 2),
        };
        stalls = if builder.groups.len() == groups_before { stalls + 1 } else { 0 };
        round += 1;
    }
    let summary = Summary {
        grid: source.grid,
        attributes: source.attributes,
        material_slots: triangles.materials.iter().max().map_or(1, |&slot| u32::from(slot) + 1),
        source_triangles: source.triangle_count() as u32,
        max_vertices: builder.largest[0].load(Relaxed),
        max_triangles: builder.largest[1].load(Relaxed),
    };
    Mesh::new(summary, builder.groups, Box::new(builder.blocks))
}

/// The error from the source of a form that lies `error` from one with `inherited`, and has `left` of its triangles.
fn total_error(error: f32, inherited: f32, left: f32) -> f32 {
    // New deviations lie elsewhere than the old ones, and partly smooth them, so the two add up only in part.
    (error * error + inherited * inherited * left.max(0.5)).sqrt().max(inherited * ERROR_GROWTH).max(LEAST_ERROR)
}

fn triangle_count(clusters: &[Cluster]) -> usize {
    clusters.iter().map(|cluster| cluster.triangles.len()).sum()
}

const UNUSED: u32 = u32::MAX;
const SHARED: u32 = u32::MAX - 1;

struct Builder<'a> {
    source: &'a Source<'a>,
    options: &'a BuildOptions,
    progress: Progress<'a>,
    /// For each point, the one group of this level that uses it, or `UNUSED`, or `SHARED`.
    owners: Vec<AtomicU32>,
    /// The most vertices and the most triangles in any meshlet.
    largest: [AtomicU32; 2],
    groups: Vec<Group>,
    blocks: Vec<Box<[u32]>>,
}

/// A group, its block and its simplified form.
struct Finished(Group, Box<[u32]>, Vec<Cluster>);

impl Builder<'_> {
    /// Adds the groups that can be simplified, or all of them as roots if `last`. Returns the next level's meshlets.
    fn add_level(&mut self, candidates: Vec<Vec<Cluster>>, last: bool) -> Vec<Cluster> {
        self.mark_owners(&candidates);
        let simplify = |members: &Vec<Cluster>| if last { None } else { self.simplify(members) };
        let forms: Vec<Option<Form>> = candidates.par_iter().map(simplify).collect();
        // A group that is much harder than most would keep its easy triangles until its great error no longer shows.
        // It waits instead for the others to catch up.
        let mut errors: Vec<f32> = forms.iter().flatten().map(|form| form.error).collect();
        errors.sort_unstable_by(f32::total_cmp);
        let ceiling = errors.get(errors.len().saturating_sub(1) / 2).map_or(0.0, |median| 2.0 * median.max(1.0));
        let conclude = |(members, form): (Vec<Cluster>, Option<Form>)| match form {
            Some(Form { patch, error }) if error <= ceiling => {
                Either::Left(self.finish(&members, error, cluster::cut(&patch, self.options)))
            }
            None if last => Either::Left(self.finish(&members, f32::MAX, Vec::new())),
            _ => Either::Right(members),
        };
        let (mut finished, waiting): (Vec<_>, Vec<_>) = candidates.into_par_iter().zip(forms).partition_map(conclude);
        let mut next: Vec<Cluster> = waiting.into_iter().flatten().collect();
        split::order(&mut finished, &|Finished(group, ..)| group.bounds.center);
        next.extend(finished.into_iter().flat_map(|finished| self.keep(finished)));
        next
    }

    /// Returns the group's simplified form.
    fn keep(&mut self, Finished(group, block, mut coarser): Finished) -> Vec<Cluster> {
        coarser.iter_mut().for_each(|cluster| cluster.finer = self.groups.len() as u32);
        self.groups.push(group);
        self.blocks.push(block);
        coarser
    }

    fn mark_owners(&self, candidates: &[Vec<Cluster>]) {
        let owners_of = |members: &[Cluster], visit: &dyn Fn(&AtomicU32)| {
            members.iter().flat_map(|cluster| &cluster.vertices).for_each(|v| visit(&self.owners[v.point as usize]));
        };
        // Whichever group writes last, all others that use the point then find a stranger there.
        let numbered = || candidates.par_iter().enumerate().map(|(index, members)| (index as u32, members));
        numbered().for_each(|(index, members)| owners_of(members, &|owner| owner.store(index, Relaxed)));
        numbered().for_each(|(index, members)| {
            owners_of(members, &|owner| {
                if owner.load(Relaxed) != index {
                    owner.store(SHARED, Relaxed);
                }
            });
        });
    }

    fn finer_groups<'a>(&'a self, members: &'a [Cluster]) -> impl Iterator<Item = Option<&'a Group>> {
        members.iter().map(|cluster| self.groups.get(cluster.finer as usize))
    }

    /// The error that some meshlets already have.
    fn inherited(&self, members: &[Cluster]) -> f32 {
        self.finer_groups(members).flatten().map(|group| group.error).fold(0.0, f32::max)
    }

    /// A group's simplified form, with its error from the source, unless too little of it can go.
    fn simplify(&self, members: &[Cluster]) -> Option<Form> {
        let patch = Patch::join(members, self.source.faceted);
        let locked: Vec<bool> = patch.ids.iter().map(|&id| self.owners[id as usize].load(Relaxed) == SHARED).collect();
        let goal = Goal { least: 1, inherited: self.inherited(members), steps: 1, most_shrink: 8, source: self.source };
        let mut form = simplify::simplify(&patch, &locked, &goal).pop()?;
        coverage::restore(&patch, &mut form, &locked, &goal, None);
        Some(Form { error: total_error(form.error, goal.inherited, 0.5), ..form })
    }

    fn finish(&self, members: &[Cluster], error: f32, coarser: Vec<Cluster>) -> Finished {
        let mut finer: Vec<u32> = members.iter().map(|cluster| cluster.finer).filter(|&id| id != NO_GROUP).collect();
        finer.sort_unstable();
        finer.dedup();
        let own = members.iter().chain(&coarser).map(|cluster| cluster.sphere);
        let spheres: Vec<Sphere> = finer.iter().map(|&id| self.groups[id as usize].lod_sphere).chain(own).collect();
        let quantized: Vec<_> = members.iter().map(|cluster| cluster.quantize(self.source.attributes)).collect();
        for cluster in members {
            self.largest[0].fetch_max(cluster.vertices.len() as u32, Relaxed);
            self.largest[1].fetch_max(cluster.triangles.len() as u32, Relaxed);
        }
        let block = block::pack(&quantized).into_boxed_slice();
        let triangle_count = triangle_count(members) as u32;
        let errors = self.finer_groups(members).map(|group| group.map_or(0.0, |group| group.error));
        let group = Group {
            level: self.groups.last().map_or(0, |group| group.level + 1),
            meshlet_count: members.len() as u32,
            triangle_count,
            error,
            lod_sphere: Sphere::around(&spheres),
            bounds: Bounds::of(members.iter().chain(&coarser).flat_map(Cluster::positions)),
            finer_error: errors.fold(f32::MAX, f32::min),
            edge: members.iter().map(Cluster::sum_of_longest_edges).sum::<f32>() / triangle_count as f32,
            block_size: size_of_val(&*block) as u32,
            finer,
            coarser: Vec::new(),
        };
        (self.progress)(triangle_count as usize);
        Finished(group, block, coarser)
    }
}
