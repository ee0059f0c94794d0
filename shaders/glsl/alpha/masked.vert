// Draws a bin of meshlets that have an alpha mask.

#include "geometry/push.glsl"
#include "lib/binned.glsl"
#include "lib/mask.glsl"

layout(constant_id = 0) const uint BIN = BIN_MASKED;

layout(location = 0) flat out uint id;
layout(location = 1) out vec3 interpolated;
layout(location = 2) flat out uvec4 mask_words;

void main() {
    BinnedVertex binned;
    bool shows = load_binned_vertex(Ptr_uint(push.bins), BIN, Ptr_Visible(push.visible), binned);
    gl_Position = binned.position;
    id = binned.id;
    if (!shows) return;
    Mask mask = load_mask(binned.visible);
    interpolated = mask_vertex(binned.visible, binned.meshlet, binned.vertex);
    mask_words = uvec4(mask.image, mask.sampling, floatBitsToUint(vec2(mask.last_level, mask.cutoff)));
}
