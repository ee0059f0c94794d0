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

    if (max(vertex_count(meshlet), triangle_count(meshlet)) > TINY_MESHLET) {
        push.meshlets.at[append(WORK_MESHLETS, 1u)] = slot;
    } else {
        push.meshlets.at[from_end(append(WORK_TINY_MESHLETS, TRIANGLES_WORKGROUP / TINY_MESHLET))] = slot;
    }
}
