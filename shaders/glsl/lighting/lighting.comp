// Lights the G-buffer, and fills in the sky behind it.

#include "lib/lighting.glsl"
#include "lighting/push.glsl"

const float SUN_RADIUS = 0.008;
// Stars are on a grid with this many cells to a radian.
const float STAR_CELLS = 420.0;
// The length of a contact shadow's ray, as a share of the picture's height.
const float CONTACT_REACH = 0.018;
const uint CONTACT_STEPS = 8;

// Follows a short ray to the sun through the depth image, for the shadows that a cascade's offsets lose.
float contact_visibility(ivec2 pixel, vec3 position, float width, vec3 normal) {
    vec3 to_light = push.lighting.at[0].sky.to_light;
    // Near the terminator a smoothed normal's ray dips under the triangles.
    float trust = saturate(6.0 * dot(normal, to_light) - 0.6), reach = CONTACT_REACH * float(VIEW.size.y) * width;
    if (push.contact == 0u || trust == 0.0) return 1.0;

    vec4 start = VIEW.clip_from_world * vec4(position + normal * width, 1.0), ray = VIEW.clip_from_world * vec4(to_light * reach, 0.0);
    vec4 nearer = start + VIEW.clip_from_world * vec4(normalize(VIEW.eye.xyz - position * VIEW.eye.w) * 0.5 * reach, 0.0);
    float thickness = nearer.z / nearer.w - start.z / start.w, noise = fract(pixel_noise(vec2(pixel)) + 0.618034 * float(push.seed));
    float hidden = 0.0;
    [[unroll]] for (uint step = 0u; step < CONTACT_STEPS; step++) {
        float along = (float(step) + noise) / float(CONTACT_STEPS);
        vec4 clip = start + ray * along * (0.3 + 0.7 * along);
        vec3 point = clip.xyz / clip.w;
        float gap = depth_at(ivec2(clamp((point.xy * 0.5 + 0.5) * vec2(VIEW.size), vec2(0.0), vec2(VIEW.size - 1u)))) - point.z;
        if (gap > 0.0 && gap < thickness && all(lessThan(abs(point.xy), vec2(1.0)))) hidden = max(hidden, saturate(3.0 - 3.0 * along));
    }
    return 1.0 - trust * hidden;
}

// The sun or the moon, and the stars.
vec3 heavenly_bodies(Sky sky, vec3 direction) {
    float disc = 1.0 - smoothstep(0.8 * SUN_RADIUS, SUN_RADIUS, distance(direction, sky.to_light));
    vec3 cell = floor(direction * STAR_CELLS);
    uint bits = scramble(ivec3(cell));
    float star = (bits & 255u) == 0u ? saturate(1.0 - 3.0 * distance(direction * STAR_CELLS, cell + 0.5)) : 0.0;
    star *= 90.0 * square(square(float(bits >> 8) / 16777216.0));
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
        vec3 position = homogeneous.xyz / homogeneous.w;
        float sunlit = contact_visibility(pixel, position, pixel_width(homogeneous), surface.normal);
        color = vec4(shade_occluded(push.lighting, surface, position, open, sunlit), !surface.unlit);
    } else {
        color = background(VIEW.eye.w == 0.0 ? -VIEW.eye.xyz : normalize(homogeneous.xyz));
    }
    imageStore(images[push.target], pixel, color);
}
