#define BLENDED
#include "procedural/varyings.glsl"

layout(location = 0) in Varyings varyings;
layout(location = 0) out vec4 weighted;
layout(location = 1) out vec2 cover;

void main() { blend(varyings, weighted, cover); }
