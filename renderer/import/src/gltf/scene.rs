//! Flattens the node tree into instances, lights and cameras.

use std::{f32::consts, iter::zip};

use cairn_meshlet::{
    Triangles,
    model::{self, Attachment, Camera, Instance, Light, LightKind, Model, Projection, Property},
};
use glam::{DAffine3, DMat3, DQuat, DVec3, Quat, Vec3};

use super::{
    animation::{self, Motion},
    buffers::Data,
    schema::{self, Attributes, Document, Node, item},
};
use crate::{
    Cause, Warning,
    error::{Result, Within, ensure},
    files::Files,
};

const MAX_INSTANCES: usize = 1 << 26;

/// A mesh in one pose. Instances refer to these.
pub(super) struct Shape<'a> {
    pub(super) mesh: usize,
    /// Morph weights in place of the mesh's own.
    pub(super) weights: Option<&'a [f32]>,
    /// A skin, and the transform of the instance that it is posed for.
    pub(super) skin: Option<(usize, DAffine3)>,
}

pub(super) struct Scene<'a> {
    /// As yet without meshes and materials.
    pub(super) model: Model<Triangles>,
    pub(super) shapes: Vec<Shape<'a>>,
    pub(super) world_from_node: Vec<DAffine3>,
}

/// What a node hands down to its children.
#[derive(Clone, Copy, Default)]
struct Frame {
    world: DAffine3,
    /// The nearest moving node at or above it, in the model's animation, and the transform from here to there.
    mover: Option<(u32, DAffine3)>,
    /// Whether any of the file's animations moves it.
    is_animated: bool,
    is_in_scene: bool,
    /// Hides meshes and lights, but not cameras.
    is_hidden: bool,
}

struct Walk<'a> {
    data: &'a Data<'a>,
    motion: Motion,
    scene: Scene<'a>,
    /// For each mesh, its shape in its own default pose.
    plain_shapes: Vec<Option<u32>>,
}

pub(super) fn place<'a>(data: &'a Data, files: &Files) -> Result<Scene<'a>> {
    let document = data.document;
    let world_from_node = vec![DAffine3::IDENTITY; document.nodes.len()];
    let scene = Scene { model: Model::default(), shapes: Vec::new(), world_from_node };
    let mut walk =
        Walk { data, motion: animation::read(data)?, scene, plain_shapes: vec![None; document.meshes.len()] };

    // The whole forest is walked, since a skin's joints may lie outside the scene.
    let in_scene = scene_members(document)?;
    let mut visited = vec![false; document.nodes.len()];
    let mut is_joint = visited.clone();
    for &joint in document.skins.iter().flat_map(|skin| &skin.joints) {
        item(&is_joint, "joint node", joint)?;
        is_joint[joint] = true;
    }
    let mut deforms = walk.motion.morphs;
    let mut stack = Vec::new();
    for root in roots(document)? {
        stack.push((root, Frame::default()));
        while let Some((index, mut parent)) = stack.pop() {
            visited[index] = true;
            parent.is_in_scene |= in_scene[index];
            let frame = walk.visit(index, parent).within("node", index)?;
            deforms |= frame.is_animated && is_joint[index];
            stack.extend(document.nodes[index].children.iter().rev().map(|&child| (child, frame)));
        }
    }
    if let Some(node) = visited.iter().position(|&visited| !visited) {
        return Err(Cause::Malformed(format!("the nodes form a cycle at or above node {node}")));
    }
    if deforms {
        files.warn(Warning::DefaultPose);
    }
    // A file with no nodes is a library of meshes, and showing them is the most that a viewer can do.
    if document.nodes.is_empty() {
        for mesh in 0..document.meshes.len() {
            let shape = walk.plain_shape(mesh);
            walk.scene.model.instances.push(Instance::new(shape, DAffine3::IDENTITY));
        }
    }
    let animation = &mut walk.scene.model.animation;
    *animation = if animation.is_empty() {
        model::Animation::default()
    } else {
        model::Animation { tracks: walk.motion.tracks, ..std::mem::take(animation) }
    };
    Ok(walk.scene)
}

/// The nodes without a parent. No node has two, so no walk from these can loop or branch back together.
fn roots(document: &Document) -> Result<impl Iterator<Item = usize>> {
    let mut has_parent = vec![false; document.nodes.len()];
    for &child in document.nodes.iter().flat_map(|node| &node.children) {
        ensure!(!*item(&has_parent, "child node", child)?, "node {child} has two parents, or is part of a cycle");
        has_parent[child] = true;
    }
    Ok((0..has_parent.len()).filter(move |&node| !has_parent[node]))
}

