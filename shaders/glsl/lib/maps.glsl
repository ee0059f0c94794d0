// A material's textures and base colour.

#include "lib/bindless.glsl"
#include "lib/color.glsl"
#include "lib/visible.glsl"

#define MATERIAL(visible) SCENE.materials.at[material_index(visible)]

uint uv_set(TextureUse use) { return use.sampling & 1u; }

// From the mesh's texture coordinates at three corners to the texture's.
mat3x2 transform_uvs(TextureUse use, mat3x2 uvs) {
    return transpose(mat2(use.u.xy, use.v.xy)) * uvs + outerProduct(vec2(use.u.z, use.v.z), vec3(1.0));
}

#define COMBINED_SAMPLER(image, sampling) \
    nonuniformEXT(sampler2D(textures[nonuniformEXT(image)], samplers[nonuniformEXT((sampling) >> 1)]))

// The material's base colour, with the instance's tint.
vec4 base_factor(Visible visible) {
    vec4 color = MATERIAL(visible).base_color;
    if ((MATERIAL(visible).flags & MATERIAL_TINTED) == 0u) return color;
    return color * unpack_srgba(SCENE.instances.at[visible.instance].tint);
}
