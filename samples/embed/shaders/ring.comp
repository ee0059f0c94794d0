#version 460
#extension GL_EXT_buffer_reference : require
// A turning ring of triangles that cut through each other. One workgroup makes one triangle.

layout(local_size_x = 3) in;
struct Vertex { vec4 clip; vec4 color; };
layout(buffer_reference, std430) writeonly buffer Vertices { Vertex at[]; };
layout(push_constant) uniform Push { Vertices vertices; float seconds; float aspect; };

const float TURN = 6.2831853;

void main() {
    float around = TURN * gl_WorkGroupID.x / gl_NumWorkGroups.x;
    float corner = TURN * gl_LocalInvocationID.x / 3.0 + around + seconds;
    vec2 position = 0.6 * vec2(cos(around), sin(around)) + 0.3 * vec2(cos(corner), sin(corner));
    float depth = 0.5 + 0.4 * sin(corner - around);
    vec3 color = 0.5 + 0.5 * cos(around + TURN * vec3(0, 1, 2) / 3.0);
    vertices.at[gl_GlobalInvocationID.x] = Vertex(vec4(position.x / aspect, position.y, depth, 1), vec4(color * depth, 1));
}
