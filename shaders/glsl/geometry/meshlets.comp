// Tests meshlets for the compute rasterizer, and for everything on the indirect path.

#include "geometry/cull.glsl"

layout(local_size_x = LIST_WORKGROUP) in;

// In pixels. The few invocations of a tiny meshlet would take long over a wider one, however few its triangles.
const float TINY_RADIUS = 12.0;

void main() {
    uint entry = workgroup_index() * LIST_WORKGROUP + gl_LocalInvocationIndex;
    if (entry >= PHASE.lists[WORK_COMPUTE_CANDIDATES].count) return;
    uint slot = push.candidates.at[entry];
    Visible visible;
    Meshlet meshlet;
    if (!cull_meshlet(slot, JUDGE_COMPUTE, visible, meshlet)) return;

    uint size = max(vertex_count(meshlet), triangle_count(meshlet));
    Bounds bounds;
    meshlet_bounds(meshlet, bounds.center, bounds.half_extent, bounds.radius);
    float radius = bounds.radius * pixels_per_unit(current_placement(visible.instance), vec4(bounds.center, 0.0));
    bool is_tiny = size <= TINY_MESHLET && radius <= TINY_RADIUS;
    uint wanted = is_tiny ? WORK_TINY_MESHLETS : size <= MEDIUM_MESHLET ? WORK_MEDIUM_MESHLETS : WORK_MESHLETS;
    [[unroll]] for (uint list = WORK_MESHLETS; list <= WORK_TINY_MESHLETS; list++) {
        // One list at a time, since a subgroup shares one atomic.
        uint place = reserve(push.phase, list, uint(list == wanted), TRIANGLES_WORKGROUP / LANES_FOR(list), ~0u);
        if (list == wanted) push.meshlets.at[meshlets_start(list) + place] = slot;
    }
}
