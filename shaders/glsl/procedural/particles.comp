#include "procedural/particles.glsl"
#include "procedural/stage_comp.glsl"
