//! What the end-to-end tests are built from: scenes, oracles that share no code with the renderer, and a harness that
//! draws under the validation layer.

pub mod depth;
pub mod endurance;
pub mod reference;
pub mod scenes;
pub mod shapes;
pub mod swatch;

mod everything;
mod harness;
mod photo;
mod stage;

pub use harness::{Drawn, Mode, Rig, allowed, draw_unseen, read_depth, rig, view};
pub use photo::{Photo, Pixel};
pub use stage::{Jury, Stage};
