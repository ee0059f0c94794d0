// Tests meshlets for the compute rasterizer, and for everything on the indirect path.

#include "geometry/cull.glsl"

layout(local_size_x = LIST_WORKGROUP) in;

void main() {
    uint entry = workgroup_index() * LIST_WORKGROUP + gl_LocalInvocationIndex;
    if (entry >= PHASE.lists[WORK_COMPUTE_CANDIDATES].count) return;
    uint slot = push.candidates.at[entry];
    Visible visible;
    Meshlet meshlet;
    if (!cull_meshlet(slot, JUDGE_COMPUTE, visible, meshlet)) return;

    uint size = max(vertex_count(meshlet), triangle_count(meshlet));
    uint wanted = size <= TINY_MESHLET ? WORK_TINY_MESHLETS : size <= MEDIUM_MESHLET ? WORK_MEDIUM_MESHLETS : WORK_MESHLETS;
    [[unroll]] for (uint list = WORK_MESHLETS; list <= WORK_TINY_MESHLETS; list++) {
        // One list at a time, since a subgroup shares one atomic.
        uint place = reserve(push.phase, list, uint(list == wanted), TRIANGLES_WORKGROUP / LANES_FOR(list), ~0u);
        if (list == wanted) push.meshlets.at[meshlets_start(list) + place] = slot;
    }
}
