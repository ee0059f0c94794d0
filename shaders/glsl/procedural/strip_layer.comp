// Turns the blended strips of each pixel into one translucent layer, at their mean depth, to be sorted with the rest.

#include "layout/procedural.glsl"
#include "lib/bindless.glsl"
#include "lib/layers.glsl"
#include "lib/numbers.glsl"

layout(local_size_x = STRIP_LAYER_TILE, local_size_y = STRIP_LAYER_TILE) in;
layout(push_constant, scalar) uniform Push { StripLayerPush push; };

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy), size = textureSize(textures[push.cover], 0);
    if (any(greaterThanEqual(pixel, size))) return;
    vec2 cover = min(texelFetch(textures[push.cover], pixel, 0).xy, BRIGHTEST);
    if (!(cover.x > 0.0)) return;
    vec4 weighted = min(texelFetch(textures[push.weighted], pixel, 0), BRIGHTEST);
    if (!(weighted.a > 0.0)) return;
    vec4 color = vec4(weighted.rgb / weighted.a, 1.0) * (1.0 - exp2(-cover.x));
    add_layer(push.layers, pixel.y * size.x + pixel.x, square(cover.y / weighted.a), color);
}
