//! What Cairn's programs share: their flags, a camera, and three ways to show a model.
//!
//! [`view`] opens a window, [`render`] writes a picture and [`bench()`] prints timings.

mod bench;
mod camera;
mod content;
mod cost;
mod files;
mod flags;
mod overlay;
mod picture;
mod profiling;
mod stage;
mod still;
mod window;

use std::process::ExitCode;

pub use bench::bench;
pub use cairn_profiling::tracy::zone;
pub use camera::{CameraPath, Steering};
pub use content::{Content, Dresser, Opener, build, progress};
pub use flags::Flags;
pub use still::render;
pub use window::{has_display, view};

/// Ends a program: an error becomes one line on standard error, and status 1.
pub fn exit(result: anyhow::Result<()>) -> ExitCode {
    profiling::let_tracy_catch_up();
    let Err(error) = result else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}
