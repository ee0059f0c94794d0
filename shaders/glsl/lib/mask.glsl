// The alpha test, for both rasterizers.

#include "lib/maps.glsl"

struct Mask {
    // `NONE` if the material has no base colour texture.
    uint image;
    uint sampling;
    float last_level;
    float cutoff;
};

Mask load_mask(Visible visible) {
    TextureUse use = MATERIAL(visible).textures[MAP_BASE_COLOR];
    uint image = (MATERIAL(visible).maps & 1u << MAP_BASE_COLOR) != 0u ? use.image : NONE;
    return Mask(image, use.sampling, MATERIAL(visible).last_mask_level, MATERIAL(visible).alpha_cutoff);
}

// What the test interpolates: the texture's coordinates, and the alpha that multiplies the texture's.
vec3 mask_vertex(Visible visible, Meshlet meshlet, uint vertex) {
    Attributes attributes = decode_attributes(meshlet, vertex);
    TextureUse use = MATERIAL(visible).textures[MAP_BASE_COLOR];
    vec3 uv = vec3(uv_set(use) == 0u ? attributes.uv[0] : attributes.uv[1], 1.0);
    return vec3(dot(use.u, uv), dot(use.v, uv), attributes.color.a * base_factor(visible).a);
}

// The mip for a pixel that covers `area` of the texture's unit square. Each mip up to the last keeps the mask's coverage
// when read bilinearly, which blending two mips or an anisotropic filter would spoil.
float mask_level(Mask mask, float area) {
    if (mask.image == NONE) return 0.0;
    vec2 size = vec2(textureSize(textures[nonuniformEXT(mask.image)], 0));
    return min(roundEven(0.5 * log2(abs(area) * size.x * size.y + 1e-6)), mask.last_level);
}

bool passes_mask(Mask mask, vec3 interpolated, float level) {
    float alpha = interpolated.z;
    if (mask.image != NONE) alpha *= textureLod(COMBINED_SAMPLER(mask.image, mask.sampling), interpolated.xy, level).a;
    // Interpolation may leave a constant alpha a little short of a cutoff that equals it.
    return alpha >= mask.cutoff - 1e-5;
}
