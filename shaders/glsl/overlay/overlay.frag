// Glyphs are drawn at their own size and on whole pixels, so the atlas needs no filter and can be a buffer.

#include "layout/overlay.glsl"

layout(push_constant, scalar) uniform Push { OverlayPush push; };

layout(location = 0) in vec2 texel;
layout(location = 1) in vec4 color;
layout(location = 0) out vec4 result;

void main() {
    uvec2 at = min(uvec2(max(texel, 0.0)), push.atlas_size - 1u);
    vec4 encoded = color * unpackUnorm4x8(push.atlas.at[at.y * push.atlas_size.x + at.x]);
    // Raising what is let through by the same power keeps a dark panel as opaque as it was meant to be.
    vec4 decoded = pow(vec4(encoded.rgb, 1.0 - encoded.a), vec4(push.gamma));
    result = vec4(decoded.rgb, 1.0 - decoded.a);
}
