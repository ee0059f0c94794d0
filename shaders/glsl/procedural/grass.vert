#include "procedural/grass.glsl"
#include "procedural/stage_vert.glsl"
