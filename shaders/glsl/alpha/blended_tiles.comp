// Rasterizes large, blended triangles.

#include "alpha/push.glsl"
#include "alpha/add_layer.glsl"

#define BEGIN_TRIANGLE(visible, meshlet, indices, clips) rank = layer_rank(material_index(visible), visible.instance)
#include "alpha/tiles.glsl"
