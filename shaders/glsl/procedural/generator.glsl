// What a generator is written against. It includes this file, then defines:
//
//   struct Strip { ... };                                       whatever one strip's vertices share
//   Plan plan_tile(Tile tile);                                  how many strips a visible tile has
//   Strip make_strip(Tile tile, Plan plan, uint index);
//   Vertex make_vertex(Strip strip, uint index, Moment moment);
//
// Positions are in world units, relative to the camera. Both sides of a strip are drawn. Where BLENDED is defined
// the strips are translucent, and the generator lights them. Otherwise they go into the G-buffer.

#include "layout/procedural.glsl"

layout(push_constant, scalar) uniform Push { GeneratorPush push; };

#include "lib/gbuffer.glsl"
#include "lib/numbers.glsl"
#include "lib/placement.glsl"

// Declares how to read a struct of your own as `Ptr_Name(tile.parameters).at[0]`.
#define DECLARE_PARAMETERS(Name) layout(buffer_reference, scalar) readonly buffer Ptr_##Name { Name at[]; }

// When and where a source is: in this frame or, for motion vectors, in the last.
struct Moment {
    vec2 time;
    Placement placement;
};

struct Tile {
    uint source;
    uint index;
    // Differs between tiles, and never changes.
    uint seed;
    uvec2 parameters;
    Moment now;
};

struct Plan {
    // Up to TILE_STRIPS.
    uint strips;
    // In each: from 3 to STRIP_VERTICES. Each vertex after the second makes a triangle with the two before it.
    uint vertices;
};

#ifdef BLENDED
#include "lib/lighting.glsl"

// The radiance of a white speck, which has no side that faces away from the sun.
vec3 speck_radiance(vec3 position) {
    vec3 sun = push.lighting.at[0].ambient.at[0].light * sun_visibility(push.lighting, position, push.lighting.at[0].sky.to_light);
    return sun * (0.6 / PI) + sky_diffuse(push.lighting, vec3(0.0, 1.0, 0.0));
}

struct Vertex {
    vec3 position;
    // Radiance, not premultiplied, and alpha.
    vec4 color;
    // Alpha falls to nothing where this is on the unit circle.
    vec2 falloff;
};
#else
struct Vertex {
    vec3 position;
    // Its colour, normal and occlusion are interpolated. The rest is taken from a triangle's first vertex.
    Surface surface;
};
#endif

#define SOURCE(index) push.sources.at[index]
#define PATCH(tile) push.patches.at[SOURCE(tile.source).first_patch + tile.index]

// Four coarse random numbers from 0 to 1.
vec4 random4(uint seed) { return unpackUnorm4x8(scramble(seed)); }

// Points that fill the unit cube evenly, however few are taken from the start.
vec3 spread_evenly(uint seed, uint index) {
    uvec3 turns = seed * uvec3(1u, 0x7feb352du, 0x846ca68bu) + index * uvec3(0xd1b54a33u, 0xabc98389u, 0x8cb92ba7u);
    return vec3(turns >> 8) * exp2(-24.0);
}

// How many cycles have passed at `rate` a second, less a whole number that changes only every few minutes. It stays
// precise however long the program has run.
float cycles(Moment moment, float rate) { return fract(moment.time.x * rate) + moment.time.y * rate; }

// The pixels that one world unit covers at the nearest point of a sphere.
float pixels_per_unit(vec3 center, float radius) {
    if (VIEW.cull_eye.w == 0.0) return VIEW.pixels_per_unit;
    return VIEW.pixels_per_unit / max(distance(center, VIEW.cull_eye.xyz) - radius, VIEW.near);
}

vec3 towards_eye(vec3 position) { return normalize(VIEW.eye.xyz - position * VIEW.eye.w); }

// The size of a pixel at a position, in world units.
float pixel_size(vec3 position) { return (VIEW.clip_from_world * vec4(position, 1.0)).w / VIEW.pixels_per_unit; }

vec3 screen_right() { return normalize(VIEW.world_from_clip[0].xyz); }
vec3 screen_down() { return normalize(VIEW.world_from_clip[1].xyz); }

bool grows_on_surface(uint source) { return SOURCE(source).pose.slot != NONE; }

Placement source_placement(uint source) {
    Pose pose = SOURCE(source).pose;
    return pose.slot == NONE ? place(pose.rows, pose.offset, 1.0) : current_placement(pose.slot);
}

Bounds tile_bounds(Tile tile) {
    return grows_on_surface(tile.source) ? PATCH(tile).bounds : SOURCE(tile.source).bounds;
}

// The most pixels that one world unit covers anywhere in a tile.
float pixels_per_unit(Tile tile) {
    Bounds bounds = tile_bounds(tile);
    return pixels_per_unit(world_position(tile.now.placement, bounds.center), bounds.radius * tile.now.placement.scale);
}

// Takes a normal to the world, and scales it as the placement scales the area that it stands for, over `scale` squared.
vec3 world_normal(Placement placement, vec3 normal) {
    mat3 m = placement.linear / placement.scale;
    vec3 x = cross(m[1], m[2]), turned = mat3(x, cross(m[2], m[0]), cross(m[0], m[1])) * normal;
    return dot(x, m[0]) < 0.0 ? -turned : turned;
}

// For a source on a surface: the area of a tile, in world units.
float tile_area(Tile tile) {
    float scale = tile.now.placement.scale;
    return length(world_normal(tile.now.placement, PATCH(tile).area * scale * scale));
}

struct Root {
    // In the source's own space: see `world_position`.
    vec3 point;
    // A unit vector in the world.
    vec3 normal;
    // The surface's vertex colour.
    vec3 color;
};

// For a source on a surface: the point of a tile that strip `index` grows from. Any first few are spread evenly.
Root find_root(Tile tile, uint index) {
    uint first = SOURCE(tile.source).first_facet + PATCH(tile).first_facet, count = PATCH(tile).facet_count;
    vec3 draw = spread_evenly(tile.seed, index);
    float choice = draw.x * float(count);
    uint chosen = first + min(uint(choice), count - 1u);
    if (fract(choice) >= push.facets.at[chosen].chance) chosen = first + push.facets.at[chosen].alias;
    Facet facet = push.facets.at[chosen];

    // The jitter hides the lattice of the sequence.
    vec2 at = fract(draw.yz + 0.1 * random4(tile.seed ^ index).xy);
    if (at.x + at.y > 1.0) at = 1.0 - at;
    vec3 weights = vec3(at, 1.0 - at.x - at.y);
    mat3 normals;
    [[unroll]] for (int corner = 0; corner < 3; corner++) normals[corner] = unpackSnorm4x8(facet.normals[corner]).xyz;
    vec3 color = unpackUnorm4x8(facet.color).rgb;
    return Root(
        mat3(facet.corners[0], facet.corners[1], facet.corners[2]) * weights,
        normalize(world_normal(tile.now.placement, normals * weights + 1e-4)),
        color * color);
}

// Thinning: of a population ranked from 0 to 1, those ranked below `kept` are drawn. This is the factor on the area of
// each that keeps the total, and it falls smoothly to nothing for those about to go.
float thinned_area(float rank, float kept) { return clamp(4.0 - 4.0 * rank / kept, 0.0, 1.0) / (0.875 * kept); }
