// Selects among the groups of each span.

#include "geometry/select.glsl"

layout(local_size_x = GROUP_SIZE * SPANS_PER_WORKGROUP) in;

void main() {
    uint entry = workgroup_index() * SPANS_PER_WORKGROUP + gl_LocalInvocationIndex / GROUP_SIZE;
    uint lane = gl_LocalInvocationIndex % GROUP_SIZE;
    if (entry >= min(PHASE.lists[WORK_SPANS].count, VIEW.span_limit) || ran_out_of_slots()) return;
    uvec2 span = push.spans.at[entry];
    if (lane > span.y >> 27) return;
    uint group = (span.y & (1u << 27) - 1u) + lane;
    tally(JUDGE_GROUP, select_group(span.x, current_placement(span.x), group, initial_coarsening()), 1u);
}
