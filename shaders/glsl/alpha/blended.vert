// Draws a bin of blended meshlets.

#include "lib/layers.glsl"

layout(push_constant, scalar) uniform Push { AlphaPush push; };

#include "lib/binned.glsl"

layout(constant_id = 0) const uint BIN = BIN_BLENDED;

layout(location = 0) flat out uvec2 id_and_rank;

void main() {
    BinnedVertex binned;
    load_binned_vertex(Ptr_uint(push.bins), BIN, push.visible, binned);
    gl_Position = binned.position;
    id_and_rank = uvec2(binned.id, layer_rank(material_index(binned.visible), binned.visible.instance));
}
