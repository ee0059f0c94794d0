#version 460

layout(location = 0) in vec4 clip;
layout(location = 1) in vec4 vertex_color;
layout(location = 0) out vec4 color;

void main() {
    gl_Position = clip;
    color = vertex_color;
}
