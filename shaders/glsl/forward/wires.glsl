#include "layout/forward.glsl"

layout(push_constant, scalar) uniform Push { WiresPush push; };

#include "lib/gbuffer.glsl"
#include "lib/triangle.glsl"

struct WireFragment {
    vec4 color;
    vec4 clip;
    vec4 previous_clip;
};
