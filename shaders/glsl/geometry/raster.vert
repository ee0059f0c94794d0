// Draws the list of single triangles, which a compute pass has already tested and transformed.

#include "geometry/push.glsl"
#include "lib/placement.glsl"

layout(location = 0) flat out uint id;

void main() {
    uint entry = uint(gl_VertexIndex) / 3u;
    gl_Position = vec4(0.0);
    id = 0u;
    if (entry >= VIEW.triangle_limit) return;

    gl_Position = Ptr_vec4(push.triangles).at[gl_VertexIndex];
    id = Ptr_uint(push.triangles).at[12u * VIEW.triangle_limit + entry];
}
