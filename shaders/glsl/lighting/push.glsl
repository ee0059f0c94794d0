// What the passes over the G-buffer share.

#include "layout/lighting.glsl"
#include "lib/bindless.glsl"
#include "lib/gbuffer.glsl"
#include "lib/numbers.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;
layout(push_constant, scalar) uniform Push { LightingPush push; };

#include "lib/placement.glsl"

vec4 clip_at(ivec2 pixel, float depth) { return vec4((vec2(pixel) + 0.5) * 2.0 / vec2(VIEW.size) - 1.0, depth, 1.0); }
float depth_at(ivec2 pixel) { return texelFetch(textures[push.depth], pixel, 0).x; }

// The width in the world of a pixel at a point.
float pixel_width(vec4 homogeneous) { return (VIEW.eye.w == 0.0 ? 1.0 : 1.0 / homogeneous.w) / VIEW.pixels_per_unit; }

// Smooths and enlarges the ambient occlusion, with those of its texels that lie on this pixel's plane.
float openness(ivec2 pixel, vec4 homogeneous, vec3 normal) {
    if (push.slices == 0u) return 1.0;
    vec4 plane = vec4(normal, -dot(normal, homogeneous.xyz) / homogeneous.w) * VIEW.world_from_clip;
    plane /= homogeneous.w * pixel_width(homogeneous);
    vec2 sum = vec2(0.0);
    [[unroll]] for (int tap = 0; tap < 9; tap++) {
        ivec2 texel = clamp(pixel / 2 + ivec2(tap % 3, tap / 3) - 1, ivec2(0), ivec2(VIEW.size - 1u) / 2);
        vec2 found = texelFetch(textures[push.occlusion], texel, 0).xy;
        sum += vec2(found.x, 1.0) / (1.0 + min(square(dot(plane, clip_at(2 * texel, found.y))), 1e12));
    }
    return sum.x / sum.y;
}
