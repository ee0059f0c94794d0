// Rasterizes the small triangles of a bin's meshlets. A meshlet with a large triangle is left to the hardware whole
// or, where there is none, has those cut into tiles. Needs a `write_pixel`, a `begin_meshlet` and a `begin_triangle`.

#include "geometry/scan.glsl"

layout(local_size_x = ALPHA_WORKGROUP) in;
layout(constant_id = 3) const bool HAS_HARDWARE = true;

shared vec4 corners[MAX_VERTICES];
// Small triangles from the start, and large ones from the end.
shared uint queue[MAX_TRIANGLES];
shared uint small_count, large_count, tile_count, next_tile;
// The most columns in the box of a small one.
shared int widest;

uvec2 tiles_of(vec4 a, vec4 b, vec4 c) {
    ivec4 box = clipped_box(a, b, c);
    return uvec2(box.zw - box.xy) / RASTER_TILE + 1u;
}

void queue_triangles(Visible visible, Meshlet meshlet) {
    float side = kept_side(visible);
    for (uint triangle = gl_LocalInvocationIndex; triangle < triangle_count(meshlet); triangle += gl_WorkGroupSize.x) {
        uvec3 indices = decode_triangle(meshlet, triangle);
        vec4 a = corners[indices.x], b = corners[indices.y], c = corners[indices.z];
        if (!may_show(a, b, c, side) || !may_cover_sample(a, b, c)) continue;
        if (is_small(a, b, c)) {
            ivec4 box = pixel_box(snap(a), snap(b), snap(c));
            atomicMax(widest, box.z - box.x + 1);
            queue[atomicAdd(small_count, 1u)] = pack_triangle(indices, triangle);
        } else {
            uvec2 tiles = HAS_HARDWARE ? uvec2(0u) : tiles_of(a, b, c);
            atomicAdd(tile_count, tiles.x * tiles.y);
            queue[MAX_TRIANGLES - 1u - atomicAdd(large_count, 1u)] = pack_triangle(indices, triangle);
        }
    }
}

void leave_meshlet(uint slot) {
    push.bins.at[bin_start(BIN + 1u) + atomicAdd(PHASE.draws[BIN + 1u].instance_count, 1u)] = slot;
}

// Lists all of a meshlet's tiles or none, since nothing may be blended twice.
void list_tiles(uint slot) {
    if (gl_LocalInvocationIndex == 0u) next_tile = TILE_COUNT < ALPHA_TILES ? atomicAdd(TILE_COUNT, tile_count) : ALPHA_TILES;
    barrier();
    bool fits = next_tile + tile_count <= ALPHA_TILES;
    barrier();
    if (!fits && gl_LocalInvocationIndex == 0u) leave_meshlet(slot);
    for (uint entry = gl_LocalInvocationIndex; entry < large_count; entry += gl_WorkGroupSize.x) {
        uvec4 bytes = unpack_triangle(queue[MAX_TRIANGLES - 1u - entry]);
        uvec2 tiles = tiles_of(corners[bytes.x], corners[bytes.y], corners[bytes.z]);
        uint count = tiles.x * tiles.y, first = atomicAdd(next_tile, count);
        for (uint tile = 0u; tile < count && first + tile < ALPHA_TILES; tile++) {
            // No triangle has a tile in the last row.
            push.tiles.at[first + tile] = uvec2(visibility_id(slot, bytes.w), fits ? tile % tiles.x | tile / tiles.x << 16 : ~0u);
        }
    }
}

// A team of invocations takes each triangle, a column each. It is wider for wide triangles, and for few.
void scan_small(uint slot) {
    uint team = 1u << findMSB(clamp(max(uint(widest) / 2u, gl_WorkGroupSize.x / small_count), 1u, 32u));
    for (uint entry = gl_LocalInvocationIndex / team; entry < small_count; entry += gl_WorkGroupSize.x / team) {
        uvec4 bytes = unpack_triangle(queue[entry]);
        vec4 a = corners[bytes.x], b = corners[bytes.y], c = corners[bytes.z];
        begin_triangle(a, b, c, bytes.xyz);
        scan(a, b, c, visibility_id(slot, bytes.w), int(gl_LocalInvocationIndex % team), int(team));
    }
}

void draw_meshlet(uint slot) {
    uint lane = gl_LocalInvocationIndex;
    Visible visible = push.visible.at[slot];
    Meshlet meshlet = load_meshlet(visible);
    Placement placement = current_placement(visible.instance);
    if (lane == 0u) small_count = large_count = tile_count = widest = 0;
    for (uint vertex = lane; vertex < vertex_count(meshlet); vertex += gl_WorkGroupSize.x) {
        corners[vertex] = to_corner(clip_position(placement, decode_position(meshlet, vertex)));
    }
    barrier();
    queue_triangles(visible, meshlet);
    barrier();

    if (large_count > 0u) {
        if (!HAS_HARDWARE) list_tiles(slot);
        else if (lane == 0u) leave_meshlet(slot);
    }
    if (small_count > 0u && !(HAS_HARDWARE && large_count > 0u)) {
        begin_meshlet(visible, meshlet);
        scan_small(slot);
    }
}

void main() {
    uint count = PHASE.draws[BIN].instance_count;
    if (gl_WorkGroupID.x >= count) return;
    for (uint entry = gl_WorkGroupID.x; entry < count; entry += gl_NumWorkGroups.x) {
        // As in `draw_tiles`, the index stays in range for lavapipe.
        draw_meshlet(Ptr_uint(push.bins).at[bin_start(BIN) + min(entry, count - 1u)]);
        barrier();
    }
}
