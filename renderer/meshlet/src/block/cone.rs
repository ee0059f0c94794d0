//! A meshlet's normal cone in one word: three signed bytes of axis, and the sine in 255ths.

use glam::{IVec3, Vec3, Vec3A};

use crate::Cone;

const NEVER_CULLS: u32 = 0xff7f_0000;

/// A narrow cone that holds the normals of all triangles that have one.
pub(super) fn fit(positions: &[IVec3], triangles: &[[u8; 3]]) -> u32 {
    let mut normals = Vec::with_capacity(triangles.len());
    for triangle in triangles {
        // In integers, so that slivers get their true normals.
        let [a, b, c] = triangle.map(|corner| positions[usize::from(corner)].as_i64vec3());
        normals.extend((b - a).cross(c - a).as_vec3a().try_normalize());
    }
    let widest = |axis: Vec3A| {
        let cosines = normals.iter().map(|&normal| (normal.dot(axis), normal));
        cosines.fold((1.0, axis), |widest, next| if next.0 < widest.0 { next } else { widest })
    };
    let (min, max) = normals.iter().fold((Vec3A::MAX, Vec3A::MIN), |(min, max), &n| (min.min(n), max.max(n)));
    let mut axis = min + max;
    let mut best = (0.0, NEVER_CULLS);
    for step in 0..4 {
        let Some(direction) = axis.try_normalize() else { break };
        let [x, y, z] = (direction * 127.0).round().to_array().map(|value| value as i8 as u8);
        let packed = u32::from_le_bytes([x, y, z, 0]);
        axis = unpack(packed).axis.into();
        let (cosine, normal) = widest(axis);
        if cosine > best.0 {
            // The margin covers rounding here and in the shaders.
            let sine = (1.0 - cosine * cosine).max(0.0).sqrt() + 0.002;
            best = (cosine, packed | u32::from((sine * 255.0).ceil() as u8) << 24);
        }
        axis += (normal - axis) / (8 + 6 * step) as f32;
    }
    best.1
}

pub(super) fn unpack(word: u32) -> Cone {
    let [x, y, z, sine] = word.to_le_bytes();
    Cone { axis: Vec3::from([x, y, z].map(|byte| f32::from(byte as i8))).normalize(), sine: f32::from(sine) / 255.0 }
}
