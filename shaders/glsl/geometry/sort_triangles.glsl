// Tests the triangles of one meshlet. Small ones are rasterized on the spot if COMPUTE_RASTER is defined, and the rest
// are listed for the hardware.

#include "geometry/lists.glsl"
#include "lib/triangle.glsl"

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint MAX_VERTICES = 256;
layout(constant_id = 2) const uint MAX_TRIANGLES = 256;

shared vec4 corners[MAX_VERTICES];
shared uint spilled;

void list_for_hardware(uint slot, uint triangle) {
    uvec4 ballot = subgroupBallot(true);
    uint before = subgroupBallotExclusiveBitCount(ballot), first = VIEW.triangle_limit;
    if (subgroupElect() && PHASE.draws[BIN_TRIANGLES].vertex_count / 3u < first) {
        first = atomicAdd(PHASE.draws[BIN_TRIANGLES].vertex_count, 3u * subgroupBallotBitCount(ballot)) / 3u;
    }
    uint entry = subgroupBroadcastFirst(first) + before;
    if (entry < VIEW.triangle_limit) push.bins.at[bin_start(BIN_TRIANGLES) + entry] = visibility_id(slot, triangle);
    else if (atomicExchange(spilled, 1u) == 0u) bin_meshlet(BIN_SPILLED, slot);
}

#ifdef COMPUTE_RASTER
#include "geometry/scan.glsl"

// A box of more pixels than this is shared among a team of invocations, so that one does not hold up the rest.
layout(constant_id = 3) const int SOLO_PIXELS = 16;
layout(constant_id = 4) const uint TEAM = 8;

// Three vertices and the triangle's index, a byte each.
shared uint queue[MAX_TRIANGLES];
shared uint queued;

// False if the triangle is too large, or needs clipping.
bool rasterize(vec4 a, vec4 b, vec4 c, uvec3 indices, uint slot, uint triangle) {
    if (min(a.z, min(b.z, c.z)) < 0.0) return false;
    ivec2 p = snap(a), q = snap(b), r = snap(c), extent = max(p, max(q, r)) - min(p, min(q, r));
    int longest = max(extent.x, extent.y);
    if (longest > MAX_EXTENT || float(longest) > 4.0 * float(SUBPIXELS) * VIEW.compute_edge) return false;

    ivec4 box = pixel_box(p, q, r);
    if ((box.z - box.x + 1) * (box.w - box.y + 1) <= SOLO_PIXELS) scan(a, b, c, visibility_id(slot, triangle), 0, 1);
    else queue[atomicAdd(queued, 1u)] = indices.x | indices.y << 8 | indices.z << 16 | triangle << 24;
    return true;
}

void rasterize_queue(uint slot) {
    for (uint entry = gl_LocalInvocationIndex / TEAM; entry < queued; entry += gl_WorkGroupSize.x / TEAM) {
        uvec4 bytes = uvec4(queue[entry]) >> uvec4(0, 8, 16, 24) & 255u;
        uint id = visibility_id(slot, bytes.w);
        scan(corners[bytes.x], corners[bytes.y], corners[bytes.z], id, int(gl_LocalInvocationIndex % TEAM), int(TEAM));
    }
}
#endif

void main() {
    uint entry = workgroup_index(), lane = gl_LocalInvocationIndex;
    if (entry >= PHASE.lists[WORK_MESHLETS].count) return;
    uint slot = Ptr_uint(push.meshlets).at[entry];
    Visible visible = Ptr_Visible(push.visible).at[slot];
    Meshlet meshlet = load_meshlet(visible);
    Placement placement = current_placement(visible.instance);

    spilled = 0u;
#ifdef COMPUTE_RASTER
    queued = 0u;
#endif
    for (uint vertex = lane; vertex < vertex_count(meshlet); vertex += gl_WorkGroupSize.x) {
        corners[vertex] = to_corner(clip_position(placement, decode_position(meshlet, vertex)));
    }
    barrier();

    float side = kept_side(visible);
    for (uint triangle = lane; triangle < triangle_count(meshlet); triangle += gl_WorkGroupSize.x) {
        uvec3 indices = decode_triangle(meshlet, triangle);
        vec4 a = corners[indices.x], b = corners[indices.y], c = corners[indices.z];
        if (!may_show(a, b, c, side)) continue;
#ifdef COMPUTE_RASTER
        if ((visible.bits & VISIBLE_SMALL) != 0u && rasterize(a, b, c, indices, slot, triangle)) continue;
#endif
        if (may_cover_sample(a, b, c)) list_for_hardware(slot, triangle);
    }
#ifdef COMPUTE_RASTER
    barrier();
    rasterize_queue(slot);
#endif
}
