// Tests and plans the tiles of one span, for the task shader and the fallback's compute pass alike.

#include "lib/dispatch.glsl"
#include "procedural/strips.glsl"
#include "procedural/visibility.glsl"

layout(local_size_x = SPAN_TILES) in;

// Plans this invocation's tile, and returns its source and index.
uvec2 select_tile(out Plan plan) {
    plan = Plan(0u, 3u);
    if (workgroup_index() >= push.counters.at[0].spans.count) return uvec2(0u);
    uvec2 span = push.spans.at[workgroup_index()];
    Tile tile = load_tile(span.x, span.y * SPAN_TILES + gl_LocalInvocationIndex);
    if (tile.index < SOURCE(tile.source).tile_count && may_show(tile.source, tile.now.placement, tile_bounds(tile))) {
        plan = plan_tile(tile);
        plan = Plan(min(plan.strips, TILE_STRIPS), clamp(plan.vertices, 3u, STRIP_VERTICES));
    }
    uvec2 drawn = subgroupAdd(plan.strips * uvec2(1u, plan.vertices - 2u));
    if (drawn.x != 0u && subgroupElect()) {
        atomicAdd(push.counters.at[0].strips, drawn.x);
        atomicAdd(push.counters.at[0].triangles, drawn.y);
    }
    return uvec2(tile.source, tile.index);
}
