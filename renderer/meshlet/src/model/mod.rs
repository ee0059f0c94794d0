//! Plain scene data: what importers and generators produce, `.cairn` files store and the renderer draws.
//!
//! The conventions are glTF's: right-handed, +Y up, counter-clockwise front faces, UVs from the top left corner, and
//! cameras and lights that point along their own -Z.

mod animation;
mod material;
mod measure;

use glam::{DAffine3, DQuat, DVec3, Vec3};
use serde::{Deserialize, Serialize};

pub use animation::{Animation, Attachment, Interpolation, Node, Property, Track};
pub use material::{AlphaMode, Filter, Material, Sampler, Texture, TextureRef, Wrap};
pub use measure::{Bounds, Surface};

/// A whole scene. `M` is the form of its triangles: `Triangles` as read or generated, `Mesh` once baked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Model<M> {
    /// The geometry, each piece in its own space.
    pub meshes: Vec<ModelMesh<M>>,
    /// Where the meshes stand when no animation plays.
    pub instances: Vec<Instance>,
    /// How some of the instances move.
    pub animation: Animation,
    /// What [`ModelMesh::materials`] refers to.
    pub materials: Vec<Material>,
    /// What [`TextureRef::texture`] refers to.
    pub textures: Vec<Texture>,
    /// The scene's own lights.
    pub lights: Vec<Light>,
    /// The scene's own cameras. The first is the default.
    pub cameras: Vec<Camera>,
}

impl<M> Default for Model<M> {
    fn default() -> Self {
        Self {
            meshes: Vec::new(),
            instances: Vec::new(),
            animation: Animation::default(),
            materials: Vec::new(),
            textures: Vec::new(),
            lights: Vec::new(),
            cameras: Vec::new(),
        }
    }
}

impl<M> Model<M> {
    /// Hands all the meshes to `convert` and keeps the rest. It must return as many, in the same order.
    pub fn try_map_meshes<N, E>(
        self,
        convert: impl FnOnce(Vec<ModelMesh<M>>) -> Result<Vec<ModelMesh<N>>, E>,
    ) -> Result<Model<N>, E> {
        let Self { meshes, instances, animation, materials, textures, lights, cameras } = self;
        Ok(Model { meshes: convert(meshes)?, instances, animation, materials, textures, lights, cameras })
    }

    /// Turns a model that was made with +Z up, and everything in it, so that +Y is up and its -Y side faces +Z.
    pub fn turn_z_up_to_y_up(&mut self) {
        let turn = DAffine3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y, DVec3::ZERO);
        self.instances.iter_mut().for_each(|instance| instance.transform = turn * instance.transform);
        for node in self.animation.nodes.iter_mut().filter(|node| node.parent.is_none()) {
            node.base = turn * node.base;
        }
        for light in &mut self.lights {
            light.position = turn.matrix3 * light.position;
            light.direction = turn.matrix3.as_mat3() * light.direction;
        }
        for camera in &mut self.cameras {
            camera.position = turn.matrix3 * camera.position;
            camera.rotation = DQuat::from_mat3(&turn.matrix3) * camera.rotation;
        }
    }
}

/// One piece of geometry, with the materials that it is drawn in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelMesh<M> {
    /// For messages and picking. May be empty.
    pub name: String,
    /// The triangles, if there are any.
    pub surface: Option<M>,
    /// For each material slot of the surface, an index into [`Model::materials`].
    pub materials: Vec<u32>,
    /// Unlit dots.
    pub points: Vec<Point>,
    /// Unlit segments.
    pub lines: Vec<[Point; 2]>,
}

impl<M> Default for ModelMesh<M> {
    fn default() -> Self {
        Self { name: String::new(), surface: None, materials: Vec::new(), points: Vec::new(), lines: Vec::new() }
    }
}

impl<M> ModelMesh<M> {
    /// A mesh of triangles alone, with one entry in `materials` for each of its slots.
    pub fn new(name: impl Into<String>, surface: M, materials: Vec<u32>) -> Self {
        Self { name: name.into(), surface: Some(surface), materials, ..Self::default() }
    }

    /// Converts the surface and keeps the rest.
    pub fn try_map_surface<N, E>(self, convert: impl FnOnce(M) -> Result<N, E>) -> Result<ModelMesh<N>, E> {
        let Self { name, surface, materials, points, lines } = self;
        Ok(ModelMesh { name, surface: surface.map(convert).transpose()?, materials, points, lines })
    }
}

/// A dot, or one end of a line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Point {
    /// In the mesh's space.
    pub position: Vec3,
    /// sRGB, with linear alpha.
    pub color: [u8; 4],
}

/// One placement of a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Instance {
    /// From the mesh's space to the world. May mirror, shear and scale.
    pub transform: DAffine3,
    /// An index into [`Model::meshes`].
    pub mesh: u32,
    /// sRGB, with linear alpha. Multiplies the base colour of materials that are [`Material::tinted`].
    pub tint: [u8; 4],
    /// A hint that the instance will move.
    pub dynamic: bool,
}

impl Instance {
    /// An untinted instance that stays where it is.
    pub fn new(mesh: u32, transform: DAffine3) -> Self {
        Self { transform, mesh, tint: [255; 4], dynamic: false }
    }
}

impl Default for Instance {
    fn default() -> Self {
        Self::new(0, DAffine3::IDENTITY)
    }
}

/// A light without extent.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Light {
    /// Where it shines.
    pub kind: LightKind,
    /// In the world. Directional lights ignore it.
    pub position: DVec3,
    /// The unit vector along which the light travels. Point lights ignore it.
    pub direction: Vec3,
    /// Linear RGB.
    pub color: Vec3,
    /// Lux for directional lights, candela for the others.
    pub intensity: f32,
    /// The distance at which it has faded to nothing, or `None` for plain inverse-square falloff.
    pub range: Option<f32>,
}

impl Default for Light {
    fn default() -> Self {
        Self {
            kind: LightKind::Point,
            position: DVec3::ZERO,
            direction: Vec3::NEG_Z,
            color: Vec3::ONE,
            intensity: 1.0,
            range: None,
        }
    }
}

/// Where a light shines.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum LightKind {
    /// Along one direction, from infinitely far.
    Directional,
    /// Every way.
    Point,
    /// Into a cone.
    Spot {
        /// Radians from the axis at which the falloff begins.
        inner_angle: f32,
        /// Radians from the axis at which it ends.
        outer_angle: f32,
    },
}

/// A named point of view.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Camera {
    /// What a user asks for it by.
    pub name: String,
    /// In the world.
    pub position: DVec3,
    /// From the camera's space, where it looks along -Z with +Y up, to the world.
    pub rotation: DQuat,
    /// The picture's shape gives the horizontal extent.
    pub projection: Projection,
}

/// How a camera maps what it sees onto the picture.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Projection {
    /// With no far plane.
    Perspective {
        /// The vertical field of view, in radians.
        fov_y: f32,
        /// The distance to the near plane.
        near: f32,
    },
    /// Parallel rays.
    Orthographic {
        /// The whole height of the view, in world units.
        height: f32,
        /// The distance to the near plane.
        near: f32,
        /// The distance to the far plane.
        far: f32,
    },
}

impl Default for Projection {
    fn default() -> Self {
        Self::Perspective { fov_y: 60f32.to_radians(), near: 0.1 }
    }
}
