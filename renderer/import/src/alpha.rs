//! Materials that ask for alpha and have none.

use cairn_meshlet::Triangles;
use cairn_meshlet::model::{AlphaMode, Model};
use rayon::prelude::*;

/// Makes opaque each masked or blended material whose alpha is 1 everywhere. Exporters often mark a material as blended
/// only because its texture has a fourth channel, and as such it would be slow, write no depth and cast no shadow.
pub(crate) fn make_solids_opaque(model: &mut Model<Triangles>) {
    let Model { materials, meshes, textures, .. } = model;
    let mut is_solid = Vec::from_iter(materials.iter().map(|material| match material.alpha_mode {
        AlphaMode::Opaque => false,
        AlphaMode::Mask { cutoff } => material.base_color.w >= 1.0 && cutoff <= 1.0,
        AlphaMode::Blend => material.base_color.w >= 1.0,
    }));
    if !is_solid.contains(&true) {
        return;
    }
    for mesh in meshes {
        if mesh.surface.as_ref().is_some_and(|surface| surface.colors.par_iter().any(|color| color.w < 1.0)) {
            mesh.materials.iter().for_each(|&material| is_solid[material as usize] = false);
        }
    }
    let mut has_alpha = vec![None; textures.len()];
    for (material, _) in materials.iter_mut().zip(is_solid).filter(|&(_, is_solid)| is_solid) {
        let shows_through = material.base_color_texture.map(|usage| usage.texture as usize).is_some_and(|index| {
            let texels = textures[index].pixels.as_chunks::<4>().0;
            *has_alpha[index].get_or_insert_with(|| texels.par_iter().any(|texel| texel[3] < 255))
        });
        if !shows_through {
            material.alpha_mode = AlphaMode::Opaque;
        }
    }
}
