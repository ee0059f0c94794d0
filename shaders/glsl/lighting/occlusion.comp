// Ambient occlusion at half size, after Therrien et al., "Screen Space Indirect Lighting with Visibility Bitmask".
//
// Every length is a share of the picture or of the distance to a sample, so it suits a scene of any scale.

#include "lighting/push.glsl"

const uint STEPS = 6;
// How far to look, as a share of the picture's height.
const float REACH = 0.2;
// An occluder is taken to be this much thicker than it is far away across the screen.
const float THICKNESS = 4.0;
// Makes up for the occluders that fall between the samples or off the screen.
const float STRENGTH = 1.5;

// The first of 32 sectors of a slice beyond a direction. They are even in the sine, which weighs them as Lambert does.
uint sector(vec3 offset, vec3 tangent, vec3 normal, float side) {
    vec2 planar = vec2(dot(offset, tangent), dot(offset, normal));
    return uint(16.5 + 16.0 * (planar.y > 0.0 ? normalize(planar).x : side));
}

uint sectors_below(uint end) { return end >= 32u ? ~0u : (1u << end) - 1u; }

float search(ivec2 pixel, float depth) {
    mat4 world_from_clip = VIEW.world_from_clip;
    vec4 homogeneous = world_from_clip * clip_at(pixel, depth);
    vec3 position = homogeneous.xyz / homogeneous.w, to_eye = normalize(VIEW.eye.xyz - position * VIEW.eye.w);
    vec3 normal = unpack_normal(texelFetch(uint_textures[push.surface], pixel, 0));
    float width = pixel_width(homogeneous), octaves = log2(max(REACH * float(VIEW.size.y), 4.0) / 2.0);
    vec2 noise = vec2(pixel_noise(vec2(gl_GlobalInvocationID.xy)), pixel_noise(vec2(gl_GlobalInvocationID.yx) + 19.0));
    noise = fract(noise + float(push.seed) * vec2(0.7548777, 0.5698403));

    uint hidden = 0u;
    for (uint slice = 0u; slice < push.slices; slice++) {
        float angle = PI * (float(slice) + noise.x) / float(push.slices);
        vec2 heading = vec2(cos(angle), sin(angle));
        vec3 sideways = (world_from_clip * vec4(heading / vec2(VIEW.size), 0.0, 0.0)).xyz;
        vec3 tangent = normalize(cross(normal, cross(normalize(sideways), to_eye)) + 1e-9);
        uint mask = 0u;
        for (uint tap = 0u; tap < 2u * STEPS; tap++) {
            float side = (tap & 1u) == 0u ? 1.0 : -1.0;
            float pixels = 2.0 * exp2(octaves * (float(tap / 2u) + fract(noise.y + 0.5 * float(slice))) / float(STEPS));
            ivec2 other = pixel + ivec2(round(side * pixels * heading));
            if (any(greaterThanEqual(uvec2(other), VIEW.size))) continue;
            float other_depth = depth_at(other);
            if (other_depth <= 0.0) continue;
            vec4 found = world_from_clip * clip_at(other, other_depth);
            vec3 offset = (found.xyz / found.w - position) / width;
            uint front = sector(offset, tangent, normal, side), back = sector(offset - to_eye * THICKNESS * pixels, tangent, normal, side);
            mask |= sectors_below(front) ^ sectors_below(back);
        }
        hidden += bitCount(mask);
    }
    return pow(max(1.0 - float(hidden) / float(32u * push.slices), 1e-3), STRENGTH);
}

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy), pixel = 2 * texel;
    if (any(greaterThanEqual(pixel, ivec2(VIEW.size)))) return;
    float depth = depth_at(pixel);
    imageStore(images[push.target], texel, vec4(depth > 0.0 ? search(pixel, depth) : 1.0, depth, 0.0, 0.0));
}
