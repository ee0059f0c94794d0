#include "layout/geometry.glsl"

layout(push_constant, scalar) uniform Push { GeometryPush push; };
