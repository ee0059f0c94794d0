// Rasterizes the tiles of large, opaque triangles.

#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int32 : require

#include "geometry/lists.glsl"
#include "geometry/pixels.glsl"
#include "geometry/tiles.glsl"

void main() {
    uint tiles = min(PHASE.lists[WORK_TILES].count, VIEW.triangle_limit);
    draw_tiles(Ptr_uvec2(push.triangles), tiles, BIN_SPILLED, PHASE.draws[BIN_SPILLED].instance_count);
}
