// Selects among the groups of each span, or takes the single groups.

#include "geometry/select.glsl"

layout(local_size_x = LIST_WORKGROUP) in;
layout(constant_id = 0) const uint LIST = WORK_SPANS;

void main() {
    uint index = workgroup_index() * LIST_WORKGROUP + gl_LocalInvocationIndex;
    uint entry = index / span_length(LIST), lane = index % span_length(LIST);
    if (entry >= min(PHASE.lists[LIST].count, span_limit(LIST)) || ran_out_of_slots()) return;
    uvec2 span = push.spans.at[spans_start(LIST) + entry];
    if (lane > span.y >> 27) return;
    uint group = (span.y & (1u << 27) - 1u) + lane;
    tally(JUDGE_GROUP, select_group(span.x, current_placement(span.x), group, initial_coarsening()), 1u);
}
