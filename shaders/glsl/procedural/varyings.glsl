// What a generator's vertices hand to each pixel, and what becomes of that there.

#include "lib/gbuffer.glsl"

#ifdef BLENDED
struct Varyings {
    // Weighted radiance and the weight.
    vec4 weighted;
    // `Vertex.falloff`, alpha, and the weighted root of the depth, which suits a half float.
    vec4 shape;
};

// Weighted, blended transparency (McGuire and Bavoil): terms of sums that do not depend on the order of the strips.
// `cover` is the optical thickness, and the weighted root of the depth.
void blend(Varyings varyings, out vec4 weighted, out vec2 cover) {
    float alpha = varyings.shape.z * max(1.0 - dot(varyings.shape.xy, varyings.shape.xy), 0.0);
    weighted = varyings.weighted * alpha;
    cover = vec2(-log2(1.0 - alpha), varyings.shape.w * alpha);
}
#else
struct Varyings {
    // sRGB, and occlusion.
    vec4 color;
    vec3 normal;
    vec2 motion;
};

uvec4 pack_varyings(Varyings varyings, uvec2 finish) {
    return uvec4(packUnorm4x8(varyings.color), pack_surface(matte_surface(vec3(0.0), varyings.normal)).y, finish);
}
#endif
