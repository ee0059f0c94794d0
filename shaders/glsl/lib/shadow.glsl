// How much of the sun a point sees.

#include "layout/lighting.glsl"
#include "lib/bindless.glsl"
#include "lib/numbers.glsl"

// In texels. A cascade draws its own level of detail, up to about a texel away from the surface that is shaded.
const float NORMAL_OFFSET = 1.0;
const float DEPTH_OFFSET = 0.6;

// The weights of a cubic B-spline, for four texels around a point.
vec4 spline_weights(float t) {
    float s = 1.0 - t;
    return vec4(s * s * s, 4.0 - t * t * (6.0 - 3.0 * t), 4.0 - s * s * (6.0 - 3.0 * s), t * t * t) / 6.0;
}

// Filters 4x4 texels. Each is compared with the surface's plane where that rises towards the light, so that a
// sloping surface does not shadow itself and needs no large offset.
float filter_shadow(Cascade cascade, vec3 point, vec2 slope) {
    vec2 corner = floor(point.xy - 0.5), within = point.xy - 0.5 - corner;
    vec4 across = spline_weights(within.x), down = spline_weights(within.y);
    vec4 rise_across = (vec4(-1.0, 0.0, 1.0, 2.0) - within.x) * slope.x, rise_down = (vec4(-1.0, 0.0, 1.0, 2.0) - within.y) * slope.y;
    float lit = 0.0;
    [[unroll]] for (uint quad = 0u; quad < 4u; quad++) {
        bool right = (quad & 1u) != 0u, lower = quad >= 2u;
        vec2 uv = (corner + 2.0 * vec2(right, lower)) / cascade.size;
        vec4 casters = textureGather(sampler2D(textures[cascade.image], samplers[FIXED_SAMPLER_NEAREST]), uv) * cascade.range;
        vec4 rise = (right ? rise_across.zwwz : rise_across.xyyx) + (lower ? rise_down.wwzz : rise_down.yyxx);
        vec4 weights = (right ? across.zwwz : across.xyyx) * (lower ? down.wwzz : down.yyxx);
        lit += dot(weights, step(casters, point.z + max(rise, 0.0)));
    }
    return lit;
}

// From 0, in shadow, to 1. `normal` is on the side of the surface that faces the light.
float sun_visibility(Ptr_Lighting lighting, vec3 position, vec3 normal) {
    // The view's coarser form of a surface can lie inside the cascade's.
    position += normal * lighting.at[0].lod_slack * mix(1.0, length(position), lighting.at[0].eye.w);
    float lit = 0.0, left = 1.0;
    for (uint index = 0u; index < lighting.at[0].cascade_count && left > 0.0; index++) {
        Cascade cascade = lighting.at[0].cascades[index];
        mat3x4 rows = mat3x4(cascade.rows[0], cascade.rows[1], cascade.rows[2]);
        vec3 tilt = vec4(normal * cascade.texel, 0.0) * rows;
        vec3 point = vec4(position, 1.0) * rows + NORMAL_OFFSET * tilt + vec3(0.0, 0.0, DEPTH_OFFSET);
        float inside = -greatest(-vec3(min(point.xy, cascade.size - point.xy), point.z)) - 2.0;
        float share = saturate(inside / (CASCADE_BLEND * cascade.size));
        if (share > 0.0) {
            lit += left * share * filter_shadow(cascade, point, -tilt.xy / max(tilt.z, 0.1));
            left *= 1.0 - share;
        }
    }
    return lit + left;
}
