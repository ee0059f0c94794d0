// Draws all points or all lines.

#include "forward/wires.glsl"

layout(location = 0) out WireFragment wire;

void main() {
    gl_Position = load_wire(uint(gl_VertexIndex), wire);
    gl_PointSize = 1.0;
}
