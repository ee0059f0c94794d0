// Draws all points or all lines. Each vertex finds its instance by a binary search.

#include "forward/wires.glsl"

layout(location = 0) out WireFragment wire;

void main() {
    uint first = 0u;
    for (uint count = push.run_count; count > 1u; count -= count / 2u) {
        if (push.runs.at[first + count / 2u].start <= uint(gl_VertexIndex)) first += count / 2u;
    }
    WireRun run = push.runs.at[first];
    WireVertex vertex = push.vertices.at[run.first_vertex + uint(gl_VertexIndex) - run.start];
    Placement placement = current_placement(run.instance);
    vec3 before = world_position(previous_placement(run.instance, placement), vertex.position);
    wire = WireFragment(unpack_srgba(vertex.color), clip_position(placement, vertex.position),
        VIEW.previous_clip_from_world * vec4(before, 1.0));
    // A little nearer, so as to show on a surface that it lies in. A hidden instance goes behind the camera.
    gl_Position = placement.scale > 0.0 ? wire.clip * vec4(1.0, 1.0, 1.00002, 1.0) : vec4(0.0, 0.0, 0.0, -1.0);
    gl_PointSize = 1.0;
}
