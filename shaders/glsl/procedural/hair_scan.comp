#include "procedural/hair.glsl"
#include "procedural/stage_scan.glsl"
