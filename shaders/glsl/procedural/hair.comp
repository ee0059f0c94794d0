#include "procedural/hair.glsl"
#include "procedural/stage_comp.glsl"
