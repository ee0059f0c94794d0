// Rasterizes small, blended triangles.

#include "alpha/push.glsl"
#include "alpha/add_layer.glsl"

void begin_meshlet(Visible visible, Meshlet meshlet) { rank = layer_rank(material_index(visible), visible.instance); }
void begin_triangle(vec4 a, vec4 b, vec4 c, uvec3 indices) {}

#include "alpha/meshlets.glsl"
