//! Runs the `cairn` command as a user does.

mod bake;
#[cfg(target_os = "linux")]
mod disk;
mod draw;
mod fixtures;
mod info;
