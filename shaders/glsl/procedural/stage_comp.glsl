// A generator's compute pass on the fallback: culls the tiles of one span, and lists the triangles of the rest in bundles.

#include "procedural/tiles.glsl"

void main() {
    Plan plan;
    uvec2 tile = select_tile(plan);
    uint count = (plan.strips * (plan.vertices - 2u) + BUNDLE_TRIANGLES - 1u) / BUNDLE_TRIANGLES;
    if (count == 0u) return;

    uint first = atomicAdd(push.counters.at[0].wanted_bundles, count);
    uint end = min(first + count, push.bundle_limit);
    for (uint bundle = first; bundle < end; bundle++) {
        push.bundles.at[bundle] = uvec4(tile, (bundle - first) * BUNDLE_TRIANGLES, pack_plan(plan));
    }
    atomicMax(push.counters.at[0].bundles.instance_count, end);
    if (first == 0u) push.counters.at[0].bundles.vertex_count = 3u * BUNDLE_TRIANGLES;
}
