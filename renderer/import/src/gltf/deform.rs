//! Morph targets and skins, applied once in their default pose.

use std::{iter::zip, ops::AddAssign, ops::Mul};

use bytemuck::Pod;
use cairn_meshlet::Triangles;
use glam::{DAffine3, Mat3, Mat4, Vec3, Vec4};

use super::{buffers::Data, primitive::Vertices, schema::item};
use crate::error::{Result, Within, ensure};

/// Adds the weighted targets to the attributes that `mesh` has. `uv_names` are the attributes behind its UV sets.
pub(super) fn morph(mesh: &mut Triangles, vertices: &Vertices, weights: &[f32], uv_names: &[String; 2]) -> Result<()> {
    fn add<T>(values: &mut [T], vertices: &Vertices, accessor: Option<&usize>, width: usize, weight: f32) -> Result<()>
    where
        T: Pod + Send + AddAssign + Mul<f32, Output = T>,
    {
        if let Some(&accessor) = accessor.filter(|_| !values.is_empty()) {
            for (value, mut change) in zip(values, vertices.displacements::<T>(accessor, width..=width)?) {
                bytemuck::cast_slice_mut(std::slice::from_mut(&mut change))[width..].fill(0f32);
                *value += change * weight;
            }
        }
        Ok(())
    }
    for (index, (target, &weight)) in zip(&vertices.primitive.targets, weights).enumerate() {
        let mut apply = || {
            add(&mut mesh.positions, vertices, target.get("POSITION"), 3, weight)?;
            add(&mut mesh.normals, vertices, target.get("NORMAL"), 3, weight)?;
            add(&mut mesh.tangents, vertices, target.get("TANGENT"), 3, weight)?;
            let color = target.get("COLOR_0");
            let has_alpha = color.is_some_and(|&color| vertices.displacements::<Vec4>(color, 4..=4).is_ok());
            add(&mut mesh.colors, vertices, color, 3 + usize::from(has_alpha), weight)?;
            zip(&mut mesh.uvs, uv_names).try_for_each(|(uvs, name)| add(uvs, vertices, target.get(name), 2, weight))
        };
        if weight != 0.0 {
            apply().within("morph target", index)?;
        }
    }
    Ok(())
}

/// For each joint of a skin, the transform from the bind pose to the space in which the mesh is placed.
pub(super) fn joints(
    data: &Data,
    skin: usize,
    world_from_mesh: DAffine3,
    world_from_node: &[DAffine3],
) -> Result<Vec<Mat4>> {
    let skin = item(&data.document.skins, "skin", skin)?;
    data.charge(skin.joints.len(), size_of::<Mat4>())?;
    let picks = Vec::from_iter(0..skin.joints.len() as u32);
    let mut matrices = vec![Mat4::IDENTITY; picks.len()];
    if let Some(index) = skin.inverse_bind_matrices {
        let accessor = data.accessor(index, 16..=16)?;
        ensure!(accessor.count >= picks.len(), "its skin has {} matrices for {} joints", accessor.count, picks.len());
        matrices = accessor.floats(Some(&picks));
    }
    let mesh_from_world = world_from_mesh.inverse();
    for (matrix, &joint) in zip(&mut matrices, &skin.joints) {
        *matrix = (mesh_from_world * *item(world_from_node, "joint node", joint)? * matrix.as_dmat4()).as_mat4();
    }
    Ok(matrices)
}

pub(super) fn skin(mesh: &mut Triangles, vertices: &Vertices, joints: &[Mat4]) -> Result<()> {
    let mut sets = Vec::new();
    loop {
        let indices: Vec<Vec4> = vertices.attribute(&format!("JOINTS_{}", sets.len()), 4..=4)?;
        let weights: Vec<Vec4> = vertices.attribute(&format!("WEIGHTS_{}", sets.len()), 4..=4)?;
        if indices.is_empty() || weights.is_empty() {
            break;
        }
        sets.push((indices, weights));
    }
    for (vertex, position) in mesh.positions.iter_mut().enumerate() {
        let (mut sum, mut total) = (Mat4::ZERO, 0.0);
        for (indices, weights) in &sets {
            for (joint, weight) in zip(indices[vertex].to_array(), weights[vertex].to_array()) {
                if weight != 0.0 {
                    sum += *item(joints, "joint", joint as usize)? * weight;
                    total += weight;
                }
            }
        }
        let matrix = if total == 0.0 { Mat4::IDENTITY } else { sum / total };
        let linear = Mat3::from_mat4(matrix);
        *position = linear * *position + matrix.w_axis.truncate();
        if let Some(normal) = mesh.normals.get_mut(vertex) {
            *normal = (linear.inverse().transpose() * *normal).normalize_or(*normal);
        }
        if let Some(tangent) = mesh.tangents.get_mut(vertex) {
            *tangent = (linear * tangent.truncate()).normalize_or(Vec3::X).extend(tangent.w);
        }
    }
    Ok(())
}
