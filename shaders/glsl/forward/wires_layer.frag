#include "forward/wires.glsl"
#include "lib/layers.glsl"

layout(early_fragment_tests) in;
layout(location = 0) in WireFragment wire;

void main() {
    add_unlit_layer(push.layers, uvec2(gl_FragCoord.xy), gl_FragCoord.z, vec4(wire.color.rgb, 1.0) * wire.color.a);
}
