//! Runs the `cairn` command as a user does.

mod bake;
mod draw;
mod fixtures;
mod info;
