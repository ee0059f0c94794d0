//! Gathers meshlets into groups that share as many vertices as possible.

use glam::Vec3;
use rayon::prelude::*;

use super::cluster::{Cluster, adapter};
use super::patch::Numbering;
use super::split;
use crate::Group;

/// The most meshlets that one thread partitions together.
const RUN: usize = 2048;

pub(super) fn partition(mut clusters: Vec<Cluster>, round: usize) -> Vec<Vec<Cluster>> {
    // No group crosses a split, so splits must move from level to level, or their vertices would never be freed.
    let percent = [44, 56, 38, 62, 50][round % 5];
    let runs = split::runs(&mut clusters, RUN, percent, &|cluster| cluster.sphere.center);
    let groups: Vec<Vec<Vec<Cluster>>> = runs.into_par_iter().map(partition_run).collect();
    groups.into_iter().flatten().collect()
}

fn partition_run(clusters: &mut [Cluster]) -> Vec<Vec<Cluster>> {
    let counts: Vec<u32> = clusters.iter().map(|cluster| cluster.vertices.len() as u32).collect();
    let total = counts.iter().sum::<u32>() as usize;
    let mut numbering = Numbering::new(total);
    let (mut points, mut positions) = (Vec::with_capacity(total), Vec::<Vec3>::with_capacity(total));
    for vertex in clusters.iter().flat_map(|cluster| &cluster.vertices) {
        let point = numbering.number(vertex.point);
        if point as usize == positions.len() {
            positions.push(vertex.position);
        }
        points.push(point);
    }
    let mut parts = vec![0; clusters.len()];
    // meshoptimizer exceeds its target by up to a third.
    let target = Group::MAX_MESHLETS * 3 / 4;
    let count = meshopt::partition_clusters_with_positions(&mut parts, &points, &counts, &adapter(&positions), target);
    let mut groups: Vec<Vec<Cluster>> = (0..count).map(|_| Vec::new()).collect();
    for (cluster, part) in clusters.iter_mut().zip(parts) {
        groups[part as usize].push(std::mem::take(cluster));
    }
    groups
}
