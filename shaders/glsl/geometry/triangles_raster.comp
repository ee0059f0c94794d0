// With the compute rasterizer.

#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int32 : require

#define COMPUTE_RASTER
#include "geometry/sort_triangles.glsl"
