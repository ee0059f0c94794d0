// Blends each pixel's translucent layers over its colour, from the front, and stops once nothing more can show.

#include "layout/forward.glsl"

layout(push_constant, scalar) uniform Push { CompositePush push; };

#include "lib/layers.glsl"
#include "lib/lighting.glsl"
#include "shading/inspect.glsl"

layout(local_size_x = RESOLVE_TILE, local_size_y = RESOLVE_TILE) in;
layout(set = 0, binding = 1, rgba16f) uniform image2D colors[];

// False while the scene has no blended materials, so that every layer is a colour.
layout(constant_id = 2) const bool HAS_TRIANGLES = true;

// How many layers one walk along a list puts in order.
const uint BATCH = 8;
// The share of light from behind at which a pixel counts as covered.
const float COVERED = 1.0 / 4096.0;

// A layer's place in the order: the bits of its depth, its second word, and its node. The greater is in front.
bool is_before(uvec3 a, uvec3 b) { return a.x != b.x ? a.x > b.x : a.y != b.y ? a.y > b.y : a.z > b.z; }

// Walks on from `node` to the next layer between `front` and the opaque surface. Its node is 0 if there is none.
uvec3 find_next(inout uint node, uvec3 front, uint opaque_depth) {
    while (node != 0u) {
        uvec4 words = load_node(push.layers, node);
        uvec3 place = uvec3(words.zy, node);
        node = words.w;
        if (place.x >= opaque_depth && is_before(front, place)) return place;
    }
    return uvec3(0u);
}

// The nearest layers behind `front`, in order, then zeros.
void find_nearest(uint node, uvec3 front, uint opaque_depth, out uvec3 nearest[BATCH]) {
    [[unroll]] for (uint index = 0u; index < BATCH; index++) nearest[index] = uvec3(0u);
    for (uvec3 place; (place = find_next(node, front, opaque_depth)).z != 0u;) {
        [[unroll]] for (uint index = 0u; index < BATCH; index++) {
            uvec3 held = nearest[index];
            bool displaces = is_before(place, held);
            nearest[index] = displaces ? place : held;
            place = displaces ? held : place;
        }
    }
}

// Premultiplied, with the share that is radiance in place of alpha, as in the colour image.
vec4 shade_layer(uvec4 words, uvec2 pixel, out float alpha) {
    if (!HAS_TRIANGLES || !is_triangle(words)) {
        vec4 color = layer_color(words);
        alpha = color.a;
        return vec4(color.rgb, is_unlit(words) || INSPECTING ? 0.0 : alpha);
    }
    Hit hit = find_hit(push.visible, words.x, pixel);
    Surface surface = surface_at(hit, push.debug, false, alpha);
    if (INSPECTING || surface.unlit || alpha == 0.0) return vec4(surface.base_color * alpha, 0.0);
    return vec4(shade(push.lighting, surface, hit.in_world), 1.0) * alpha;
}

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (any(greaterThanEqual(pixel, VIEW.size))) return;
    uvec2 listed = listed_pixel(push.layers, pixel);
    uint head = first_node(push.layers, listed), rest = head;
    if (head == 0u) return;
    uint opaque_depth = floatBitsToUint(abs(texelFetch(textures[push.depth], ivec2(pixel), 0).x));

    uvec3 nearest[BATCH], front = uvec3(~0u);
    vec4 sorted = vec4(0.0), unsorted = vec4(0.0);
    float through_sorted = 1.0, through_unsorted = 1.0, unsorted_alpha = 0.0;
    for (uint count = 0u; through_sorted > COVERED; count++) {
        uint node;
        if (count < SORTED_LAYERS) {
            if (count % BATCH == 0u) find_nearest(head, front, opaque_depth, nearest);
            front = nearest[0];
            node = front.z;
            [[unroll]] for (uint index = 1u; index < BATCH; index++) nearest[index - 1u] = nearest[index];
        } else {
            node = find_next(rest, front, opaque_depth).z;
        }
        if (node == 0u) break;

        float alpha;
        vec4 color = shade_layer(load_node(push.layers, node), listed, alpha);
        if (count < SORTED_LAYERS) {
            sorted += color * through_sorted;
            through_sorted *= 1.0 - alpha;
        } else {
            unsorted += color;
            unsorted_alpha += alpha;
            through_unsorted *= 1.0 - alpha;
        }
    }
    // The mean colour of the unsorted layers, as far as they cover. Layers that only add light all count.
    if (unsorted_alpha > 1e-3) unsorted *= (1.0 - through_unsorted) / unsorted_alpha;
    vec4 behind = unsorted + imageLoad(colors[push.color], ivec2(pixel)) * through_unsorted;
    imageStore(colors[push.color], ivec2(pixel), min(sorted + behind * through_sorted, 65000.0));
}
