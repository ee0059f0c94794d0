#include "geometry/push.glsl"
#include "lib/mask.glsl"

layout(location = 0) flat in uint id;
layout(location = 1) in vec3 interpolated;
layout(location = 2) flat in uvec4 mask_words;

bool fragment_shows() {
    Mask mask = Mask(mask_words.x, mask_words.y, uintBitsToFloat(mask_words.z), uintBitsToFloat(mask_words.w));
    float area = determinant(mat2(dFdx(interpolated.xy), dFdy(interpolated.xy)));
    return passes_mask(mask, interpolated, mask_level(mask, area));
}
