#version 460
#extension GL_EXT_buffer_reference : require
// Hashes two buffers into a third. `mix_words` in checksum.rs does the same.

layout(local_size_x = 64) in;
layout(buffer_reference, std430) buffer Words { uint at[]; };
layout(push_constant) uniform Push {
    Words a;
    Words b;
    Words result;
    uint a_count;
    uint b_count;
    uint count;
    uint salt;
};

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i >= count) return;
    // An odd salt keeps the old contents in the mix.
    uint old = (salt & 1u) != 0u ? result.at[i] : 0u;
    uint word = (a.at[i % a_count] * 31u + b.at[(count - i) % b_count] + old * 7u + salt + i) * 2654435761u;
    result.at[i] = word ^ (word >> 15);
}
