// Tabulates the cloudless sky as seen from the ground, in the layout that `clear_sky` in `lib/sky.glsl` reads.

#include "sky/march.glsl"
#include "sky/push.glsl"

const float OBSERVER_HEIGHT = 0.3;
// Stands in for the light that clouds add to the air around them.
const float CLOUD_GLOW = 1.35;

vec3 scattered_before(float rise, float height) {
    return exp2(textureLod(sampler2D(textures[push.source], samplers[FIXED_SAMPLER_LINEAR]), scattering_uv(rise, height), 0.0).rgb);
}

void main() {
    vec2 uv = target_uv();
    float rise = uv.y * uv.y, towards = 1.0 - 2.0 * uv.x * uv.x;
    vec3 direction = vec3(vec2(towards, sqrt(1.0 - towards * towards)) * sqrt(1.0 - rise * rise), rise).xzy;
    vec3 to_sun = vec3(length(push.sky.to_sun.xz), push.sky.to_sun.y, 0.0), returned;
    float cosine = dot(direction, to_sun);
    vec2 phases = vec2(3.0 / (16.0 * PI) * (1.0 + cosine * cosine), forward_phase(cosine, 0.76));
    vec3 glow = push.sky.color * mix(2.5, 1.0, uv.y);
    store(min(CLOUD_GLOW * push.sky.sun * march(OBSERVER_HEIGHT, direction, to_sun, phases, 32u, returned) + glow, BRIGHTEST));
}
