#extension GL_EXT_mesh_shader : require

layout(location = 0) perprimitiveEXT flat in uint id;
layout(location = 0) out uint visibility;

void main() { visibility = id; }
