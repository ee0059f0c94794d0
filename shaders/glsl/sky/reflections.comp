// Fills one mip of the reflection map: the first from the sky, and each other by blurring the one before.

#include "lib/sky.glsl"
#include "sky/push.glsl"

const uint TAPS = 48;

// What the ground sends back, which takes the place of an atmosphere's lower half.
vec3 ground() {
    vec3 light = push.sky.light * transmittance(0.0, push.sky.to_light.y) * max(push.sky.to_light.y, 0.0) / PI;
    // About half of a landscape is in shadow.
    return GROUND_ALBEDO * (0.6 * light + clear_sky(push.sky, vec3(0.0, 0.4, 0.0)));
}

// Averages all the texels of a panorama under this one, so that a small, bright sun keeps its energy.
vec3 shrink_panorama() {
    ivec2 size = textureSize(textures[push.sky.image], 0), target = ivec2(gl_NumWorkGroups.xy * TILE);
    ivec2 taps = 2 * ((size + 2 * target - 1) / (2 * target));
    vec3 sum = vec3(0.0);
    for (int tap = 0; tap < taps.x * taps.y; tap++) {
        vec2 uv = (vec2(gl_GlobalInvocationID.xy) + (vec2(tap % taps.x, tap / taps.x) + 0.5) / vec2(taps)) / vec2(target);
        sum += textureLod(sampler2D(textures[push.sky.image], samplers[FIXED_SAMPLER_PANORAMA]), uv, 0.0).rgb;
    }
    return push.sky.color * sum / float(taps.x * taps.y);
}

vec3 sharp(vec3 direction) {
    if (push.sky.kind == SKY_KIND_PANORAMA) return shrink_panorama();
    vec3 radiance = sky_radiance(push.sky, direction, vec3(0.0));
    return push.sky.kind == SKY_KIND_ATMOSPHERE ? mix(radiance, ground(), smoothstep(0.0, 0.08, -direction.y)) : radiance;
}

// The source is already blurred to the spacing of the taps, so a few of them leave no blotches.
vec3 blurred(vec3 direction) {
    float alpha = pow(ALPHA_STEP, float(push.level) - float(REFLECTION_LEVELS - 1u));
    vec3 across = normalize(vec3(direction.z, 0.0, -direction.x)), along = cross(direction, across);
    uint taps = push.level == 1u ? TAPS / 4u : TAPS;
    vec4 sum = vec4(0.0);
    for (uint tap = 0u; tap < taps; tap++) {
        // GGX without the far end of its tail, seen along the normal.
        float share = 0.85 * (float(tap) + 0.5) / float(taps), angle = GOLDEN_ANGLE * float(tap);
        vec3 facet = normalize(direction + alpha * sqrt(share / (1.0 - share)) * (cos(angle) * across + sin(angle) * along));
        vec3 light = reflect(-direction, facet);
        sum += vec4(sample_panorama(push.source, light, 0.0), 1.0) * saturate(dot(light, direction));
    }
    return sum.rgb / sum.a;
}

void main() {
    vec3 direction = panorama_direction(target_uv());
    store(min(push.level == 0u ? sharp(direction) : blurred(direction), BRIGHTEST));
}
