// The mesh shader: emits those triangles of one meshlet that may show, each with its visibility ID.

#include "geometry/push.glsl"
#include "geometry/payload.glsl"
#include "lib/triangle.glsl"

layout(local_size_x_id = 0) in;
layout(triangles, max_vertices = MAX_VERTICES, max_primitives = MAX_TRIANGLES) out;
layout(location = 0) perprimitiveEXT flat out uint ids[];

const uint VERTEX_ROUNDS = (MAX_VERTICES + gl_WorkGroupSize.x - 1u) / gl_WorkGroupSize.x;

shared vec4 corners[MAX_VERTICES];
// Three vertices and the triangle's index, a byte each.
shared uint kept[MAX_TRIANGLES];
shared uint kept_count;

void main() {
    uint lane = gl_LocalInvocationIndex;
    Visible visible = Visible(payload.block, payload.instance, payload.bits[gl_WorkGroupID.x]);
    Meshlet meshlet = load_meshlet(visible);
    Placement placement = current_placement(visible.instance);
    if (lane == 0u) kept_count = 0u;

    vec4 positions[VERTEX_ROUNDS];
    [[unroll]] for (uint round = 0u; round < VERTEX_ROUNDS; round++) {
        uint vertex = round * gl_WorkGroupSize.x + lane;
        if (vertex < vertex_count(meshlet)) {
            vec4 clip = clip_position(placement, decode_position(meshlet, vertex)), corner = to_corner(clip);
            corners[vertex] = corner;
            positions[round] = snapped_position(clip, corner);
        }
    }
    barrier();

    float side = kept_side(visible);
    for (uint triangle = lane; triangle < triangle_count(meshlet); triangle += gl_WorkGroupSize.x) {
        uvec3 indices = decode_triangle(meshlet, triangle);
        vec4 a = corners[indices.x], b = corners[indices.y], c = corners[indices.z];
        if (may_show(a, b, c, side) && may_cover_sample(a, b, c)) {
            kept[atomicAdd(kept_count, 1u)] = indices.x | indices.y << 8 | indices.z << 16 | triangle << 24;
        }
    }
    barrier();

    uint vertices = kept_count == 0u ? 0u : vertex_count(meshlet);
    SetMeshOutputsEXT(vertices, kept_count);
    [[unroll]] for (uint round = 0u; round < VERTEX_ROUNDS; round++) {
        uint vertex = round * gl_WorkGroupSize.x + lane;
        if (vertex < vertices) gl_MeshVerticesEXT[vertex].gl_Position = positions[round];
    }
    uint slot = payload.first_slot + meshlet_index(visible);
    for (uint index = lane; index < kept_count; index += gl_WorkGroupSize.x) {
        uvec4 bytes = uvec4(kept[index]) >> uvec4(0, 8, 16, 24) & 255u;
        gl_PrimitiveTriangleIndicesEXT[index] = bytes.xyz;
        ids[index] = visibility_id(slot, bytes.w);
    }
}
