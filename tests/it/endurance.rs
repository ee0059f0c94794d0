//! Short runs of the `endurance` program, which fails on any validation message and on memory that is not given back.

use std::process::Command;

fn endure(arguments: &[&str], prepare: impl FnOnce(&mut Command)) {
    let mut program = Command::new(env!("CARGO_BIN_EXE_endurance"));
    prepare(program.args(arguments));
    let output = program.output().unwrap();
    assert!(output.status.success(), "{}\n{}", output.status, String::from_utf8_lossy(&output.stderr));
}

#[test]
fn a_scene_that_keeps_changing_is_synchronized_and_keeps_to_the_lowest_limits() {
    let folder = tempfile::tempdir().unwrap();
    endure(&["50"], |program| cairn_saboteur::layer::weaken(program, folder.path()));
}

#[test]
fn its_shaders_pass_gpu_assisted_validation() {
    endure(&["20", "--validate-shaders"], |_| {});
}
