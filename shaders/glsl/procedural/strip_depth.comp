// Joins the depth of the strips that the compute rasterizer drew to the scene's.

#include "layout/procedural.glsl"
#include "lib/bindless.glsl"

layout(local_size_x = STRIP_TILE_WIDTH, local_size_y = STRIP_TILE_HEIGHT) in;
layout(push_constant, scalar) uniform Push { StripDepthPush push; };

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy), size = textureSize(textures[push.depth], 0);
    if (any(greaterThanEqual(pixel, size))) return;
    uint index = pixel.y * size.x + pixel.x;
    push.merged.at[index] = max(texelFetch(textures[push.depth], pixel, 0).x, uintBitsToFloat(push.pixels.at[index].y));
}
