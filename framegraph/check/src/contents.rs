//! What each read should see if the passes ran one at a time, in the order declared.

use rustc_hash::FxHashMap;

use crate::trace::{Pass, Place, Trace, places};

/// The pass that wrote some contents.
pub(crate) type Version = (u64, usize);

/// For each pass and each place whose contents it needs, their writer. Absent where a long-lived resource has none.
pub(crate) type Expected = FxHashMap<(Version, Place), Version>;

pub(crate) fn expected(trace: &Trace) -> Result<Expected, String> {
    let mut passes: Vec<&Pass> = trace.passes().collect();
    passes.sort_by_key(|pass| pass.order);
    let (mut writers, mut expected) = (FxHashMap::default(), Expected::default());
    for pass in passes {
        for used in &pass.uses {
            for place in places(used.object, used.range) {
                let key = (used.transient.map(|resource| (pass.order.0, resource)), place);
                match writers.get(&key) {
                    Some(&writer) if used.needs_contents => _ = expected.insert((pass.order, place), writer),
                    None if used.needs_contents && used.transient.is_some() => {
                        return Err(format!("`{}` reads `{}`, which no pass that ran wrote", pass.name, used.name));
                    }
                    _ => {}
                }
                if used.writes {
                    writers.insert(key, pass.order);
                }
            }
        }
    }
    Ok(expected)
}
