// Tests the triangles of one meshlet, or of a few smaller ones. Small triangles are rasterized on the spot if
// COMPUTE_RASTER is defined. The rest are listed for the hardware or, where there is none, cut into tiles.

#include "geometry/lists.glsl"
#include "lib/triangle.glsl"

layout(local_size_x = TRIANGLES_WORKGROUP) in;
layout(constant_id = 0) const uint LIST = WORK_MESHLETS;
layout(constant_id = 1) const uint MAX_VERTICES = 256;
layout(constant_id = 2) const uint MAX_TRIANGLES = 256;
layout(constant_id = 3) const bool HAS_HARDWARE = true;

const uint LANES = LANES_FOR(LIST);
const uint MESHLETS = TRIANGLES_WORKGROUP / LANES;

shared vec4 corners[MESHLETS * MAX_VERTICES];
shared uint spilled[MESHLETS];

// This invocation's meshlet: its place in the workgroup, and its slot.
uint mine, slot;

vec4 corner(uint vertex) { return corners[mine * MAX_VERTICES + vertex]; }

void spill() {
    if (atomicExchange(spilled[mine], 1u) == 0u) bin_meshlet(BIN_SPILLED, slot);
}

void list_for_hardware(Placement placement, Meshlet meshlet, uvec3 indices, uint id) {
    uvec4 ballot = subgroupBallot(true);
    uint before = subgroupBallotExclusiveBitCount(ballot), first = VIEW.triangle_limit;
    if (subgroupElect() && PHASE.draws[BIN_TRIANGLES].vertex_count / 3u < first) {
        first = atomicAdd(PHASE.draws[BIN_TRIANGLES].vertex_count, 3u * subgroupBallotBitCount(ballot)) / 3u;
    }
    uint entry = subgroupBroadcastFirst(first) + before;
    if (entry >= VIEW.triangle_limit) {
        spill();
        return;
    }
    PtrMut_uint(push.triangles).at[12u * VIEW.triangle_limit + entry] = id;
    for (uint index = 0u; index < 3u; index++) {
        vec4 on_screen = corner(indices[index]);
        vec4 clip = on_screen;
        if (needs_clipping(on_screen)) clip = clip_position(placement, decode_position(meshlet, indices[index]));
        push.triangles.at[3u * entry + index] = snapped_position(clip, on_screen, placement);
    }
}

#ifdef COMPUTE_RASTER
#include "geometry/pixels.glsl"
#include "geometry/scan.glsl"

// A box of more pixels than this is shared among a team of invocations, so that one does not hold up the rest.
layout(constant_id = 4) const int SOLO_PIXELS = 16;
layout(constant_id = 5) const uint TEAM = 8;

// The small triangles of all the workgroup's meshlets, so that few invocations idle while they are scanned: those for
// one invocation from the start, and those for a team from the end. Their indices count on from meshlet to meshlet.
const uint QUEUE = MESHLETS * MAX_TRIANGLES;
shared uint queue[QUEUE];
shared uint solo_count, team_count;
shared uint slots[MESHLETS];

void queue_small(vec4 a, vec4 b, vec4 c, uvec3 indices, uint triangle) {
    ivec4 box = pixel_box(snap(a), snap(b), snap(c));
    uint entry = pack_triangle(indices + mine * MAX_VERTICES, triangle + mine * MAX_TRIANGLES);
    if ((box.z - box.x + 1) * (box.w - box.y + 1) <= SOLO_PIXELS) queue[atomicAdd(solo_count, 1u)] = entry;
    else queue[QUEUE - 1u - atomicAdd(team_count, 1u)] = entry;
}

void scan_entry(uint entry, uint member, uint team) {
    uvec4 bytes = unpack_triangle(entry);
    uint id = visibility_id(slots[bytes.w / MAX_TRIANGLES], bytes.w % MAX_TRIANGLES);
    scan(corners[bytes.x], corners[bytes.y], corners[bytes.z], id, int(member), int(team));
}

// Teams form from the last invocation, which the others are the least likely to need.
void scan_queue() {
    uint lane = gl_LocalInvocationIndex;
    for (uint index = lane; index < solo_count; index += TRIANGLES_WORKGROUP) scan_entry(queue[index], 0u, 1u);
    for (uint index = (TRIANGLES_WORKGROUP - 1u - lane) / TEAM; index < team_count; index += TRIANGLES_WORKGROUP / TEAM) {
        scan_entry(queue[QUEUE - 1u - index], lane % TEAM, TEAM);
    }
}

void list_tiles(ivec4 box, uint id) {
    uvec2 counts = uvec2(box.zw - box.xy) / RASTER_TILE + 1u;
    uint count = counts.x * counts.y, first = VIEW.triangle_limit;
    if (PHASE.lists[WORK_TILES].count < first) first = reserve(push.phase, WORK_TILES, count, 1u, first);
    for (uint tile = 0u; tile < count && first + tile < VIEW.triangle_limit; tile++) {
        PtrMut_uvec2(push.triangles).at[first + tile] = uvec2(id, tile % counts.x | tile / counts.x << 16);
    }
    if (first + count > VIEW.triangle_limit) spill();
}
#endif

void main() {
    mine = MESHLETS == 1u ? 0u : gl_LocalInvocationIndex / LANES;
    uint first = workgroup_index() * MESHLETS, count = PHASE.lists[LIST].count, lane = gl_LocalInvocationIndex % LANES;
    if (first >= count) return;
    uint entry = min(first + mine, count - 1u);
    slot = Ptr_uint(push.meshlets).at[meshlets_start(LIST) + entry];
    Visible visible = Ptr_Visible(push.visible).at[slot];
    Meshlet meshlet = load_meshlet(visible);
    Placement placement = current_placement(visible.instance);

    // Asked for before the barrier, so that it arrives with the vertices.
    uvec3 indices = decode_triangle(meshlet, min(lane, triangle_count(meshlet) - 1u));
    spilled[mine] = 0u;
#ifdef COMPUTE_RASTER
    slots[mine] = slot;
    solo_count = team_count = 0u;
#endif
    for (uint vertex = lane; vertex < vertex_count(meshlet); vertex += LANES) {
        corners[mine * MAX_VERTICES + vertex] = to_corner(clip_position(placement, decode_position(meshlet, vertex)));
    }
    barrier();

    float side = kept_side(visible);
    for (uint triangle = lane; triangle < triangle_count(meshlet) && first + mine < count; triangle += LANES) {
        if (LANES < MAX_TRIANGLES && triangle != lane) indices = decode_triangle(meshlet, triangle);
        vec4 a = corner(indices.x), b = corner(indices.y), c = corner(indices.z);
        if (!may_show(a, b, c, side)) continue;
#ifdef COMPUTE_RASTER
        if ((visible.bits & VISIBLE_SMALL) != 0u && is_small(a, b, c)) queue_small(a, b, c, indices, triangle);
        else if (!HAS_HARDWARE) list_tiles(clipped_box(a, b, c), visibility_id(slot, triangle));
        else
#endif
        if (may_cover_sample(a, b, c)) list_for_hardware(placement, meshlet, indices, visibility_id(slot, triangle));
    }
#ifdef COMPUTE_RASTER
    barrier();
    scan_queue();
#endif
}
