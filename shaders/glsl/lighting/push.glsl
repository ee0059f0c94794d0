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
