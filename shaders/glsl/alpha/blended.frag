#include "lib/layers.glsl"

layout(push_constant, scalar) uniform Push { AlphaPush push; };

layout(early_fragment_tests) in;
layout(location = 0) flat in uvec2 id_and_rank;

void main() {
    add_triangle_layer(push.layers, uvec2(gl_FragCoord.xy), gl_FragCoord.z, id_and_rank.x, id_and_rank.y);
}
