// What the sky's passes share: each invocation fills one texel.

#include "layout/lighting.glsl"
#include "lib/bindless.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;
layout(push_constant, scalar) uniform Push { SkyPush push; };

vec2 target_uv() { return (vec2(gl_GlobalInvocationID.xy) + 0.5) / vec2(gl_NumWorkGroups.xy * TILE); }
void store(vec3 color) { imageStore(images[push.target], ivec2(gl_GlobalInvocationID.xy), vec4(color, 1.0)); }
