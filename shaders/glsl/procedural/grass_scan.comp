#include "procedural/grass.glsl"
#include "procedural/stage_scan.glsl"
