// Tests the groups that the early phase found hidden against this frame's depth.

#include "geometry/select.glsl"

layout(local_size_x = LIST_WORKGROUP) in;

void main() {
    uint entry = workgroup_index() * LIST_WORKGROUP + gl_LocalInvocationIndex;
    if (entry >= PHASE.lists[WORK_DEFERRED].count) return;
    GroupWork work = push.deferred.at[entry];
    uint verdict = test_occlusion(work.instance, current_placement(work.instance), SCENE.groups.at[group_of(work)].bounds);

    // The early phase counted a group whose meshlets it reached, but not yet the meshlets that it deferred.
    bool reached = meshlets_were_tested(work);
    tally(JUDGE_GROUP, verdict, uint(!reached));
    if (verdict == VERDICT_VISIBLE) hand_on(work);
    else tally(JUDGE_COMPUTE, verdict, reached ? bitCount(work.mask) : 0u);
}
