#include "procedural/particles.glsl"
#include "procedural/stage_vert.glsl"
