// Finds the nearest triangle that shows at one pixel, opaque or blended.

#include "lib/layers.glsl"

layout(push_constant, scalar) uniform Push { PickPush push; };

#include "lib/material.glsl"

// The second invocation does nothing, but makes the pixel differ by lane. Lavapipe runs a load from an address that is
// the same for all lanes even in a branch that none takes, and here that address may be null or junk.
layout(local_size_x = 2) in;

void main() {
    uvec2 pixel = push.pixel | -gl_LocalInvocationID.xx;
    if (gl_LocalInvocationIndex == 0u) push.picked.at[0] = Picked(vec3(0.0), NONE, vec3(0.0), NONE);
    if (any(greaterThanEqual(pixel, VIEW.size))) return;

    // The opaque triangle goes first, as a node of depth 0, which every layer is in front of.
    uvec4 node = uvec4(0u, 0u, 0u, push.layers.capacity == 0u ? 0u : first_node(push.layers, pixel));
    bool from_compute, is_opaque = read_visibility(push.visibility, pixel, node.x, from_compute);
    for (uint nearest = 0u;; is_opaque = false) {
        if (is_opaque || is_triangle(node) && node.z > nearest) {
            Hit hit = find_hit(push.visibility.visible, node.x, pixel);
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
