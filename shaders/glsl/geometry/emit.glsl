// The mesh shader: emits those triangles of one meshlet that may show, each with its visibility ID.

#include "geometry/compact.glsl"
#include "geometry/push.glsl"
#include "geometry/payload.glsl"
#include "lib/triangle.glsl"

layout(local_size_x_id = 0) in;
layout(triangles, max_vertices = MAX_VERTICES, max_primitives = MAX_TRIANGLES) out;
out gl_MeshPerVertexEXT { vec4 gl_Position; } gl_MeshVerticesEXT[];
layout(location = 0) perprimitiveEXT flat out uint ids[];

const uint VERTEX_ROUNDS = (MAX_VERTICES + gl_WorkGroupSize.x - 1u) / gl_WorkGroupSize.x;

shared vec4 corners[MAX_VERTICES];
shared uint kept[MAX_TRIANGLES];

void main() {
    uint lane = gl_LocalInvocationIndex;
    Visible visible = payload.records[gl_WorkGroupID.x];
    Meshlet meshlet = load_meshlet(visible);
    Placement placement = current_placement(visible.instance);
    begin_places();

    vec4 positions[VERTEX_ROUNDS];
    [[unroll]] for (uint round = 0u; round < VERTEX_ROUNDS; round++) {
        uint vertex = round * gl_WorkGroupSize.x + lane;
        if (vertex < vertex_count(meshlet)) {
            vec4 clip = clip_position(placement, decode_position(meshlet, vertex)), corner = to_corner(clip);
            corners[vertex] = corner;
            positions[round] = snapped_position(clip, corner, placement);
        }
    }
    barrier();

    float side = kept_side(visible);
    for (uint first = 0u; first < triangle_count(meshlet); first += gl_WorkGroupSize.x) {
        uint triangle = min(first + lane, triangle_count(meshlet) - 1u);
        uvec3 indices = decode_triangle(meshlet, triangle);
        vec4 a = corners[indices.x], b = corners[indices.y], c = corners[indices.z];
        bool shows = triangle == first + lane && may_show(a, b, c, side) && may_cover_sample(a, b, c);
        uint place = take_place(shows);
        if (shows) kept[place] = pack_triangle(indices, triangle);
    }

    uint kept_count = end_places();
    uint vertices = kept_count == 0u ? 0u : vertex_count(meshlet);
    SetMeshOutputsEXT(vertices, kept_count);
    [[unroll]] for (uint round = 0u; round < VERTEX_ROUNDS; round++) {
        uint vertex = round * gl_WorkGroupSize.x + lane;
        if (vertex < vertices) gl_MeshVerticesEXT[vertex].gl_Position = positions[round];
    }
    uint slot = payload.slots[gl_WorkGroupID.x];
    for (uint index = lane; index < kept_count; index += gl_WorkGroupSize.x) {
        uvec4 bytes = unpack_triangle(kept[index]);
        gl_PrimitiveTriangleIndicesEXT[index] = bytes.xyz;
        ids[index] = visibility_id(slot, bytes.w);
    }
}
