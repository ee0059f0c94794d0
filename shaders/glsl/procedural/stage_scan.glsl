// A generator's compute rasterizer. An invocation builds one strip of a sheaf and visits the pixels of its triangles.
//
// Blended strips add to sums there. Opaque ones keep the nearest ID, and the same shader then runs over the picture to
// build each pixel's triangle again and write the G-buffer.

#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require

#include "lib/bindless.glsl"
#include "lib/dispatch.glsl"
#include "procedural/strips.glsl"

layout(local_size_x = SHEAF_STRIPS) in;
layout(constant_id = 0) const bool RESOLVES = false;

// An output on the screen. Its position is in pixels from the centre of the first, on the hardware's subpixel grid.
struct Corner {
    vec2 position;
    float depth;
    float reciprocal_w;
    Varyings varyings;
    uvec2 finish;
};

Corner make_corner(Strip strip, uint index, Tile tile, Moment before) {
    Output made = run_generator(strip, index, tile.now, before);
    vec3 ndc = made.clip.xyz / made.clip.w;
    vec2 position = roundEven(ndc.xy * VIEW.subpixels_from_ndc) / 256.0 + 0.5 * vec2(VIEW.size - 1u);
    return Corner(position, ndc.z, 1.0 / made.clip.w, made.varyings, made.finish);
}

// Twice the area that a pixel makes with each edge. Two triangles get exactly opposite numbers for an edge that they share.
vec3 edge_functions(Corner a, Corner b, Corner c, vec2 pixel) {
    vec2 p = a.position - pixel, q = b.position - pixel, r = c.position - pixel;
    precise vec3 edges = vec3(q.x, r.x, p.x) * vec3(r.y, p.y, q.y) - vec3(q.y, r.y, p.y) * vec3(r.x, p.x, q.x);
    return edges;
}

#define MIX(member) (a.varyings.member * weights.x + b.varyings.member * weights.y + c.varyings.member * weights.z)

// `weights` are barycentric coordinates on the screen, in any scale.
Varyings interpolate(Corner a, Corner b, Corner c, vec3 weights) {
    weights *= vec3(a.reciprocal_w, b.reciprocal_w, c.reciprocal_w);
    weights /= weights.x + weights.y + weights.z;
#ifdef BLENDED
    return Varyings(MIX(weighted), MIX(shape));
#else
    return Varyings(MIX(color), MIX(normal), MIX(motion));
#endif
}

#ifdef BLENDED
void add_to_sums(uint pixel, Varyings varyings) {
    vec4 weighted;
    vec2 cover;
    blend(varyings, weighted, cover);
    if (!(cover.x > 0.0)) return;
    float terms[SUM_COUNT] = {weighted.r, weighted.g, weighted.b, weighted.a, cover.x, cover.y};
    [[unroll]] for (uint plane = 0u; plane < SUM_COUNT; plane++, pixel += VIEW.size.x * VIEW.size.y) {
        // Large terms stop halfway to where a sum would wrap.
        if (terms[plane] > 1.0 && push.pixels.at[pixel] >= 1u << 31) continue;
        atomicAdd(push.pixels.at[pixel], uint(clamp(terms[plane], 0.0, 1024.0) * SUM_UNIT + 0.5));
    }
}
#else
// The depth above an ID, which is the tag, the sheaf, the strip and the triangle.
layout(buffer_reference, scalar, buffer_reference_align = 8) buffer StripPixels { uint64_t at[]; };

const uint IDS_PER_TAG = SHEAF_LIMIT * SHEAF_STRIPS * STRIP_VERTICES;