/// For each node, whether the default scene lists it. All count in a file without scenes.
fn scene_members(document: &Document) -> Result<Vec<bool>> {
    let mut members = vec![document.scenes.is_empty(); document.nodes.len()];
    if !document.scenes.is_empty() {
        for &node in &item(&document.scenes, "scene", document.scene.unwrap_or(0))?.nodes {
            item(&members, "node", node)?;
            members[node] = true;
        }
    }
    Ok(members)
}

impl<'a> Walk<'a> {
    fn visit(&mut self, index: usize, parent: Frame) -> Result<Frame> {
        let document = self.data.document;
        let node = &document.nodes[index];
        let (scale, rotation) = (node.scale.unwrap_or(DVec3::ONE), unit(node.rotation));
        let local = match &node.matrix {
            Some(matrix) => DAffine3::from_mat4(**matrix),
            None => DAffine3::from_scale_rotation_translation(scale, rotation, node.translation),
        };
        let extensions = node.extensions.as_deref();
        let is_visible = extensions.and_then(|all| all.visibility.as_ref()?.visible).unwrap_or(true);
        let mut frame = Frame {
            world: finite(parent.world * local)?,
            mover: parent.mover.map(|(mover, offset)| (mover, offset * local)),
            is_animated: parent.is_animated || self.motion.targets.contains(&index),
            is_in_scene: parent.is_in_scene,
            is_hidden: parent.is_hidden || !is_visible,
        };
        self.scene.world_from_node[index] = frame.world;
        if !frame.is_in_scene {
            return Ok(frame);
        }
        if let Some(tracks) = self.motion.nodes.get(&index) {
            let nodes = &mut self.scene.model.animation.nodes;
            frame.mover = Some((nodes.len() as u32, DAffine3::IDENTITY));
            nodes.push(model::Node {
                parent: parent.mover.map(|(mover, _)| mover),
                base: parent.mover.map_or(parent.world, |(_, offset)| offset),
                translation: tracks[0].map_or(Property::Fixed(node.translation), Property::Track),
                rotation: tracks[1].map_or(Property::Fixed(rotation), Property::Track),
                scale: tracks[2].map_or(Property::Fixed(scale), Property::Track),
            });
        }
        if let Some(index) = node.camera {
            let json = item(&document.cameras, "camera", index)?;
            let cameras = &mut self.scene.model.cameras;
            let name = [&json.name, &node.name].into_iter().flatten().find(|name| !name.is_empty());
            let name = name.cloned().unwrap_or_else(|| format!("camera{}", cameras.len()));
            let projection = projection(json).within("camera", index)?;
            cameras.push(Camera { name, position: frame.world.translation, rotation: facing(frame.world), projection });
        }
        if frame.is_hidden {
            return Ok(frame);
        }
        if let Some(mesh) = node.mesh {
            self.add_instances(node, mesh, frame)?;
        }
        if let Some(schema::LightRef { light: index }) = extensions.and_then(|all| all.light.as_ref()) {
            let lights = document.extensions.lights.as_ref().map_or(&[][..], |all| &all.lights);
            self.scene.model.lights.push(light(item(lights, "light", *index)?, frame.world).within("light", index)?);
        }
        Ok(frame)
    }

    fn add_instances(&mut self, node: &'a Node, mesh: usize, mut frame: Frame) -> Result<()> {
        let own_weights = &item(&self.data.document.meshes, "mesh", mesh)?.weights;
        let weights = Some(&node.weights[..]).filter(|weights| !weights.is_empty() && weights != own_weights);
        if node.skin.is_some() {
            // Only the joints move a skin. It is posed relative to its node, where that can be undone, for precision.
            frame.mover = None;
            if !frame.world.inverse().is_finite() {
                frame.world = DAffine3::IDENTITY;
            }
        }
        let shape = match (weights, node.skin) {
            (None, None) => self.plain_shape(mesh),
            _ => self.add_shape(Shape { mesh, weights, skin: node.skin.map(|skin| (skin, frame.world)) }),
        };
        let copies = match node.extensions.as_ref().and_then(|all| all.instancing.as_ref()) {
            Some(instancing) => &self.copies(&instancing.attributes)?[..],
            None => &[DAffine3::IDENTITY],
        };
        let model = &mut self.scene.model;
        for &copy in copies {
            if let Some((node, offset)) = frame.mover {
                let instance = model.instances.len() as u32;
                model.animation.attachments.push(Attachment { instance, node, offset: offset * copy });
            }
            let instance = Instance::new(shape, finite(frame.world * copy)?);
            model.instances.push(Instance { dynamic: frame.mover.is_some(), ..instance });
        }
        Ok(())
    }

    fn plain_shape(&mut self, mesh: usize) -> u32 {
        let shape =
            self.plain_shapes[mesh].unwrap_or_else(|| self.add_shape(Shape { mesh, weights: None, skin: None }));
        *self.plain_shapes[mesh].insert(shape)
    }

