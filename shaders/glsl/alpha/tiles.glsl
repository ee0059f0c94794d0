// Rasterizes the tiles that `meshlets.glsl` listed.

#include "geometry/tiles.glsl"

void main() { draw_tiles(Ptr_uvec2(push.tiles), min(TILE_COUNT, ALPHA_TILES), BIN + 1u, PHASE.draws[BIN + 1u].instance_count); }
