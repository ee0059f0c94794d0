// What lighting needs to know of the nearest opaque surface, and how it is stored.
//
// The G-buffer is one R32G32B32A32_UINT image. Beside it are the depth, which is 0 where the G-buffer holds nothing,
// and an R32G32_SFLOAT image of motion. Every device can write both formats from compute and from fragment shaders.

#include "lib/color.glsl"

struct Surface {
    // Linear, from 0 to 1.
    vec3 base_color;
    // A unit vector in world space, on the side that the camera sees.
    vec3 normal;
    float metallic;
    // Perceptual.
    float roughness;
    // The share of indirect light that arrives: 1 in the open.
    float occlusion;
    // Linear radiance.
    vec3 emissive;
    // The base colour is shown as it is.
    bool unlit;
};

Surface matte_surface(vec3 base_color, vec3 normal) {
    return Surface(base_color, normal, 0.0, 1.0, 1.0, vec3(0.0), false);
}

// Reflects the half of an octahedron below its equator into the corners of the unit square, or back.
vec2 fold_octahedron(vec2 point) {
    return (1.0 - abs(point.yx)) * mix(vec2(1.0), vec2(-1.0), lessThan(point, vec2(0.0)));
}

uvec4 pack_surface(Surface surface) {
    vec3 normal = surface.normal / (abs(surface.normal.x) + abs(surface.normal.y) + abs(surface.normal.z));
    return uvec4(
        packUnorm4x8(vec4(srgb_from_linear(clamp(surface.base_color, 0.0, 1.0)), surface.occlusion)),
        packSnorm2x16(normal.z < 0.0 ? fold_octahedron(normal.xy) : normal.xy),
        packUnorm4x8(vec4(surface.metallic, surface.roughness, float(surface.unlit), 0.0)),
        pack_radiance(surface.emissive));
}

vec3 unpack_normal(uvec4 texel) {
    vec2 point = unpackSnorm2x16(texel.y);
    float z = 1.0 - abs(point.x) - abs(point.y);
    return normalize(vec3(z < 0.0 ? fold_octahedron(point) : point, z));
}

Surface unpack_surface(uvec4 texel) {
    vec4 color = unpack_srgba(texel.x), finish = unpackUnorm4x8(texel.z);
    return Surface(color.rgb, unpack_normal(texel), finish.x, finish.y, color.a, unpack_radiance(texel.w), finish.z != 0.0);
}

// What to add to a point's texture coordinates on the screen to find it in the last frame, with neither frame's jitter.
vec2 screen_motion(vec4 clip, vec2 jitter, vec4 previous_clip, vec2 previous_jitter) {
    // A point that was behind the camera has no history, like one that was off the screen.
    if (!(previous_clip.w > 0.0)) return vec2(2.0);
    return 0.5 * ((previous_clip.xy / previous_clip.w - previous_jitter) - (clip.xy / clip.w - jitter));
}
