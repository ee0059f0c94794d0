// Small numeric helpers.

const float PI = 3.14159265;
// A little under the greatest value of a 16-bit float.
const float BRIGHTEST = 60000.0;

float saturate(float value) { return clamp(value, 0.0, 1.0); }
float square(float value) { return value * value; }
float greatest(vec3 value) { return max(value.x, max(value.y, value.z)); }
float luminance(vec3 color) { return dot(color, vec3(0.2126, 0.7152, 0.0722)); }

uint scramble(uint bits) {
    bits = (bits ^ bits >> 16) * 0x7feb352du;
    bits = (bits ^ bits >> 15) * 0x846ca68bu;
    return bits ^ bits >> 16;
}

uint scramble(ivec3 cell) { return scramble(uint(cell.x) * 0x9e3779b1u + uint(cell.y) * 0x85ebca77u + uint(cell.z) * 0xc2b2ae3du); }

// From 0 to 1, and evenly spread within any 3x3 pixels: Jimenez's interleaved gradient noise.
float pixel_noise(vec2 pixel) { return fract(52.9829189 * fract(dot(pixel, vec2(0.06711056, 0.00583715)))); }

// The angle that spreads successive points most evenly round a circle.
const float GOLDEN_ANGLE = 2.39996323;

// One of `count` directions that cover the sphere evenly.
vec3 spiral_direction(uint index, uint count) {
    float y = 1.0 - (2.0 * float(index) + 1.0) / float(count), angle = GOLDEN_ANGLE * float(index);
    return vec3(vec2(cos(angle), sin(angle)) * sqrt(1.0 - y * y), y).xzy;
}
