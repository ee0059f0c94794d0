#include "procedural/varyings.glsl"

layout(location = 0) in Varyings varyings;
layout(location = 3) flat in uvec2 finish;
layout(location = 0) out uvec4 surface;
layout(location = 1) out vec2 motion;

void main() {
    surface = pack_varyings(varyings, finish);
    motion = varyings.motion;
}
