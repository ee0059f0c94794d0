// Lists the spans of one source that may show.

#include "lib/dispatch.glsl"
#include "procedural/visibility.glsl"

layout(local_size_x = 64) in;

void main() {
    uint source = workgroup_index();
    if (source >= push.source_count) return;
    Placement placement = source_placement(source);
    float strip_pixels;
    if (!may_show(source, placement, SOURCE(source).bounds, strip_pixels)) return;

    for (uint span = gl_LocalInvocationIndex; span * SPAN_TILES < SOURCE(source).tile_count; span += gl_WorkGroupSize.x) {
        if (grows_on_surface(source) && !may_show(source, placement, push.patches.at[SOURCE(source).first_span + span].bounds, strip_pixels)) continue;
        uint entry = atomicAdd(push.counters.at[0].spans.count, 1u);
        push.spans.at[entry] = uvec3(source, span, ~0u);
        if (entry < TASK_ROW) atomicMax(push.counters.at[0].spans.workgroups.x, entry + 1u);
        if (entry % TASK_ROW == 0u) atomicMax(push.counters.at[0].spans.workgroups.y, entry / TASK_ROW + 1u);
        if (entry == 0u) push.counters.at[0].spans.workgroups.z = 1u;
    }
}
