// Screen-space reflections: where a smooth surface's mirrored ray meets the depth image, what is lit there takes the
// place of the sky.

#include "lib/lighting.glsl"
#include "lighting/push.glsl"

const uint STEPS = 32;
const uint HALVINGS = 5;
// Between these, a sharp reflection gives way to the blurred sky.
const vec2 ROUGHNESS = vec2(0.12, 0.3);
// How far behind a surface a ray still meets it, in pixels.
const float THICKNESS = 10.0;

bool is_behind(vec3 point) { return point.z < depth_at(ivec2(point.xy)); }

// Follows a ray in pixels and depth, in which it is straight. Returns how far to trust the pixel that it meets.
float trace(ivec2 pixel, float depth, vec3 direction, out ivec2 hit) {
    vec2 size = vec2(VIEW.size);
    vec4 clip = VIEW.clip_from_world * vec4(direction, 0.0);
    vec3 start = vec3(vec2(pixel) + 0.5, depth), slope = (clip.xyz - clip_at(pixel, depth).xyz * clip.w) * vec3(0.5 * size, 1.0);
    slope /= max(length(slope.xy), 1e-20);
    vec3 room = mix(start - vec3(0.25, 0.25, 0.0), vec3(size - 0.25, 1.0) - start, greaterThan(slope, vec3(0.0))) / max(abs(slope), 1e-30);
    float reach = -greatest(-room), near = 1.5, far = near;
    if (!(reach > near && reach < 1e5)) return 0.0;

    float noise = fract(pixel_noise(vec2(pixel)) + 0.618034 * float(push.seed));
    for (uint step = 0u; step < STEPS; step++, near = far) {
        far = mix(1.5, reach, square((float(step) + noise) / float(STEPS)));
        if (!is_behind(start + slope * far)) continue;
        vec2 ends = vec2(near, far);
        for (uint halving = 0u; halving < HALVINGS; halving++) {
            float middle = 0.5 * (ends.x + ends.y);
            ends = is_behind(start + slope * middle) ? vec2(ends.x, middle) : vec2(middle, ends.y);
        }
        // A ray that passes behind something goes on.
        vec3 point = start + slope * ends.y;
        hit = ivec2(point.xy);
        vec4 ray = VIEW.world_from_clip * clip_at(hit, start.z + slope.z * ends.x);
        vec4 met = VIEW.world_from_clip * clip_at(hit, depth_at(hit));
        bool is_past = start.z + slope.z * ends.x < depth_at(hit);
        if (is_past && distance(ray.xyz / ray.w, met.xyz / met.w) > THICKNESS * pixel_width(met)) continue;
        // The back of a surface is not on the screen. This is also how a smoothed normal's ray meets its own mesh.
        if (dot(unpack_normal(texelFetch(uint_textures[push.surface], hit, 0)), direction) > 0.0) continue;
        vec2 border = min(point.xy, size - point.xy) / size;
        return ends.y < 2.5 ? 0.0 : smoothstep(0.0, 0.04, min(border.x, border.y));
    }
    return 0.0;
}

// What to add to a pixel.
vec3 correction(ivec2 pixel, float depth) {
    Surface surface = unpack_surface(texelFetch(uint_textures[push.surface], pixel, 0));
    if (surface.unlit || surface.roughness >= ROUGHNESS.y) return vec3(0.0);
    vec4 homogeneous = VIEW.world_from_clip * clip_at(pixel, depth);
    vec3 position = homogeneous.xyz / homogeneous.w;
    Response response = respond(push.lighting, surface, position);
    ivec2 hit;
    float trust = trace(pixel, depth, reflect(-response.to_eye, surface.normal), hit);
    if (trust == 0.0) return vec3(0.0);

    vec3 sky = glossy_sky(push.lighting, response, surface, openness(pixel, homogeneous, surface.normal));
    vec3 share = mirrored_share(response, surface.roughness) * through_haze(push.lighting, position);
    return trust * (1.0 - smoothstep(ROUGHNESS.x, ROUGHNESS.y, surface.roughness)) * share * (texelFetch(textures[push.lit], hit, 0).rgb - sky);
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, ivec2(VIEW.size)))) return;
    vec4 color = texelFetch(textures[push.lit], pixel, 0);
    float depth = depth_at(pixel);
    if (depth > 0.0) color.rgb = clamp(color.rgb + correction(pixel, depth), 0.0, BRIGHTEST);
    imageStore(images[push.target], pixel, color);
}
