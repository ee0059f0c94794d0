// Visibility IDs, and the records of visible meshlets that they lead to.

#include "layout/geometry.glsl"
#include "lib/meshlet.glsl"
#include "lib/placement.glsl"

const uint VISIBLE_DOUBLE_SIDED = 1u << 5;
const uint VISIBLE_MIRRORED = 1u << 6;
const uint VISIBLE_SMALL = 1u << 7;

Visible pack_visible(uvec2 block, uint meshlet, uint instance, uint flags, uint level, uint material) {
    return Visible(block, instance, meshlet | flags | min(level, 31u) << 8 | material << 13);
}

uint meshlet_index(Visible visible) { return visible.bits & 31u; }
uint lod_level(Visible visible) { return visible.bits >> 8 & 31u; }
uint material_index(Visible visible) { return visible.bits >> 13; }
Meshlet load_meshlet(Visible visible) { return load_meshlet(Block(visible.block), meshlet_index(visible)); }

uint visibility_id(uint slot, uint triangle) { return slot << VIEW.triangle_bits | triangle; }
uint slot_of(uint id) { return id >> VIEW.triangle_bits; }
uint triangle_of(uint id) { return id & (1u << VIEW.triangle_bits) - 1u; }

// Where a pixel is in the compute rasterizer's buffer.
uint pixel_index(uvec2 pixel) { return pixel.y * VIEW.size.x + pixel.x; }

// Where a bin's entries start.
uint bin_start(uint bin) { return bin * VIEW.slot_limits.y; }