    fn add_shape(&mut self, shape: Shape<'a>) -> u32 {
        self.scene.shapes.push(shape);
        self.scene.shapes.len() as u32 - 1
    }

    /// The transforms of `EXT_mesh_gpu_instancing`.
    fn copies(&self, attributes: &Attributes) -> Result<Vec<DAffine3>> {
        let Some(&any) = attributes.values().next() else { return Ok(vec![DAffine3::IDENTITY]) };
        let count = self.data.accessor(any, 1..=16)?.count;
        if self.scene.model.instances.len() + count > MAX_INSTANCES {
            return Err(Cause::TooLarge(format!("more than {MAX_INSTANCES} instances")));
        }
        self.data.charge(count, size_of::<Instance>())?;
        fn column<T: bytemuck::Pod + Send>(data: &Data, index: Option<&usize>, count: usize, or: T) -> Result<Vec<T>> {
            let Some(&index) = index else { return Ok(vec![or; count]) };
            let accessor = data.accessor(index, size_of::<T>() / 4..=size_of::<T>() / 4)?;
            ensure!(accessor.count == count, "its instance attributes differ in length");
            Ok(accessor.floats(None))
        }
        let translations = column(self.data, attributes.get("TRANSLATION"), count, Vec3::ZERO)?;
        let rotations = column(self.data, attributes.get("ROTATION"), count, Quat::IDENTITY)?;
        let scales = column(self.data, attributes.get("SCALE"), count, Vec3::ONE)?;
        ensure!(rotations.iter().all(|rotation| rotation.is_finite()), "its instance rotations are not finite");
        let compose = |((scale, rotation), translation): ((Vec3, Quat), Vec3)| {
            DAffine3::from_scale_rotation_translation(scale.into(), unit(rotation.as_dquat()), translation.into())
        };
        Ok(zip(zip(scales, rotations), translations).map(compose).collect())
    }
}

fn unit(rotation: DQuat) -> DQuat {
    DQuat::from_vec4(glam::DVec4::from(rotation).normalize_or(glam::DVec4::W))
}

/// Passes a transform that fits in floats, as it must on the GPU.
fn finite(transform: DAffine3) -> Result<DAffine3> {
    ensure!(transform.as_affine3a().is_finite(), "its transform is not finite");
    Ok(transform)
}

/// The rotation with the same -Z and +Y as a transform that may scale, shear or mirror.
fn facing(world: DAffine3) -> DQuat {
    let back = world.z_axis.normalize_or(DVec3::Z);
    let right = world.y_axis.cross(back).normalize_or(back.any_orthonormal_vector());
    DQuat::from_mat3(&DMat3::from_cols(right, back.cross(right), back)).normalize()
}

fn projection(json: &schema::Camera) -> Result<Projection> {
    if let Some(schema::Perspective { yfov, znear }) = json.perspective {
        ensure!(yfov > 0.0 && yfov < consts::PI, "its field of view, {yfov}, is not between 0 and pi");
        ensure!(znear.is_finite(), "its near plane is not finite");
        return Ok(Projection::Perspective { fov_y: yfov, near: if znear > 0.0 { znear } else { 0.01 } });
    }
    let schema::Orthographic { ymag, znear, zfar } =
        *json.orthographic.as_ref().ok_or_else(|| Cause::malformed("it is neither perspective nor orthographic"))?;
    let height = 2.0 * ymag.abs();
    ensure!(height.is_normal() && (zfar - znear).is_finite() && znear < zfar, "its view has no volume");
    Ok(Projection::Orthographic { height, near: znear, far: zfar })
}

fn light(json: &schema::Light, world: DAffine3) -> Result<Light> {
    let outer_angle = json.spot.outer_cone_angle.unwrap_or(consts::FRAC_PI_4).clamp(0.0, consts::FRAC_PI_2);
    let inner_angle = json.spot.inner_cone_angle.unwrap_or(0.0).clamp(0.0, outer_angle);
    let light = Light {
        kind: match json.kind.as_str() {
            "directional" => LightKind::Directional,
            "point" => LightKind::Point,
            "spot" => LightKind::Spot { inner_angle, outer_angle },
            other => return Err(Cause::Unsupported(format!("light type {other:?}"))),
        },
        position: world.translation,
        direction: (facing(world) * DVec3::NEG_Z).as_vec3(),
        color: json.color.unwrap_or(Vec3::ONE).max(Vec3::ZERO),
        intensity: json.intensity.unwrap_or(1.0).max(0.0),
        range: json.range.filter(|range| *range > 0.0 && range.is_finite()),
    };
    ensure!((light.color * light.intensity).is_finite(), "its brightness is not finite");
    Ok(light)
}
