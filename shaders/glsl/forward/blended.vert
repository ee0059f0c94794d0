// Draws the bin of blended meshlets.

#include "layout/forward.glsl"

layout(push_constant, scalar) uniform Push { BlendedPush push; };

#include "lib/binned.glsl"

layout(location = 0) flat out uvec2 id_and_rank;

void main() {
    BinnedVertex binned;
    load_binned_vertex(push.bins, BIN_BLENDED, push.visible, binned);
    gl_Position = binned.position;
    // IDs change with the order of the lists, so they may not settle a tie in depth.
    id_and_rank = uvec2(binned.id, material_index(binned.visible) << 12 | binned.visible.instance & 0xfffu);
}
