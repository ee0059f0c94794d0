// Clears the sums of blended strips. Where compute beats the hardware at rasterizing, it does so at clearing too.

#include "layout/procedural.glsl"
#include "lib/bindless.glsl"

layout(local_size_x = STRIP_TILE_WIDTH, local_size_y = STRIP_TILE_HEIGHT) in;
// The two storage images.
layout(push_constant, scalar) uniform Push { uvec2 sums; };

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, imageSize(images[sums.x])))) return;
    imageStore(images[sums.x], pixel, vec4(0.0));
    imageStore(images[sums.y], pixel, vec4(0.0));
}
