// Projects a small mip of the reflection map onto spherical harmonics, in one workgroup.

#include "lib/sky.glsl"
#include "sky/push.glsl"

// Each harmonic's squared constant, times the share of its band that a matte surface returns (1, 2/3 and 1/4).
const float FACTORS[9] = float[](1.0, 2.0, 2.0, 2.0, 3.75, 3.75, 3.75, 0.3125, 0.9375);
const vec3 WALL_ALBEDO = vec3(0.42, 0.38, 0.32);
const uint LANES = TILE * TILE;

shared vec3 sums[LANES][9];

void main() {
    uint lane = gl_LocalInvocationIndex;
    for (uint term = 0u; term < 9u; term++) sums[lane][term] = vec3(0.0);
    ivec2 size = textureSize(textures[push.source], 0);
    for (int index = int(lane); index < size.x * size.y; index += int(LANES)) {
        ivec2 texel = ivec2(index % size.x, index / size.x);
        vec3 direction = panorama_direction((vec2(texel) + 0.5) / vec2(size));
        float share_of_sphere = length(direction.xz) * 0.5 * PI / float(size.x * size.y);
        vec3 radiance = texelFetch(textures[push.source], texel, 0).rgb * share_of_sphere;
        float basis[9] = harmonics(direction);
        [[unroll]] for (uint term = 0u; term < 9u; term++) sums[lane][term] += radiance * basis[term];
    }
    barrier();
    if (lane >= 9u) return;

    vec3 sum = vec3(0.0);
    for (uint other = 0u; other < LANES; other++) sum += sums[other][lane];
    push.ambient.at[0].harmonics[lane] = sum * FACTORS[lane];
    if (lane == 0u) {
        bool outdoors = push.sky.kind == SKY_KIND_ATMOSPHERE;
        vec3 light = push.sky.light * (outdoors ? transmittance(0.3, push.sky.to_light.y) : vec3(1.0));
        push.ambient.at[0].light = light;
        // A sphere in the sun catches a quarter of the illuminance on average, and half of that is shadowed.
        push.ambient.at[0].bounce = (outdoors ? WALL_ALBEDO : vec3(0.25)) * (0.6 * sum + light / (8.0 * PI));
    }
}
