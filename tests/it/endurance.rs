//! A short run of what the `endurance` program does at length.

use cairn_renderer::Features;
use cairn_tests::{Rig, endurance::endure};

#[test]
fn a_scene_that_keeps_changing_is_valid_and_gives_all_its_memory_back() {
    let mut rig = Rig::new(Features::ALL, true);
    let usages = endure(&mut rig, 1, 48, [40, 30].into());
    rig.gpu.graph.trim().unwrap();
    assert_eq!((usages[0].device > 0, rig.gpu.graph.device().allocated_bytes()), (true, 0));
    rig.close();
}
