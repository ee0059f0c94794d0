// Has the compute rasterizers list the fragments that are in front of the opaque surface.

#include "lib/bindless.glsl"
#include "lib/layers.glsl"
#include "lib/visible.glsl"

uint rank;

void write_pixel(uvec2 pixel, uint id, float depth) {
    if (depth <= texelFetch(textures[push.depth], ivec2(pixel), 0).x) return;
    add_triangle_layer(push.layers, pixel, depth, id, rank);
}
