// Temporal anti-aliasing: blends this frame's jittered samples into the last result, moved to where it belongs now.

#include "layout/lighting.glsl"
#include "layout/picture.glsl"
#include "lib/bindless.glsl"
#include "lib/gbuffer.glsl"
#include "lib/numbers.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;
layout(push_constant, scalar) uniform Push { AntialiasPush push; };
// Nothing has moved since the history began, so every frame counts alike.
layout(constant_id = 0) const bool STILL = false;

// The most frames that a pixel remembers at rest, and in motion, where each resampling blurs a little.
const vec2 MEMORY = vec2(20.0, 7.0);
// The resampling filter's negative lobes. Catmull-Rom's 0.5 softens a moving picture more.
const float SHARPNESS = 0.62;

// Samples are averaged as they will look, or one very bright one would fill its pixel.
vec4 compress(vec4 color) { return vec4(color.rgb / (1.0 + 0.5 * greatest(color.rgb)), color.a); }
vec4 expand(vec4 color) { return vec4(color.rgb / max(1.0 - 0.5 * greatest(color.rgb), 1e-4), color.a); }

vec4 previous_at(vec2 uv) { return textureLod(sampler2D(textures[push.previous], samplers[FIXED_SAMPLER_LINEAR]), uv, 0.0); }

// A bicubic filter, from five bilinear taps: the corners weigh almost nothing.
vec4 resample(vec2 point, vec2 size) {
    vec2 center = floor(point - 0.5) + 0.5, t = point - center;
    vec2 before = -SHARPNESS * t * (1.0 - t) * (1.0 - t), after = -SHARPNESS * t * t * (1.0 - t), inner = 1.0 - before - after;
    vec2 low = (center - 1.0) / size, high = (center + 2.0) / size;
    vec2 middle = (center + t * (SHARPNESS + t * (3.0 - 2.0 * SHARPNESS - (2.0 - SHARPNESS) * t)) / inner) / size;
    vec4 sum = previous_at(middle) * inner.x * inner.y
        + (previous_at(vec2(low.x, middle.y)) * before.x + previous_at(vec2(high.x, middle.y)) * after.x) * inner.y
        + (previous_at(vec2(middle.x, low.y)) * before.y + previous_at(vec2(middle.x, high.y)) * after.y) * inner.x;
    return max(sum / (inner.x + inner.y - inner.x * inner.y), 0.0);
}

// The pixel with the nearest surface around, so that an object's edge moves with it.
ivec2 foreground(ivec2 pixel, ivec2 size, out float depth) {
    ivec2 nearest = pixel;
    depth = texelFetch(textures[push.depth], pixel, 0).x;
    [[unroll]] for (int corner = 0; corner < 4; corner++) {
        ivec2 other = clamp(pixel + 2 * ivec2(corner & 1, corner >> 1) - 1, ivec2(0), size - 1);
        float found = texelFetch(textures[push.depth], other, 0).x;
        if (found > depth) nearest = other;
        depth = max(depth, found);
    }
    return nearest;
}

// The motion in pixels that the camera alone gives to a point.
vec2 camera_motion(ivec2 pixel, vec2 size, float depth) {
    vec4 clip = vec4((vec2(pixel) + 0.5) * 2.0 / size - 1.0, depth, 1.0);
    vec4 previous = push.view.at[0].previous_clip_from_world * (push.view.at[0].world_from_clip * clip);
    return screen_motion(clip, push.view.at[0].jitter, previous, push.view.at[0].previous_jitter) * size;
}

vec4 blend_moving(ivec2 pixel, ivec2 size, vec4 current, out vec4 trust) {
    vec4 least = current, most = current, mean = vec4(0.0), spread = vec4(0.0), smoothed = vec4(0.0);
    float total = 0.0;
    [[unroll]] for (int tap = 0; tap < 9; tap++) {
        ivec2 offset = ivec2(tap % 3, tap / 3) - 1;
        vec4 color = tap == 4 ? current : compress(texelFetch(textures[push.color], clamp(pixel + offset, ivec2(0), size - 1), 0));
        vec2 away = vec2(offset) - push.view.at[0].jitter * 0.5 * vec2(size);
        float weight = exp(-2.9 * dot(away, away));
        least = min(least, color), most = max(most, color);
        mean += color / 9.0, spread += color * color / 9.0;
        smoothed += color * weight, total += weight;
    }
    spread = sqrt(max(spread - mean * mean, 0.0));

    float depth;
    ivec2 nearest = foreground(pixel, size, depth);
    vec2 motion = texelFetch(textures[push.motion], nearest, 0).xy * vec2(size), point = vec2(pixel) + 0.5 + motion;
    trust = vec4(motion - camera_motion(nearest, vec2(size), depth), 1.0, log2(max(depth, 1e-20)));
    if (push.frames == 0u || point != clamp(point, vec2(0.0), vec2(size))) return smoothed / total;

    // If what was there would have moved differently, by itself or by parallax, it was another surface.
    vec4 before = texelFetch(textures[push.previous_trust], min(ivec2(point), size - 1), 0);
    vec2 would_move = before.xy + camera_motion(nearest, vec2(size), exp2(before.w));
    float speed = length(motion), doubt = saturate((distance(would_move, motion) - 0.15 * speed - 0.25) / 1.5);
    float count = mix(min(before.z, mix(MEMORY.x, MEMORY.y, saturate(speed * 4.0))), 0.0, sqrt(doubt));
    trust.z = count + 1.0;

    vec4 width = spread * mix(3.0, 1.25, saturate(speed * 2.0 + doubt * 4.0));
    vec4 history = clamp(compress(resample(point, vec2(size))), max(least, mean - width), min(most, mean + width));
    return mix(history, mix(current, smoothed / total, 1.0 / sqrt(trust.z)), 1.0 / trust.z);
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy), size = textureSize(textures[push.color], 0);
    if (any(greaterThanEqual(pixel, size))) return;
    vec4 color = compress(texelFetch(textures[push.color], pixel, 0)), trust;
    if (STILL) {
        trust = vec4(0.0, 0.0, push.frames + 1u, log2(max(texelFetch(textures[push.depth], pixel, 0).x, 1e-20)));
        if (push.frames != 0u) color = mix(compress(texelFetch(textures[push.previous], pixel, 0)), color, 1.0 / trust.z);
    } else {
        color = blend_moving(pixel, size, color, trust);
    }

    // One sample that is not a number would otherwise spread through the history for ever.
    color = any(isnan(color)) ? vec4(0.0) : expand(color);
    imageStore(images[push.target], pixel, color);
    imageStore(images[push.history], pixel, color);
    imageStore(images[push.trust], pixel, trust);
}
