// Gathers scattered sunlight along a ray, after Hillaire, "A Scalable and Production Ready Sky and Atmosphere
// Rendering Technique". The sun's illuminance is 1.

#include "lib/atmosphere.glsl"

// The table of multiple scattering has the sun's rise along U, finest near the horizon, and height along V.
vec2 scattering_uv(float rise, float height) { return vec2(0.5 + 0.5 * sign(rise) * sqrt(abs(rise)), sqrt(height / AIR_HEIGHT)); }

// The radiance, the same from all directions, of light that has already been scattered.
vec3 scattered_before(float rise, float height);

// `returned` is the share of light from all round that the air along the ray scatters into it.
vec3 march(float height, vec3 direction, vec3 to_sun, vec2 phases, uint steps, out vec3 returned) {
    float below = length_below(0.0, height, direction.y);
    bool grounded = below > 0.0 && direction.y < 0.0;
    float reach = grounded ? -(PLANET_RADIUS + height) * direction.y - 0.5 * below : length_below(AIR_HEIGHT, height, direction.y);

    vec3 radiance = vec3(0.0), through = vec3(1.0);
    returned = vec3(0.0);
    float rise = 0.0;
    for (uint step = 0u; step < steps; step++) {
        vec2 ends = vec2(step, step + 1u) / float(steps);
        ends *= ends * reach;
        vec3 point = vec3(0.0, PLANET_RADIUS + height, 0.0) + direction * 0.5 * (ends.x + ends.y);
        float altitude = max(length(point) - PLANET_RADIUS, 0.0);
        rise = dot(normalize(point), to_sun);

        vec3 molecules = MOLECULE_SCATTERING * exp(-altitude / MOLECULE_HEIGHT);
        float aerosols = exp(-altitude / AEROSOL_HEIGHT);
        float ozone = saturate(1.0 - abs(altitude - 0.5 * (OZONE_LAYER.x + OZONE_LAYER.y)) / (OZONE_LAYER.y - OZONE_LAYER.x));
        vec3 extinction = molecules + AEROSOL_EXTINCTION * aerosols + OZONE_ABSORPTION * ozone;
        vec3 kept = exp(-extinction * (ends.y - ends.x)), weight = through * (1.0 - kept) / extinction;

        vec3 scattering = molecules + AEROSOL_SCATTERING * aerosols;
        vec3 once = (molecules * phases.x + AEROSOL_SCATTERING * aerosols * phases.y) * transmittance(altitude, rise);
        radiance += weight * (once + scattering * scattered_before(rise, altitude));
        returned += weight * scattering;
        through *= kept;
    }
    return grounded ? radiance + through * GROUND_ALBEDO / PI * max(rise, 0.0) * transmittance(0.0, rise) : radiance;
}
