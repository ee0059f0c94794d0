//! A report in Graphviz's language.

use std::{collections::BTreeSet, fmt};

use super::{Placement, Report, Resource};

pub(super) struct Dot<'a>(pub(super) &'a Report);

/// Text as it must stand between the quotes of a Graphviz label.
fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace(char::is_control, " ")
}

impl fmt::Display for Dot<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Report { passes, resources, batches, .. } = self.0;
        let mut hazards = vec![BTreeSet::new(); passes.len()];
        for reason in batches.iter().flat_map(|batch| &batch.steps).flat_map(|step| &step.reasons) {
            if let Some(pass) = reason.pass {
                hazards[pass].insert((reason.cause, reason.resource));
            }
        }
        let version = |f: &mut fmt::Formatter<'_>, resource: usize, version: u32| {
            let Resource { name, description, imported, placement, .. } = &resources[resource];
            write!(f, "  r{resource}_{version} [label=\"{}\\n{description}", escape(name))?;
            if let Some(Placement { heap, offset, size, first_level, last_level, .. }) = placement {
                write!(f, "\\nlevels {first_level} to {last_level}\\nheap {heap}: {offset} + {size}")?;
            }
            writeln!(f, "\"{}];", if *imported { ", peripheries=2" } else { "" })
        };

        writeln!(f, "digraph frame {{\n  node [fontname=\"sans-serif\", fontsize=10];")?;
        let mut versions = vec![None; resources.len()];
        for (index, pass) in passes.iter().enumerate() {
            let path: Vec<_> = pass.scopes.iter().chain([&pass.name]).map(|name| escape(name)).collect();
            let (level, style) = pass.level.map_or(("culled".into(), "dashed"), |n| (format!("level {n}"), "filled"));
            write!(f, "  p{index} [label=\"{}\\n{level}\\n", path.join(" / "))?;
            for &(cause, resource) in &hazards[index] {
                write!(f, "{cause:?}: {}\\l", escape(&resources[resource].name))?;
            }
            let color = ["lightblue", "orange", "palegreen"][pass.queue as usize];
            writeln!(f, "\", shape=box, style={style}, fillcolor={color}];")?;
            for &resource in &pass.reads {
                if versions[resource].is_none() {
                    version(f, resource, 0)?;
                }
                writeln!(f, "  r{resource}_{} -> p{index};", versions[resource].get_or_insert(0))?;
            }
            for &resource in &pass.writes {
                let next = versions[resource].unwrap_or(0) + 1;
                versions[resource] = Some(next);
                version(f, resource, next)?;
                writeln!(f, "  p{index} -> r{resource}_{next};")?;
            }
        }
        writeln!(f, "}}")
    }
}
