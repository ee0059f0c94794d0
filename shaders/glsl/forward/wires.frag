#include "forward/wires.glsl"

layout(location = 0) in WireFragment wire;
layout(location = 0) out uvec4 surface;
layout(location = 1) out vec2 motion;

void main() { resolve_wire(wire, surface, motion); }
