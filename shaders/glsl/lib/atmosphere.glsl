// The Earth's air, in kilometres: molecules, aerosols and a layer of ozone.

#include "lib/numbers.glsl"

const float PLANET_RADIUS = 6360.0;
const float AIR_HEIGHT = 80.0;
const vec3 MOLECULE_SCATTERING = vec3(5.8e-3, 13.56e-3, 33.1e-3);
const float MOLECULE_HEIGHT = 8.0;
const float AEROSOL_SCATTERING = 14e-3;
const float AEROSOL_EXTINCTION = 15.5e-3;
const float AEROSOL_HEIGHT = 1.2;
const vec3 OZONE_ABSORPTION = vec3(2.3e-3, 1.75e-3, 0.08e-3);
const vec2 OZONE_LAYER = vec2(15.0, 35.0);
const vec3 GROUND_ALBEDO = vec3(0.24, 0.22, 0.18);

// The length of a ray from `height` that is inside the sphere at `top`. `rise` is the sine of its elevation.
float length_below(float top, float height, float rise) {
    float along = (PLANET_RADIUS + height) * rise;
    float root = sqrt(max(along * along + (top - height) * (2.0 * PLANET_RADIUS + top + height), 0.0));
    return max(root - along, 0.0) - max(-root - along, 0.0);
}

// How much of a gas a ray to space crosses, as a length at sea level: an approximation of Chapman's function.
float column(float scale_height, float height, float rise) {
    float radius = PLANET_RADIUS + height, grazing = sqrt(0.5 * PI * radius / scale_height);
    float upwards = exp(-height / scale_height) * grazing / ((grazing - 1.0) * abs(rise) + 1.0);
    if (rise >= 0.0) return scale_height * upwards;
    // A ray that first descends crosses twice what is beyond its lowest point, less what is behind its start.
    float lowest = radius * sqrt(1.0 - rise * rise) - PLANET_RADIUS;
    return scale_height * (2.0 * grazing * exp(min(-lowest / scale_height, 20.0)) - upwards);
}

// The share of light from space that reaches `height`. It vanishes where the planet is in the way.
vec3 transmittance(float height, float rise) {
    float ozone = length_below(OZONE_LAYER.y, height, rise) - length_below(OZONE_LAYER.x, height, rise);
    return exp(-MOLECULE_SCATTERING * column(MOLECULE_HEIGHT, height, rise)
        - AEROSOL_EXTINCTION * column(AEROSOL_HEIGHT, height, rise) - OZONE_ABSORPTION * ozone);
}

// The Henyey-Greenstein phase function.
float forward_phase(float cosine, float g) {
    float base = 1.0 + g * g - 2.0 * g * cosine;
    return (1.0 - g * g) / (4.0 * PI * base * sqrt(base));
}
