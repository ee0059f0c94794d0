// The radiance that comes from infinitely far, and the forms in which it is stored.

#include "layout/lighting.glsl"
#include "lib/atmosphere.glsl"
#include "lib/bindless.glsl"

const float CLOUD_HEIGHT = 3.0;
// Each mip of the reflection map suits a GGX alpha this many times that of the last, up to 1.
const float ALPHA_STEP = 2.6;

// Equirectangular, with -Z in the middle.
vec2 panorama_uv(vec3 direction) {
    return vec2(0.5 + atan(direction.x, 1e-20 - direction.z) / (2.0 * PI), acos(clamp(direction.y, -1.0, 1.0)) / PI);
}

vec3 panorama_direction(vec2 uv) {
    float turn = (uv.x - 0.5) * 2.0 * PI, tilt = uv.y * PI;
    return vec3(sin(turn) * sin(tilt), cos(tilt), -cos(turn) * sin(tilt));
}

vec3 sample_panorama(uint image, vec3 direction, float level) {
    return textureLod(sampler2D(textures[image], samplers[FIXED_SAMPLER_PANORAMA]), panorama_uv(direction), level).rgb;
}

// The real spherical harmonics up to the second band, without their constant factors.
float[9] harmonics(vec3 d) {
    return float[](1.0, d.x, d.y, d.z, d.x * d.y, d.y * d.z, d.z * d.x, 3.0 * d.y * d.y - 1.0, d.x * d.x - d.z * d.z);
}

// The atmosphere without clouds. Below the horizon it stays as it is there.
vec3 clear_sky(Sky sky, vec3 direction) {
    float towards = dot(direction.xz, sky.to_sun.xz) / max(length(direction.xz) * length(sky.to_sun.xz), 1e-9);
    vec2 uv = sqrt(max(vec2(0.5 - 0.5 * towards, direction.y), 0.0));
    return textureLod(sampler2D(textures[sky.image], samplers[FIXED_SAMPLER_LINEAR]), uv, 0.0).rgb;
}

float value_noise(vec2 point) {
    vec2 within = smoothstep(0.0, 1.0, fract(point));
    uvec2 cell = uvec2(ivec2(floor(point)));
    uvec4 bits = (cell.x + uvec4(0, 1, 0, 1)) * 0x9e3779b1u ^ (cell.y + uvec4(0, 0, 1, 1)) * 0x85ebca77u;
    vec4 corners = vec4((bits ^ bits >> 15) * 0x846ca68bu >> 8) / 16777216.0;
    return mix(mix(corners.x, corners.y, within.x), mix(corners.z, corners.w, within.x), within.y);
}

float cloud_noise(vec2 point, uint octaves) {
    float sum = 0.5, amplitude = 0.5;
    for (uint octave = 0u; octave < octaves; octave++, amplitude *= 0.54) {
        sum += amplitude * (value_noise(point) - 0.5);
        point = mat2(1.7, 1.25, -1.25, 1.7) * point + 7.3;
    }
    return sum;
}

// A thin layer of cloud in front of `behind`.
vec3 add_clouds(Sky sky, vec3 direction, vec3 behind, vec3 clear) {
    if (sky.clouds <= 0.0 || direction.y <= 0.0) return behind;
    float distance = length_below(CLOUD_HEIGHT, 0.0, direction.y);
    // Clouds have height, so they flatten less towards the horizon than a painted ceiling would.
    vec2 point = direction.xz / (direction.y + 0.16) * 1.5 + vec2(11.0, 4.0);
    float edge = mix(0.72, 0.3, sky.clouds), depth = cloud_noise(point, 7u) - edge;
    if (depth <= 0.0) return behind;

    float sunward = max(cloud_noise(point + 0.16 * sky.to_light.xz, 4u) - edge, 0.0);
    float phase = 0.26 + 0.45 * forward_phase(dot(direction, sky.to_light), 0.6);
    vec3 direct = sky.light * transmittance(CLOUD_HEIGHT, sky.to_light.y) * phase * exp(-5.5 * sunward - 2.0 * depth);
    vec3 cloud = direct + 0.8 * mix(clear, clear_sky(sky, vec3(0.0, 1.0, 0.0)), 0.5);
    return mix(behind, mix(clear, cloud, exp(-distance / 55.0)), smoothstep(0.0, 0.16, depth));
}

float soft_lamp(vec3 direction, vec3 towards, float cosine) {
    return smoothstep(cosine - 0.03, cosine + 0.03, dot(direction, normalize(towards)));
}

// A white, matte surface comes out close to white from above, and about half as bright from below.
float studio(vec3 direction) {
    return mix(0.3, 0.52, smoothstep(-0.5, 0.4, direction.y))
        + 2.2 * soft_lamp(direction, vec3(-0.5, 0.7, 0.55), 0.94)
        + 1.6 * soft_lamp(direction, vec3(0.85, 0.25, 0.45), 0.94)
        + 2.4 * soft_lamp(direction, vec3(0.35, 0.5, -0.8), 0.93)
        + 1.2 * soft_lamp(direction, vec3(-0.9, 0.15, -0.35), 0.95);
}

// `beyond_the_air` is what an atmosphere shows between its clouds: the sun, the moon or a star.
vec3 sky_radiance(Sky sky, vec3 direction, vec3 beyond_the_air) {
    if (sky.kind == SKY_KIND_STUDIO) return sky.color * studio(direction);
    if (sky.kind == SKY_KIND_PANORAMA) return sky.color * sample_panorama(sky.image, direction, 0.0);
    if (sky.kind == SKY_KIND_UNIFORM) return sky.color;
    vec3 clear = clear_sky(sky, direction);
    return add_clouds(sky, direction, clear + beyond_the_air, clear);
}
