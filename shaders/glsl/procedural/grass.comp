#include "procedural/grass.glsl"
#include "procedural/stage_comp.glsl"
