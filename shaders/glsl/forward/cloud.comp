// Keeps the nearest point at each pixel.

#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int32 : require

#include "forward/wires.glsl"
#include "geometry/pixels.glsl"
#include "lib/dispatch.glsl"

layout(local_size_x = CLOUD_WORKGROUP) in;

void main() {
    uint index = workgroup_index() * CLOUD_WORKGROUP + gl_LocalInvocationIndex;
    if (index >= push.vertex_count) return;
    WireFragment wire;
    vec4 clip = load_wire(index, wire);
    if (!(max(abs(clip.x), abs(clip.y)) < clip.w && clip.z > 0.0 && clip.z <= clip.w)) return;
    write_pixel(min(uvec2((clip.xy / clip.w * 0.5 + 0.5) * vec2(VIEW.size)), VIEW.size - 1u), index, clip.z / clip.w);
}
