// Meters the picture at a grid of points, in one workgroup, and moves the exposure towards what suits it.

#include "layout/picture.glsl"
#include "lib/bindless.glsl"
#include "lib/numbers.glsl"

const uint SIDE = 16;
const uint ROUNDS = 4;

layout(local_size_x = SIDE, local_size_y = SIDE) in;
layout(push_constant, scalar) uniform Push { ExposurePush push; };

shared vec2 sums[SIDE * SIDE];

void main() {
    // The mean of square roots follows neither a few lamps nor a few black corners.
    vec2 sum = vec2(0.0), size = vec2(textureSize(textures[push.color], 0));
    [[unroll]] for (uint round = 0u; round < ROUNDS * ROUNDS; round++) {
        vec2 uv = (vec2(gl_LocalInvocationID.xy * ROUNDS + uvec2(round % ROUNDS, round / ROUNDS)) + 0.5) / float(SIDE * ROUNDS);
        vec4 color = texelFetch(textures[push.color], ivec2(uv * size), 0);
        if (luminance(color.rgb) >= 0.0) sum += vec2(sqrt(min(luminance(color.rgb), BRIGHTEST)), 1.0) * color.a;
    }
    uint lane = gl_LocalInvocationIndex;
    sums[lane] = sum;
    for (uint gap = SIDE * SIDE / 2u; gap != 0u; gap /= 2u) {
        barrier();
        if (lane < gap) sums[lane] += sums[lane + gap];
    }
    if (lane != 0u) return;

    float wanted = clamp(sums[0].x > 0.0 ? push.grey / square(sums[0].x / sums[0].y) : 1.0, push.limits.x, push.limits.y);
    push.exposure.at[0] = push.rate >= 1.0 ? wanted : exp2(mix(log2(push.exposure.at[0]), log2(wanted), push.rate));
}
