// A generator's compute pass: culls the tiles of one span. It lists small strips in sheaves for the compute rasterizer
// and, on the fallback, the triangles of the others in bundles. What it leaves is for the task shader.

#include "procedural/tiles.glsl"

// False if there is no room.
bool list_sheaves(uvec2 tile, Plan plan) {
    uint count = (plan.strips + SHEAF_STRIPS - 1u) / SHEAF_STRIPS, first = atomicAdd(COUNTERS.sheaves.count, count);
    uint end = min(first + count, SHEAF_LIMIT);
    bool fits = end == first + count;
    for (uint sheaf = first; sheaf < end; sheaf++) {
        push.pieces.at[sheaf] = uvec4(tile, (sheaf - first) * SHEAF_STRIPS, fits ? pack_plan(plan) : 0u);
    }
    atomicMax(COUNTERS.sheaves.workgroups.x, min(end, COMPUTE_ROW));
    atomicMax(COUNTERS.sheaves.workgroups.y, (end + COMPUTE_ROW - 1u) / COMPUTE_ROW);
    if (first == 0u) {
        COUNTERS.sheaves.workgroups.z = 1u;
        COUNTERS.picture.workgroups = uvec3((VIEW.size - 1u) / uvec2(STRIP_TILE_WIDTH, STRIP_TILE_HEIGHT) + 1u, 1u);
    }
    return fits;
}

void list_bundles(uvec2 tile, Plan plan) {
    uint count = (plan.strips * (plan.vertices - 2u) + BUNDLE_TRIANGLES - 1u) / BUNDLE_TRIANGLES;
    uint first = atomicAdd(COUNTERS.wanted_bundles, count), end = min(first + count, BUNDLE_LIMIT);
    for (uint bundle = first; bundle < end; bundle++) {
        push.pieces.at[SHEAF_LIMIT + bundle] = uvec4(tile, (bundle - first) * BUNDLE_TRIANGLES, pack_plan(plan));
    }
    atomicMax(COUNTERS.bundles.instance_count, end);
    if (first == 0u) COUNTERS.bundles.vertex_count = 3u * BUNDLE_TRIANGLES;
}

void main() {
    Plan plan;
    float strip_pixels;
    uvec2 tile = select_tile(plan, strip_pixels);
    if (workgroup_index() >= COUNTERS.spans.count) return;

    bool is_done = plan.strips == 0u || (strip_pixels < push.scan_size && list_sheaves(tile, plan));
    if (is_done) atomicAnd(push.spans.at[workgroup_index()].z, ~(1u << gl_LocalInvocationIndex));
    else if (push.lists_bundles != 0u) list_bundles(tile, plan);
    else plan.strips = 0u;
    count_as_drawn(plan);
}
