#include "forward/wires.glsl"

layout(location = 0) in WireFragment wire;
layout(location = 0) out uvec4 surface;
layout(location = 1) out vec2 motion;

void main() {
    Surface unlit = matte_surface(wire.color.rgb, vec3(0.0, 1.0, 0.0));
    unlit.unlit = true;
    surface = pack_surface(unlit);
    motion = screen_motion(wire.clip, VIEW.jitter, wire.previous_clip, VIEW.previous_jitter);
}
