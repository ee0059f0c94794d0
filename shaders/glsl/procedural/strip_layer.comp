// Turns the blended strips of each pixel into one translucent layer, at their mean depth, to be sorted with the rest.

#include "layout/procedural.glsl"
#include "lib/bindless.glsl"
#include "lib/layers.glsl"
#include "lib/numbers.glsl"

layout(local_size_x = STRIP_TILE_WIDTH, local_size_y = STRIP_TILE_HEIGHT) in;
layout(constant_id = 0) const bool HAS_SUMS = false;
layout(push_constant, scalar) uniform Push { StripLayerPush push; };

// One of the compute rasterizer's sums.
float sum(uint plane, uint pixel, ivec2 size) {
    return HAS_SUMS ? float(push.sums.at[plane * size.x * size.y + pixel]) / SUM_UNIT : 0.0;
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy), size = textureSize(textures[push.cover], 0);
    if (any(greaterThanEqual(pixel, size))) return;
    vec2 cover = min(texelFetch(textures[push.cover], pixel, 0).xy, BRIGHTEST);
    uint index = pixel.y * size.x + pixel.x;
    cover.x += sum(4u, index, size);
    if (!(cover.x > 0.0)) return;
    cover.y += sum(5u, index, size);
    vec4 weighted = min(texelFetch(textures[push.weighted], pixel, 0), BRIGHTEST);
    [[unroll]] for (uint plane = 0u; plane < 4u; plane++) weighted[plane] += sum(plane, index, size);
    if (!(weighted.a > 0.0)) return;
    vec4 color = vec4(weighted.rgb / weighted.a, 1.0) * (1.0 - exp2(-cover.x));
    add_layer(push.layers, uvec2(pixel), square(cover.y / weighted.a), color);
}
