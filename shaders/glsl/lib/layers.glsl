// Order-independent transparency. Any stage adds fragments to the lists of their pixels, and `composite.comp` sorts
// and blends them. It leaves out those behind the final depth, but testing first saves room.
//
// Once the pool is full, only pixels on ever sparser lattices go on adding, each lattice from a reserve of its own. The
// densest one whose lists are whole then stands in for the other pixels, so the layers get coarser but none is lost.

#include "layout/forward.glsl"

// A node is two words of content, the bits of the depth, and the next node. The content is either a premultiplied
// colour, or a visibility ID and a word with this bit, which no alpha has.
const uint LAYER_IS_TRIANGLE = 1u << 31;
// In the first word of a colour.
const uint LAYER_IS_UNLIT = 1u << 31;

uint head_index(Layers layers, uvec2 pixel) { return 1u + LAYER_LATTICES + pixel.y * layers.width + pixel.x; }

void add_node(Layers layers, uvec2 pixel, float depth, uvec2 content) {
    uint node = atomicAdd(layers.heads.at[0], 1u);
    if (node >= layers.capacity) {
        uint lattice = findLSB(pixel.x | pixel.y | 1u << LAYER_LATTICES);
        if (lattice == 0u) return;
        uint spare = atomicAdd(layers.heads.at[lattice], 1u), reserve = layers.capacity / LAYER_RESERVE_SHARE;
        if (spare >= reserve) return;
        node = layers.capacity + (lattice - 1u) * reserve + spare;
    }
    uint next = atomicExchange(layers.heads.at[head_index(layers, pixel)], node + 1u);
    layers.nodes.at[node] = uvec4(content, floatBitsToUint(abs(depth)), next);
}

// The pixel whose list stands for this one's: itself, unless the pool ran out.
uvec2 listed_pixel(Layers layers, uvec2 pixel) {
    if (Ptr_uint(layers.heads).at[0] <= layers.capacity) return pixel;
    uint lattice = LAYER_LATTICES;
    while (lattice > 1u && Ptr_uint(layers.heads).at[lattice - 1u] <= layers.capacity / LAYER_RESERVE_SHARE) lattice--;
    return pixel >> lattice << lattice;
}

uvec2 pack_layer(vec4 color) {
    color = clamp(color, vec4(0.0), vec4(vec3(65000.0), 1.0));
    return uvec2(packHalf2x16(color.rg), packHalf2x16(color.ba)) & 0x7fff7fffu;
}

// The radiance is premultiplied, so an alpha of 0 adds light.
void add_layer(Layers layers, uvec2 pixel, float depth, vec4 color) { add_node(layers, pixel, depth, pack_layer(color)); }

// The same for a colour that is shown as it is, whatever the exposure.
void add_unlit_layer(Layers layers, uvec2 pixel, float depth, vec4 color) {
    add_node(layers, pixel, depth, pack_layer(color) | uvec2(LAYER_IS_UNLIT, 0u));
}

// The triangle is shaded later, if it shows. Among layers at one depth, the one of the highest `rank` is in front.
void add_triangle_layer(Layers layers, uvec2 pixel, float depth, uint id, uint rank) {
    add_node(layers, pixel, depth, uvec2(id, rank | LAYER_IS_TRIANGLE));
}

// IDs change with the order of the GPU's lists, so they may not settle a tie in depth.
uint layer_rank(uint material, uint instance) { return material << 12 | instance & 0xfffu; }

uint first_node(Layers layers, uvec2 pixel) { return Ptr_uint(layers.heads).at[head_index(layers, pixel)]; }
uvec4 load_node(Layers layers, uint node) { return Ptr_uvec4(layers.nodes).at[node - 1u]; }
bool is_triangle(uvec4 node) { return (node.y & LAYER_IS_TRIANGLE) != 0u; }
bool is_unlit(uvec4 node) { return (node.x & LAYER_IS_UNLIT) != 0u; }
vec4 layer_color(uvec4 node) { return vec4(unpackHalf2x16(node.x & ~LAYER_IS_UNLIT), unpackHalf2x16(node.y)); }
