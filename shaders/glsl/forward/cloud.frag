// Puts the points that `cloud.comp` kept through the depth test, into the G-buffer.

#include "forward/wires.glsl"

layout(location = 0) out uvec4 surface;
layout(location = 1) out vec2 motion;

void main() {
    // Helper invocations run past the edge of the picture, and their loads are real.
    uvec2 kept = Ptr_uvec2(push.pixels).at[pixel_index(min(uvec2(gl_FragCoord.xy), VIEW.size - 1u))];
    if (kept.y == 0u) discard;
    WireFragment wire;
    load_wire(kept.x, wire);
    resolve_wire(wire, surface, motion);
    gl_FragDepth = uintBitsToFloat(kept.y);
}
