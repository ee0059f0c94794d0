// Without the compute rasterizer, and so without 64-bit integers.

#include "geometry/sort_triangles.glsl"
