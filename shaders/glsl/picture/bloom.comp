// Shrinks a picture's radiance under a Gaussian, which is wide enough that bilinear filtering enlarges it smoothly.

#include "layout/lighting.glsl"
#include "layout/picture.glsl"
#include "lib/bindless.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;
layout(push_constant, scalar) uniform Push { BloomPush push; };

const int SIDE = 8;
// A glint that lasts one frame should not flash its surroundings.
const float CEILING = 40.0;

void main() {
    if (any(greaterThanEqual(gl_GlobalInvocationID.xy, push.size))) return;
    vec4 sum = vec4(0.0);
    for (int tap = 0; tap < SIDE * SIDE; tap++) {
        // Each tap averages 2x2 texels of the source.
        vec2 offset = (vec2(tap % SIDE, tap / SIDE) - 0.5 * float(SIDE - 1)) * 2.0 / float(BLOOM_SHRINK);
        vec2 uv = (vec2(gl_GlobalInvocationID.xy) + 0.5 + offset) / vec2(push.size);
        vec4 color = textureLod(sampler2D(textures[push.source], samplers[FIXED_SAMPLER_LINEAR]), uv, 0.0);
        sum += vec4(min(color.rgb, CEILING) * color.a, 1.0) * exp(-0.7 * dot(offset, offset));
    }
    imageStore(images[push.target], ivec2(gl_GlobalInvocationID.xy), sum / sum.a);
}
