// Tests the groups that the early phase found hidden against this frame's depth, and passes on such meshlets.

#include "geometry/select.glsl"

layout(local_size_x = LIST_WORKGROUP) in;

void main() {
    uint entry = workgroup_index() * LIST_WORKGROUP + gl_LocalInvocationIndex;
    if (entry >= PHASE.lists[WORK_DEFERRED].count) return;
    uint deferred = push.deferred.at[entry], slot = deferred & ~WHOLE_GROUP;
    Candidate candidate = CANDIDATES[slot];
    uint verdict = VERDICT_VISIBLE, count = 1u;
    if (deferred != slot) {
        Bounds bounds = SCENE.groups.at[candidate.group].bounds;
        verdict = test_occlusion(candidate.instance, current_placement(candidate.instance), bounds);
        tally(JUDGE_GROUP, verdict, 1u);
        count = slots_of(candidate.group);
    }
    if (verdict == VERDICT_VISIBLE) hand_on(candidate, slot, count);
}
