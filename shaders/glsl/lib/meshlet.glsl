// Decodes a group's block, which renderer/meshlet/src/block writes and describes. Lengths are in grid units.
#ifndef MESHLET_GLSL
#define MESHLET_GLSL

layout(buffer_reference, scalar, buffer_reference_align = 8) readonly buffer Block { uint words[]; };
layout(buffer_reference, scalar, buffer_reference_align = 8) readonly buffer BlockPairs { uvec2 pairs[]; };

const uint NO_GROUP = 0xffffffffu;

struct Meshlet {
    Block block;
    ivec3 corner;
    uint offsets;
    uvec2 size;
    uint cone;
    uint finer;
    uint counts;
    uint widths;
};

Meshlet load_meshlet(Block block, uint index) {
    BlockPairs headers = BlockPairs(block);
    uint at = index * 5u;
    uvec2 a = headers.pairs[at], b = headers.pairs[at + 1u], size = headers.pairs[at + 2u];
    uvec2 c = headers.pairs[at + 3u], d = headers.pairs[at + 4u];
    return Meshlet(block, ivec3(a, b.x), b.y, size, c.x, c.y, d.x, d.y);
}

uint vertex_count(Meshlet m) { return (m.counts & 255u) + 1u; }
uint triangle_count(Meshlet m) { return (m.counts >> 8 & 255u) + 1u; }
uint material_slot(Meshlet m) { return m.counts >> 16; }
uint finer_group(Meshlet m) { return m.finer; }

void meshlet_bounds(Meshlet m, out vec3 center, out vec3 half_extent, out float radius) {
    half_extent = uintBitsToFloat(uvec3(m.size.x << 16, m.size.x & 0xffff0000u, m.size.y << 16));
    radius = uintBitsToFloat(m.size.y & 0xffff0000u);
    center = vec3(m.corner) + half_extent;
}

// Whether every triangle shows its back to the eye. An orthographic view passes its direction and a radius of zero.
bool faces_away(Meshlet m, vec3 from_eye_to_center, float radius) {
    vec3 axis = normalize(unpackSnorm4x8(m.cone).xyz);
    float sine = unpackUnorm4x8(m.cone).w;
    float along = dot(from_eye_to_center, axis), across = length(cross(from_eye_to_center, axis));
    return m.cone < 0xff000000u && along * sqrt(1.0 - sine * sine) - across * sine > radius;
}

// The 32 bits of a pair of words that start `shift` bits into the first, for a shift below 32.
uint block_window(uint low, uint high, uint shift) { return low >> shift | high << 1 << (31u - shift); }
uint block_low_bits(uint value, uint count) { return value & ~(0xffffffffu << count); }

// The 32 bits that start at a bit of the block.
uint block_bits(Block block, uint bit) {
    return block_window(block.words[bit >> 5], block.words[(bit >> 5) + 1u], bit & 31u);
}

uvec3 position_widths(Meshlet m) { return uvec3(m.widths, m.widths >> 5, m.widths >> 10) & 31u; }

// Where a vertex's position starts in the block. The triangles follow the last one.
uint position_bit(Meshlet m, uint vertex) {
    uvec3 width = position_widths(m);
    return (m.offsets & 0xffffu) * 32u + vertex * (width.x + width.y + width.z);
}

vec3 decode_position(Meshlet m, uint vertex) {
    uvec3 width = position_widths(m);
    uint bit = position_bit(m, vertex), word = bit >> 5, shift = bit & 31u;
    uint middle = m.block.words[word + 1u];
    uint low = block_window(m.block.words[word], middle, shift);
    uint high = block_window(middle, m.block.words[word + 2u], shift);
    uint y = block_window(low, high, width.x);
    uint z = block_window(y, high >> width.x, width.y);
    // Only a meshlet that spans millions of steps has positions of more than 64 bits.
    if (width.x + width.y + width.z > 64u) z = block_bits(m.block, bit + width.x + width.y);
    return vec3(m.corner + ivec3(uvec3(low, y, z) & ~(uvec3(0xffffffffu) << width)));
}

uvec3 decode_triangle(Meshlet m, uint triangle) {
    uint least_width = m.widths >> 15 & 15u, width = m.widths >> 19 & 15u;
    uint bits = block_bits(m.block, position_bit(m, vertex_count(m)) + triangle * (least_width + 2u * width));
    uint least = block_low_bits(bits, least_width);
    bits >>= least_width;
    return least + uvec3(0u, block_low_bits(bits, width), block_low_bits(bits >> width, width));
}

// Absent attributes are zero, and an absent colour is one. The normal is also zero on all three corners of a
// flat-shaded triangle: use the triangle's own.
struct Attributes {
    vec3 normal;
    vec4 tangent;
    vec2 uv[2];
    vec4 color;
};

// Reads the channel described by a word from a bit of the block, and advances both.
float next_channel(Block block, inout uint word, inout uint bit) {
    uint channel = block.words[word++], width = channel & 31u;
    float integer = float(block_low_bits(block_bits(block, bit), width));
    bit += width;
    return uintBitsToFloat(channel & ~1023u) + integer * uintBitsToFloat(((channel >> 5 & 31u) + 111u) << 23);
}

vec2 next_pair(Block block, inout uint word, inout uint bit) {
    float first = next_channel(block, word, bit);
    return vec2(first, next_channel(block, word, bit));
}

vec3 next_direction(Block block, inout uint word, inout uint bit) {
    vec2 square = next_pair(block, word, bit);
    float side = next_channel(block, word, bit);
    vec2 p = vec2(square.x + square.y - 4064.0, square.x - square.y);
    return side == 0.0 ? vec3(0.0) : normalize(vec3(p, (4064.0 - abs(p.x) - abs(p.y)) * (3.0 - 2.0 * side)));
}

Attributes decode_attributes(Meshlet m, uint vertex) {
    Attributes a = Attributes(vec3(0.0), vec4(0.0), vec2[](vec2(0.0), vec2(0.0)), vec4(1.0));
    uint present = m.widths >> 23, word = (m.offsets >> 16) * 2u;
    uint channels = uint(3 * bitCount(present & 1u) + 4 * bitCount(present & 18u) + 2 * bitCount(present & 12u));
    uint stride = 0u;
    for (uint i = 0u; i < channels; i++) stride += m.block.words[word + i] & 31u;
    uint bit = (word + channels) * 32u + vertex * stride;

    if ((present & 1u) != 0u) a.normal = next_direction(m.block, word, bit);
    if ((present & 2u) != 0u) {
        a.tangent.xyz = next_direction(m.block, word, bit);
        a.tangent.w = 1.0 - 2.0 * next_channel(m.block, word, bit);
    }
    if ((present & 4u) != 0u) a.uv[0] = next_pair(m.block, word, bit);
    if ((present & 8u) != 0u) a.uv[1] = next_pair(m.block, word, bit);
    if ((present & 16u) != 0u) {
        a.color.rg = next_pair(m.block, word, bit);
        a.color.ba = next_pair(m.block, word, bit);
        a.color = a.color * a.color / 65025.0;
    }
    return a;
}

#endif
