//! Which passes must run.

use petgraph::graph::{DiGraph, NodeIndex};

use super::{Fault, cells::Cells};
use crate::declare::{NONE, Shape, Verb};

/// A node for each pass, with an edge to each pass whose output it needs.
pub(super) type Dag = DiGraph<(), ()>;

/// Builds the DAG, and returns for each pass whether it runs.
pub(super) fn cull(shape: &Shape, cells: &Cells, dag: &mut Dag) -> Result<Vec<bool>, Fault> {
    dag.clear();
    let mut writers = vec![NONE; cells.count];
    let mut live = Vec::with_capacity(shape.passes.len());
    for (index, pass) in shape.passes.iter().enumerate() {
        let node = dag.add_node(());
        let mut is_root = pass.keep;
        for touch in cells.of_pass(index) {
            let access = &shape.accesses[touch.access as usize];
            let import = shape.resources[access.resource as usize].import();
            let writer = &mut writers[touch.cell as usize];
            if access.verb != Verb::Overwrite {
                if *writer != NONE {
                    dag.add_edge(node, NodeIndex::new(*writer as usize), ());
                } else if !import.is_some_and(|import| import.readable) {
                    return Err(Fault::ReadBeforeWrite { access: touch.access });
                }
            }
            if access.verb != Verb::Read {
                *writer = index as u32;
                is_root |= import.is_some();
            }
        }
        live.push(is_root);
    }
    // Edges point only to earlier passes, so one sweep reaches all that the roots need.
    for node in dag.node_indices().rev() {
        if live[node.index()] {
            dag.neighbors(node).for_each(|needed| live[needed.index()] = true);
        }
    }
    Ok(live)
}
