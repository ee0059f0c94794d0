// A generator's task shader: culls the tiles of one span, and starts mesh workgroups for the strips of the rest.

#extension GL_EXT_mesh_shader : require

#include "procedural/payload.glsl"
#include "procedural/tiles.glsl"

shared uint workgroups[SPAN_TILES];

void main() {
    uint lane = gl_LocalInvocationIndex;
    Plan plan;
    float strip_pixels;
    uvec2 tile = select_tile(plan, strip_pixels);
    count_as_drawn(plan);
    workgroups[lane] = (plan.strips + strips_per_workgroup(plan) - 1u) / strips_per_workgroup(plan);
    barrier();

    uint total = 0u, start;
    [[unroll]] for (uint other = 0u; other < SPAN_TILES; other++) {
        if (other == lane) start = total;
        total += workgroups[other];
    }
    payload.plans[lane] = pack_plan(plan);
    payload.starts[lane] = start;
    if (lane == 0u) {
        payload.source = tile.x;
        payload.first_tile = tile.y;
    }
    barrier();
    EmitMeshTasksEXT(total, 1, 1);
}
