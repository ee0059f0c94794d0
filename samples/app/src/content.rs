//! What a program hands over to be shown.

use std::{path::Path, sync::Arc};

use anyhow::Result;
use cairn_meshlet::{
    BuildOptions, Mesh, Triangles,
    model::{Bounds, Model},
};
use cairn_renderer::{ModelIds, Scene};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::{CameraPath, Steering};

/// A scene, and how to look around it.
#[non_exhaustive]
pub struct Content {
    /// For the title bar.
    pub name: String,
    /// The scene.
    pub model: Model<Mesh>,
    /// The flight that a window and a benchmark start on. Without one, the camera starts still and a tour is an orbit.
    pub tour: Option<CameraPath>,
    /// The part that cameras frame and take their speed from. By default, everything.
    pub focus: Option<Bounds>,
    /// What the mouse does at first.
    pub steering: Steering,
    /// The time of day, for a landscape in metres whose ground is at a height of 0. Anything else stands in a studio.
    pub hour: Option<f32>,
    /// Adds what a model cannot hold.
    pub dress: Option<Dresser>,
    /// Makes the scene to be shown, for which this one is only a small stand-in. The driver compiles the shaders that
    /// the stand-in needs meanwhile, which takes a software device longer than the rest of its start.
    pub successor: Option<Box<dyn FnOnce() -> Result<Content> + Send>>,
}

impl Content {
    /// A model to be framed whole and orbited.
    pub fn new(name: impl Into<String>, model: Model<Mesh>) -> Self {
        Self {
            name: name.into(),
            model,
            tour: None,
            focus: None,
            steering: Steering::default(),
            hour: None,
            dress: None,
            successor: None,
        }
    }
}

/// Adds to a scene that has just been given its model. The last argument says whether to go easy on a software device.
pub type Dresser = Box<dyn FnOnce(&mut Scene, &ModelIds, bool) -> Result<()> + Send>;

/// Opens a file that was dropped on the window. It is called on a thread of its own.
pub type Opener = Arc<dyn Fn(&Path) -> Result<Content> + Send + Sync>;

/// Builds a model's meshlets on every core, with a progress bar if standard error is a terminal.
pub fn build(model: Model<Triangles>) -> Result<Model<Mesh>> {
    let _zone = crate::zone("build meshlets");
    Ok(model.build(&BuildOptions::default(), progress("building meshlets"))?)
}

/// A progress bar that takes the share done, from 0 to 1, and vanishes when it is dropped.
pub fn progress(task: &'static str) -> impl Fn(f32) + Sync {
    const STEPS: f32 = 1000.0;
    let style = ProgressStyle::with_template("{msg} {bar:40} {percent}%").expect("the template is valid");
    let bar = ProgressBar::new(STEPS as u64).with_style(style).with_message(task).with_finish(ProgressFinish::AndClear);
    move |share| bar.set_position((share * STEPS) as u64)
}
