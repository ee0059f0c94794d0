//! Tests of the generator, and of the `city` program as people run it.

mod generator;
mod profiling;
mod program;
mod surfaces;
#[cfg(target_os = "linux")]
mod window;

use std::{path::Path, process::Command};

/// The program on one block unless told otherwise, under the validation layer, with no display, working in `folder`.
fn city(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_city"));
    command.current_dir(folder).arg("--validate").args(arguments.split_whitespace());
    if !arguments.contains("--blocks") {
        command.args(["--blocks", "1"]);
    }
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
    command
}

fn read_json(path: &Path) -> serde_json::Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}
