//! What is at a pixel.

use std::collections::VecDeque;

use cairn_framegraph::{Graph, Readback};
use cairn_shaders::layout::resolve::Picked;
use glam::{DVec3, UVec2, Vec3};

use crate::{InstanceId, MaterialId, MeshId, Renderer, Result, Scene, View};

/// The nearest triangle that shows at a pixel's centre. Blended surfaces count unless they are wholly clear.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pick {
    /// The pixel, from the top left.
    pub pixel: UVec2,
    /// The instance that the triangle belongs to.
    pub instance: InstanceId,
    /// That instance's mesh.
    pub mesh: MeshId,
    /// The triangle's material.
    pub material: MaterialId,
    /// In the world, on the level of detail that was drawn.
    pub position: DVec3,
    /// The shading normal there.
    pub normal: Vec3,
}

/// One frame's pick.
pub(crate) struct Question {
    pub pixel: UVec2,
    /// The camera's position.
    pub origin: DVec3,
    /// The state of the scene's instances.
    pub epoch: u32,
    pub answer: Readback,
}

/// The newest question that has its answer, and those after it.
#[derive(Default)]
pub(crate) struct Picking(VecDeque<Question>);

impl Picking {
    pub(crate) fn ask(&mut self, question: Question) {
        let is_answered = |question: &Question| matches!(question.answer.poll(), Ok(Some(_)));
        self.0.drain(..self.0.iter().rposition(is_answered).unwrap_or(0));
        self.0.push_back(question);
    }
}

impl View {
    /// What the newest finished frame found at [`pick_at`](Self::pick_at), unless that has since been removed. It
    /// never waits, so it lags by the frames in flight.
    pub fn picked(&self, scene: &Scene) -> Option<Pick> {
        let (question, bytes) =
            self.picking.0.iter().rev().find_map(|question| Some((question, question.answer.poll().ok()??)))?;
        let picked: &Picked = bytemuck::from_bytes(bytes);
        let (instance, mesh, material) = scene.identify(picked.instance, picked.material, question.epoch)?;
        let position = question.origin + picked.position.as_dvec3();
        Some(Pick { pixel: question.pixel, instance, mesh, material, position, normal: picked.normal })
    }
}

impl Renderer {
    /// Draws a frame, waits for it, and says what is at a pixel. In a running window, use [`View::pick_at`].
    pub fn pick(&self, graph: &mut Graph, scene: &mut Scene, view: &mut View, pixel: UVec2) -> Result<Option<Pick>> {
        let before = view.pick_at.replace(pixel);
        let drawn = self.capture_frame(graph, scene, view);
        view.pick_at = before;
        drawn.map(|_| view.picked(scene))
    }
}
