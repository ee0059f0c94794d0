// Tests meshlets for the compute rasterizer, and for everything on the indirect path.

#include "geometry/cull.glsl"

layout(local_size_x = GROUP_SIZE * GROUPS_PER_WORKGROUP) in;

void main() {
    uint first = workgroup_index() * GROUPS_PER_WORKGROUP, count = PHASE.lists[WORK_COMPUTE_GROUPS].count;
    if (first >= count) return;
    uint entry = first + gl_LocalInvocationIndex / GROUP_SIZE;
    GroupWork work = entry < count ? push.compute_groups.at[entry] : GroupWork(0u, 0u, 0u, 0u);
    Visible visible;
    if (cull_meshlet(work, JUDGE_COMPUTE, visible)) {
        push.meshlets.at[append(WORK_MESHLETS, 1u)] = first_slot(work) + gl_LocalInvocationIndex % GROUP_SIZE;
    }
}
