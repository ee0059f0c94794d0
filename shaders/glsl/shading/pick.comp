// Finds the nearest triangle that shows at one pixel, opaque or blended.

#include "lib/layers.glsl"

layout(push_constant, scalar) uniform Push { PickPush push; };

#include "lib/material.glsl"

layout(local_size_x = 1) in;

void main() {
    push.picked.at[0] = Picked(vec3(0.0), NONE, vec3(0.0), NONE);
    if (any(greaterThanEqual(push.pixel, VIEW.size))) return;

    // The opaque triangle goes first, as a node of depth 0, which every layer is in front of.
    uvec4 node = uvec4(0u, 0u, 0u, push.layers.capacity == 0u ? 0u : first_node(push.layers, pixel_index(push.pixel)));
    bool from_compute, is_opaque = read_visibility(push.visibility, push.pixel, node.x, from_compute);
    for (uint nearest = 0u;; is_opaque = false) {
        if (is_opaque || is_triangle(node) && node.z > nearest) {
            Hit hit = find_hit(push.visibility.visible, node.x, push.pixel);
            float alpha;
            Surface surface = evaluate_material(hit, interpolate(hit), alpha);
            if (is_opaque || alpha > 0.0) {
                push.picked.at[0] = Picked(hit.in_world, hit.visible.instance, surface.normal, material_index(hit.visible));
                nearest = node.z;
            }
        }
        if (node.w == 0u) break;
        node = load_node(push.layers, node.w);
    }
}
