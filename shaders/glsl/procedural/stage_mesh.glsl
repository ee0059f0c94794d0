// A generator's mesh shader: builds some strips of one tile.

#extension GL_EXT_mesh_shader : require

#include "procedural/payload.glsl"

layout(local_size_x = MESH_LANES) in;
layout(triangles, max_vertices = MESH_VERTICES, max_primitives = MESH_VERTICES - 2u * MESH_VERTICES / STRIP_VERTICES) out;
layout(location = 0) out Varyings varyings[];
#ifndef BLENDED
layout(location = 3) flat out uvec2 finish[];
#endif

void main() {
    uint found = 0u, lane = gl_LocalInvocationIndex;
    [[unroll]] for (uint step = SPAN_TILES / 2u; step != 0u; step /= 2u) {
        if (payload.starts[found + step] <= gl_WorkGroupID.x) found += step;
    }
    Plan plan = unpack_plan(payload.plans[found]);
    uint first = (gl_WorkGroupID.x - payload.starts[found]) * strips_per_workgroup(plan);
    uint strips = min(plan.strips - first, strips_per_workgroup(plan)), triangles = plan.vertices - 2u;
    SetMeshOutputsEXT(strips * plan.vertices, strips * triangles);
    if (lane >= strips) return;

    Tile tile = load_tile(payload.source, payload.first_tile + found);
    Moment before = moment_before(tile);
    Strip strip = make_strip(tile, plan, first + lane);
    for (uint index = 0u; index < plan.vertices; index++) {
        uint vertex = lane * plan.vertices + index;
        Output made = run_generator(strip, index, tile.now, before);
        gl_MeshVerticesEXT[vertex].gl_Position = made.clip;
        varyings[vertex] = made.varyings;
#ifndef BLENDED
        finish[vertex] = made.finish;
#endif
        if (index < triangles) gl_PrimitiveTriangleIndicesEXT[lane * triangles + index] = vertex + uvec3(0u, 1u, 2u);
    }
}
