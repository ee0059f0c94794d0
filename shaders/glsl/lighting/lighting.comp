// Lights the G-buffer, and fills in the sky behind it.

#include "lib/lighting.glsl"
#include "lighting/push.glsl"

const float SUN_RADIUS = 0.008;

// The sun or the moon, and the stars.
vec3 heavenly_bodies(Sky sky, vec3 direction) {
    float disc = 1.0 - smoothstep(0.8 * SUN_RADIUS, SUN_RADIUS, distance(direction, sky.to_light));
    vec3 cell = floor(direction * 240.0);
    uint bits = scramble(ivec3(cell));
    float star = (bits & 127u) == 0u ? saturate(1.0 - 3.0 * distance(direction * 240.0, cell + 0.5)) : 0.0;
    star *= 120.0 * square(square(float(bits >> 8) / 16777216.0));
    if (direction.y < 0.0 || disc + star == 0.0) return vec3(0.0);
    return (40.0 * disc * sky.light + star * luminance(sky.color)) * transmittance(0.3, direction.y);
}

vec4 background(vec3 direction) {
    if (push.lighting.at[0].background.w != 0.0) return vec4(push.lighting.at[0].background.rgb, 0.0);
    Sky sky = push.lighting.at[0].sky;
    return vec4(min(sky_radiance(sky, direction, heavenly_bodies(sky, direction)), BRIGHTEST), 1.0);
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, ivec2(VIEW.size)))) return;
    float depth = depth_at(pixel);
    vec4 color, homogeneous = VIEW.world_from_clip * clip_at(pixel, depth);
    if (depth > 0.0) {
        Surface surface = unpack_surface(texelFetch(uint_textures[push.surface], pixel, 0));
        float open = openness(pixel, homogeneous, surface.normal);
        color = vec4(shade_occluded(push.lighting, surface, homogeneous.xyz / homogeneous.w, open), !surface.unlit);
    } else {
        color = background(VIEW.eye.w == 0.0 ? -VIEW.eye.xyz : normalize(homogeneous.xyz));
    }
    imageStore(images[push.target], pixel, color);
}
