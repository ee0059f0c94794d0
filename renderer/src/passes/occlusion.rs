//! Ambient occlusion, at half the view's size.

use ash::vk;
use cairn_framegraph::{Frame, ImageDesc};
use cairn_shaders::OCCLUSION_COMP;

use super::lighting::Inputs;
use crate::Renderer;

/// Adds to `inputs` the share of the sky that is open and the depth that this holds for, unless the view has it off.
pub(crate) fn add<'a>(renderer: &'a Renderer, frame: &mut Frame<'a>, inputs: &mut Inputs<'_>) {
    if inputs.view.picture().occlusion_slices > 0 {
        let size = (inputs.view.size + 1) / 2;
        let desc = ImageDesc::d2(vk::Format::R32G32_SFLOAT, size.x, size.y);
        inputs.occlusion = Some(inputs.pass(renderer, frame, "occlusion", &OCCLUSION_COMP, None, desc));
    }
}
