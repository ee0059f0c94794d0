#include "layout/forward.glsl"

layout(push_constant, scalar) uniform Push { WiresPush push; };

#include "lib/gbuffer.glsl"
#include "lib/triangle.glsl"

struct WireFragment {
    vec4 color;
    vec4 clip;
    vec4 previous_clip;
};

// Loads a vertex of the draw, whose instance a binary search finds, and returns where to rasterize it.
vec4 load_wire(uint index, out WireFragment wire) {
    uint first = 0u;
    for (uint count = push.run_count; count > 1u; count -= count / 2u) {
        if (push.runs.at[first + count / 2u].start <= index) first += count / 2u;
    }
    WireRun run = push.runs.at[first];
    WireVertex vertex = push.vertices.at[run.first_vertex + index - run.start];
    Placement placement = current_placement(run.instance);
    vec3 before = world_position(previous_placement(run.instance, placement), vertex.position);
    wire = WireFragment(unpack_srgba(vertex.color), clip_position(placement, vertex.position),
        VIEW.previous_clip_from_world * vec4(before, 1.0));
    // A little nearer, so as to show on a surface that it lies in. A hidden instance goes behind the camera.
    return placement.scale > 0.0 ? wire.clip * vec4(1.0, 1.0, 1.00002, 1.0) : vec4(0.0, 0.0, 0.0, -1.0);
}

void resolve_wire(WireFragment wire, out uvec4 surface, out vec2 motion) {
    Surface unlit = matte_surface(wire.color.rgb, vec3(0.0, 1.0, 0.0));
    unlit.unlit = true;
    surface = pack_surface(unlit);
    motion = screen_motion(wire.clip, VIEW.jitter, wire.previous_clip, VIEW.previous_jitter);
}