void resolve(uvec2 pixel) {
    if (any(greaterThanEqual(pixel, VIEW.size))) return;
    uvec2 nearest = Ptr_uvec2(push.pixels).at[pixel.y * VIEW.size.x + pixel.x];
    if (nearest.y == 0u || nearest.x / IDS_PER_TAG != push.tag) return;

    uint number = nearest.x % IDS_PER_TAG / STRIP_VERTICES, first = nearest.x % STRIP_VERTICES;
    uvec4 sheaf = push.pieces.at[number / SHEAF_STRIPS];
    Tile tile = load_tile(sheaf.x, sheaf.y);
    Moment before = moment_before(tile);
    Strip strip = make_strip(tile, unpack_plan(sheaf.w), sheaf.z + number % SHEAF_STRIPS);
    Corner corners[3];
    [[unroll]] for (uint index = 0u; index < 3u; index++) corners[index] = make_corner(strip, first + index, tile, before);
    vec3 weights = abs(edge_functions(corners[0], corners[1], corners[2], vec2(pixel))) + 1e-12;
    Varyings varyings = interpolate(corners[0], corners[1], corners[2], weights);
    imageStore(gbuffers[push.targets.x], ivec2(pixel), pack_varyings(varyings, corners[0].finish));
    imageStore(images[push.targets.y], ivec2(pixel), varyings.motion.xyxy);
}
#endif

void scan(Corner a, Corner b, Corner c, uint id) {
    vec2 first = max(ceil(min(a.position, min(b.position, c.position))), 0.0);
    vec2 last = min(floor(max(a.position, max(b.position, c.position))), vec2(VIEW.size - 1u));
    float area = edge_functions(a, b, c, c.position).z;
    if (!(abs(area) > 0.0 && first.x <= last.x && first.y <= last.y)) return;

    // A pixel on an edge belongs to the triangle on its right or, if the edge is level, below it.
    float side = sign(area);
    vec3 xs = vec3(a.position.x, b.position.x, c.position.x), ys = vec3(a.position.y, b.position.y, c.position.y);
    vec3 per_x = (ys.yzx - ys.zxy) * side, per_y = (xs.zxy - xs.yzx) * side;
    vec3 least = 1e-20 * vec3(lessThanEqual(mix(per_x, per_y, equal(per_x, vec3(0.0))), vec3(0.0)));

    // One loop rather than two, so that invocations with boxes of different shapes stay in step.
    for (vec2 pixel = first; pixel.y <= last.y; pixel = pixel.x < last.x ? pixel + vec2(1.0, 0.0) : vec2(first.x, pixel.y + 1.0)) {
        vec3 edges = edge_functions(a, b, c, pixel) * side;
        if (any(lessThan(edges, least))) continue;
        float depth = a.depth + (edges.y * (b.depth - a.depth) + edges.z * (c.depth - a.depth)) / abs(area);
        if (!(depth <= 1.0 && depth > texelFetch(textures[push.depth], ivec2(pixel), 0).x)) continue;
        uint index = uint(pixel.y) * VIEW.size.x + uint(pixel.x);
#ifdef BLENDED
        add_to_sums(index, interpolate(a, b, c, edges));
#else
        atomicMax(StripPixels(push.pixels).at[index], packUint2x32(uvec2(push.tag * IDS_PER_TAG + id, floatBitsToUint(depth))));
#endif
    }
}

void main() {
#ifndef BLENDED
    if (RESOLVES) {
        const uvec2 TILE = uvec2(STRIP_TILE_WIDTH, STRIP_TILE_HEIGHT);
        for (uint index = gl_LocalInvocationIndex; index < TILE.x * TILE.y; index += SHEAF_STRIPS) {
            resolve(gl_WorkGroupID.xy * TILE + uvec2(index % TILE.x, index / TILE.x));
        }
        return;
    }
#endif
    uint entry = workgroup_index(), lane = gl_LocalInvocationIndex;
    if (entry >= min(push.counters.at[0].sheaves.count, SHEAF_LIMIT)) return;
    uvec4 sheaf = push.pieces.at[entry];
    Plan plan = unpack_plan(sheaf.w);
    Tile tile = load_tile(sheaf.x, sheaf.y);
    if (sheaf.z + lane >= plan.strips) return;

    Strip strip = make_strip(tile, plan, sheaf.z + lane);
    Corner a, b;
    for (uint index = 0u; index < plan.vertices; index++) {
        Corner c = make_corner(strip, index, tile, tile.now);
        if (index >= 2u) scan(a, b, c, (entry * SHEAF_STRIPS + lane) * STRIP_VERTICES + index - 2u);
        a = b;
        b = c;
    }
}
