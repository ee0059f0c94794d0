#include "lib/gbuffer.glsl"
#include "procedural/varyings.glsl"

layout(location = 0) in Varyings varyings;
layout(location = 3) flat in uvec2 finish;
layout(location = 0) out uvec4 surface;
layout(location = 1) out vec2 motion;

void main() {
    surface = uvec4(packUnorm4x8(varyings.color), pack_surface(matte_surface(vec3(0.0), varyings.normal)).y, finish);
    motion = varyings.motion;
}
