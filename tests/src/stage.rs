//! A scene beside its plain data, and the checks that every picture of it must pass.

use cairn_renderer::model::{Camera, Model, Projection};
use cairn_renderer::{BuildOptions, Culling, Mesh, ModelIds, Scene, Triangles, View};
use glam::{DAffine3, UVec2};

use crate::reference::Reference;
use crate::{Drawn, Mode, Rig};

/// A model, and the renderer's scene of it.
pub struct Stage {
    /// What the reference draws.
    pub model: Model<Triangles>,
    /// What the renderer draws.
    pub scene: Scene,
    /// The scene's name for each part of the model.
    pub ids: ModelIds,
    /// The model's first camera, until it is changed.
    pub camera: Camera,
}

impl Stage {
    /// Builds the meshes with the default limits.
    pub fn new(model: Model<Triangles>) -> Self {
        Self::with_limits(model, BuildOptions::default())
    }

    /// Builds the meshes with these limits.
    pub fn with_limits(model: Model<Triangles>, limits: BuildOptions) -> Self {
        let build = |triangles: Triangles| Mesh::build(&triangles, &limits);
        let built = model.clone().try_map_meshes(|all| all.into_iter().map(|one| one.try_map_surface(build)).collect());
        let mut scene = Scene::new();
        let ids = scene.add_model(&built.unwrap()).unwrap();
        Self { camera: model.cameras[0].clone(), model, scene, ids }
    }

    /// Adds an instance after the others.
    pub fn add(&mut self, mesh: u32, transform: DAffine3) {
        self.model.instances.push(cairn_renderer::model::Instance::new(mesh, transform));
        let instance = cairn_renderer::Instance::new(self.ids.meshes[mesh as usize], transform);
        self.ids.instances.push(self.scene.add_instance(&instance).unwrap());
    }

    /// Moves an instance.
    pub fn place(&mut self, instance: usize, transform: DAffine3) {
        self.model.instances[instance].transform = transform;
        self.scene.move_instance(self.ids.instances[instance], &transform).unwrap();
    }

    /// Removes an instance. Those after it move up.
    pub fn remove(&mut self, instance: usize) {
        self.model.instances.remove(instance);
        self.scene.remove_instance(self.ids.instances.remove(instance)).unwrap();
    }

    /// What the camera should see at full detail.
    pub fn reference(&self, size: impl Into<UVec2>) -> Reference {
        Reference::draw(&self.model, &self.camera, size.into())
    }
}

/// Two views for each [`Mode`], one that culls and one that does not, which remember their last frame.
pub struct Jury {
    /// In pairs, in the order of [`Mode::ALL`]. The first of each pair culls.
    pub views: Vec<View>,
}

impl Jury {
    /// Views of this size, which allow this error in pixels.
    pub fn new(size: impl Into<UVec2>, lod_error: f32) -> Self {
        let size = size.into();
        let view = |mode: Mode, culling| {
            let mut view = mode.view(&Camera::default(), size, lod_error);
            view.settings.culling = culling;
            view
        };
        Self {
            views: Mode::ALL.iter().flat_map(|&mode| [view(mode, Culling::ALL), view(mode, Culling::NONE)]).collect(),
        }
    }

    /// Draws one frame of all the views, and returns what those that cull drew.
    ///
    /// Fails unless culling changes nothing, the modes agree and, at full detail, each matches the reference.
    #[track_caller]
    pub fn judge(&mut self, rig: &mut Rig, stage: &mut Stage, case: &str) -> Vec<Drawn> {
        self.views.iter_mut().for_each(|view| view.camera = (&stage.camera).into());
        let drawn = rig.draw_all(&mut stage.scene, &mut self.views);
        let (size, lod_error) = (self.views[0].size, self.views[0].settings.lod_error);
        let (Projection::Perspective { near, .. } | Projection::Orthographic { near, .. }) = stage.camera.projection;
        let reference = (lod_error == 0.0).then(|| stage.reference(size));
        for ([culled, whole], mode) in drawn.as_chunks().0.iter().zip(Mode::ALL) {
            let case = format!("{case}, {mode:?}, {size} at {lod_error} px");
            if let Some(reference) = &reference {
                reference.assert_matched_by(&whole.depth, &case);
            }
            culled.depth.assert_identical(&whole.depth, &format!("{case}, culling on against off"));
            culled.depth.assert_agrees_past(near, &drawn[0].depth, &format!("{case}, against {:?}", Mode::ALL[0]));
            assert!(!culled.stats.overflowed && !whole.stats.overflowed, "{case}: a list overflowed");
        }
        drawn.into_iter().step_by(2).collect()
    }

    /// Judges a first frame, and a second that has the first to test occlusion against. Returns the second.
    #[track_caller]
    pub fn judge_still(&mut self, rig: &mut Rig, stage: &mut Stage, case: &str) -> Vec<Drawn> {
        self.judge(rig, stage, case);
        self.judge(rig, stage, &format!("{case}, second frame"))
    }
}
