layout(location = 0) flat in uint id;
layout(location = 0) out uint visibility;

void main() { visibility = id; }
