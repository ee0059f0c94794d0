// Draws the list of single triangles, which a compute pass has already tested.

#include "geometry/push.glsl"
#include "lib/triangle.glsl"

layout(location = 0) flat out uint id;

void main() {
    uint entry = uint(gl_VertexIndex) / 3u;
    gl_Position = vec4(0.0);
    id = 0u;
    if (entry >= VIEW.triangle_limit) return;

    id = Ptr_uint(push.bins).at[bin_start(BIN_TRIANGLES) + entry];
    Visible visible = Ptr_Visible(push.visible).at[slot_of(id)];
    Meshlet meshlet = load_meshlet(visible);
    uint vertex = decode_triangle(meshlet, triangle_of(id))[uint(gl_VertexIndex) % 3u];
    vec4 clip = clip_position(current_placement(visible.instance), decode_position(meshlet, vertex));
    gl_Position = snapped_position(clip, to_corner(clip));
}
