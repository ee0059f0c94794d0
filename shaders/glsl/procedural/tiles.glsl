// Tests and plans the tiles of one span, for the task shader and the compute pass alike.

#include "lib/dispatch.glsl"
#include "procedural/strips.glsl"
#include "procedural/visibility.glsl"

layout(local_size_x = SPAN_TILES) in;

#define COUNTERS push.counters.at[0]

// Plans this invocation's tile, and returns its source and index.
uvec2 select_tile(out Plan plan, out float strip_pixels) {
    plan = Plan(0u, 3u);
    if (workgroup_index() >= COUNTERS.spans.count) return uvec2(0u);
    uvec3 span = push.spans.at[workgroup_index()];
    Tile tile = load_tile(span.x, span.y * SPAN_TILES + gl_LocalInvocationIndex);
    bool is_left = tile.index < SOURCE(tile.source).tile_count && (span.z >> gl_LocalInvocationIndex & 1u) != 0u;
    if (is_left && may_show(tile.source, tile.now.placement, tile_bounds(tile), strip_pixels)) {
        plan = plan_tile(tile);
        plan = Plan(min(plan.strips, TILE_STRIPS), clamp(plan.vertices, 3u, STRIP_VERTICES));
    }
    return uvec2(tile.source, tile.index);
}

void count_as_drawn(Plan plan) {
    uvec2 drawn = subgroupAdd(plan.strips * uvec2(1u, plan.vertices - 2u));
    if (drawn.x != 0u && subgroupElect()) {
        atomicAdd(COUNTERS.strips, drawn.x);
        atomicAdd(COUNTERS.triangles, drawn.y);
    }
}
