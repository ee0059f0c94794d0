#include "procedural/particles.glsl"
#include "procedural/stage_scan.glsl"
