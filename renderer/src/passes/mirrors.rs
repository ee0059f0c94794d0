//! Screen-space reflections.

use cairn_framegraph::{Frame, ImageHandle};
use cairn_shaders::MIRRORS_COMP;

use super::lighting::Inputs;
use crate::{Renderer, Result};

/// Returns `color` with what its smooth surfaces mirror, or as it is if the view has that off.
pub(crate) fn add<'a>(
    renderer: &'a Renderer,
    frame: &mut Frame<'a>,
    inputs: &Inputs<'_>,
    color: ImageHandle,
) -> Result<ImageHandle> {
    if !inputs.view.picture().reflections {
        return Ok(color);
    }
    let desc = frame.image_desc(&color)?;
    Ok(inputs.pass(renderer, frame, "mirrors", &MIRRORS_COMP, Some(&color), desc))
}
