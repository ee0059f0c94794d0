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
shared uint cells[MAX_VERTICES];
shared uint kept[MAX_TRIANGLES];

// For each axis, 16 bits that count pixel centres and the gaps between them in turn. Gaps are even, and the first and the
// last reach to infinity.
uint cell_of(vec4 corner) {
    ivec2 point = snap(corner);
    uvec2 cell = clamp((point >> 8) + (point + SUBPIXELS - 1 >> 8) + 1, ivec2(0), 2 * ivec2(VIEW.size));
    return cell.x | cell.y << 16;
}

// As `may_show`. This stage is bound by its arithmetic, so what can be is worked out once for each vertex.
bool shows(uvec3 indices, float side) {
    vec4 a = corners[indices.x], b = corners[indices.y], c = corners[indices.z];
    if (needs_clipping(a, b, c)) return may_show_clipped(a, b, c, side);
    uint first = cells[indices.x], leaves_gap = first ^ cells[indices.y] | first ^ cells[indices.z] | first & 0x10001u;
    bool faces = may_face(a, b, c, side);
    return (leaves_gap & 0xffffu) != 0u && leaves_gap > 0xffffu && faces;
}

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
            cells[vertex] = cell_of(corner);
            positions[round] = snapped_position(clip, corner, placement);
        }
    }
    barrier();

    float side = kept_side(visible);
    for (uint first = 0u; first < triangle_count(meshlet); first += gl_WorkGroupSize.x) {
        uint triangle = min(first + lane, triangle_count(meshlet) - 1u);
        uvec3 indices = decode_triangle(meshlet, triangle);
        bool is_kept = shows(indices, side) && triangle == first + lane;
        uint place = take_place(is_kept);
        if (is_kept) kept[place] = pack_triangle(indices, triangle);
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
