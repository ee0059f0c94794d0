// Draws the meshlets whose triangles did not fit in their list.

#include "geometry/push.glsl"
#include "lib/binned.glsl"

layout(location = 0) flat out uint id;

void main() {
    BinnedVertex binned;
    load_binned_vertex(Ptr_uint(push.bins), BIN_SPILLED, Ptr_Visible(push.visible), binned);
    gl_Position = binned.position;
    id = binned.id;
}
