#include "layout/overlay.glsl"

layout(push_constant, scalar) uniform Push { OverlayPush push; };

layout(location = 0) out vec2 texel;
layout(location = 1) out vec4 color;

void main() {
    OverlayVertex vertex = push.vertices.at[gl_VertexIndex];
    gl_Position = vec4(vertex.position / push.screen * 2.0 - 1.0, 0.0, 1.0);
    texel = vertex.uv * vec2(push.atlas_size);
    color = unpackUnorm4x8(vertex.color);
}
