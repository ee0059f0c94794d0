#include "procedural/hair.glsl"
#include "procedural/stage_vert.glsl"
