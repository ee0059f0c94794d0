// Tabulates the light that the air has scattered any number of times, by the sun's elevation and by height.

#include "sky/march.glsl"
#include "sky/push.glsl"

const uint DIRECTIONS = 48;

vec3 scattered_before(float rise, float height) { return vec3(0.0); }

void main() {
    vec2 uv = target_uv();
    float rise = (2.0 * uv.x - 1.0) * abs(2.0 * uv.x - 1.0), height = uv.y * uv.y * AIR_HEIGHT;
    vec3 to_sun = vec3(sqrt(1.0 - rise * rise), rise, 0.0), radiance = vec3(0.0), returned = vec3(0.0);
    for (uint index = 0u; index < DIRECTIONS; index++) {
        vec3 share, direction = spiral_direction(index, DIRECTIONS);
        radiance += march(height, direction, to_sun, vec2(0.25 / PI), 12u, share) / float(DIRECTIONS);
        returned += share / float(DIRECTIONS);
    }
    // Each further order returns the same share of the last. Logarithms interpolate well through twilight.
    store(log2(max(radiance / (1.0 - returned), 1e-12)));
}
