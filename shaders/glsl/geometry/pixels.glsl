// Keeps the nearest triangle at each pixel, with a 64-bit atomic. Needs push constants with `pixels`.

#include "lib/visible.glsl"

layout(buffer_reference, scalar, buffer_reference_align = 8) buffer Pixels { uint64_t at[]; };

void write_pixel(uvec2 pixel, uint id, float depth) {
    atomicMax(Pixels(push.pixels).at[pixel_index(pixel)], pack64(uvec2(id, floatBitsToUint(depth))));
}
