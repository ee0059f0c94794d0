// Frustum and occlusion tests. They work on the clip matrix alone, so they hold for any projection and any transform.

#include "layout/geometry.glsl"
#include "lib/placement.glsl"

// A shader may read more texels for a tighter test.
#ifndef TAPS
#define TAPS PYRAMID_TAPS
#endif

// Bounds in clip space: the centre, and how each clip coordinate changes along the object's axes.
struct Projected {
    vec4 center;
    mat4x3 gradients;
    vec3 half_extent;
    float radius;
};

// The pixels whose centres bounds may cover, and their nearest depth.
struct Footprint {
    ivec2 first;
    ivec2 last;
    float depth;
};

Projected project(mat4 clip_from_world, Placement placement, Bounds bounds) {
    vec3 reach = abs(bounds.center) + abs(placement.translation) / placement.scale;
    float rounding = 5e-7 * (reach.x + reach.y + reach.z + bounds.radius);
    return Projected(
        clip_from_world * vec4(world_position(placement, bounds.center), 1.0),
        transpose(mat3x4(clip_from_world) * placement.linear),
        bounds.half_extent + rounding,
        bounds.radius + rounding);
}

// The most that a linear function differs, within the bounds, from its value at their centre.
float spread(Projected bounds, vec3 gradient) {
    return min(dot(abs(gradient), bounds.half_extent), length(gradient * bounds.radius));
}

bool outside_frustum(Projected bounds) {
    vec4 c = bounds.center;
    mat4x3 g = bounds.gradients;
    // Only the nearer of two opposite planes can reject what is in front of the camera.
    bool beside = c.w - abs(c.x) < -spread(bounds, g[3] - sign(c.x) * g[0]);
    bool above = c.w - abs(c.y) < -spread(bounds, g[3] - sign(c.y) * g[1]);
    bool behind = c.w - c.z < -spread(bounds, g[3] - g[2]);
    return beside || above || behind || c.z < -spread(bounds, g[2]);
}

// False if the bounds reach the near plane, and so may cover anything.
bool find_footprint(Projected bounds, out Footprint footprint) {
    vec4 c = bounds.center;
    mat4x3 g = bounds.gradients;
    float least_w = c.w - spread(bounds, g[3]);
    if (!(least_w > 0.0)) return false;

    vec3 ndc = c.xyz / c.w;
    vec3 extent = vec3(
        spread(bounds, g[0] - ndc.x * g[3]),
        spread(bounds, g[1] - ndc.y * g[3]),
        spread(bounds, g[2] - ndc.z * g[3])) / least_w;
    vec2 size = vec2(VIEW.size);
    vec2 center = (ndc.xy * 0.5 + 0.5) * size - 0.5;
    // Rasterizers move a vertex by up to half a subpixel.
    vec2 half_size = extent.xy * 0.5 * size + 1.0 / 128.0;
    footprint.first = ivec2(clamp(ceil(center - half_size), vec2(0.0), size));
    footprint.last = ivec2(clamp(floor(center + half_size), vec2(-1.0), size - 1.0));
    footprint.depth = (ndc.z + extent.z) * 1.00001;
    return footprint.depth < 1.0;
}

bool is_empty(Footprint footprint) { return any(greaterThan(footprint.first, footprint.last)); }

// True if the bounds can show in no pixel of the view that built the pyramid.
bool is_hidden(Projected bounds, Ptr_uint pyramid) {
    Footprint footprint;
    if (!find_footprint(bounds, footprint)) return false;
    if (is_empty(footprint)) return true;

    // The finest level at which the taps cover the footprint.
    ivec2 span = footprint.last - footprint.first;
    int shift = max(findMSB(uint(max(span.x, span.y)) / TAPS) + 1, 1);
    if (any(greaterThanEqual((footprint.last >> shift) - (footprint.first >> shift), ivec2(TAPS)))) shift++;
    uvec2 first = footprint.first >> shift, last = footprint.last >> shift;
    uvec2 level = VIEW.pyramid_levels[shift - 1];

    uint farthest = ~0u;
    [[unroll]] for (uint y = 0; y < TAPS; y++) {
        uint row = level.x + min(first.y + y, last.y) * level.y;
        [[unroll]] for (uint x = 0; x < TAPS; x++) {
            farthest = min(farthest, pyramid.at[row + min(first.x + x, last.x)]);
        }
    }
    return footprint.depth < uintBitsToFloat(farthest);
}
