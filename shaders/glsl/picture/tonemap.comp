// Exposes radiance, and fits it into what a display shows.

#include "layout/lighting.glsl"
#include "layout/picture.glsl"
#include "lib/bindless.glsl"
#include "lib/color.glsl"
#include "lib/numbers.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;
layout(push_constant, scalar) uniform Push { TonemapPush push; };
layout(constant_id = 0) const bool IS_METERED = false;
layout(constant_id = 1) const bool BLOOMS = false;

// The formula of the Khronos PBR Neutral specification.
vec3 neutral(vec3 color) {
    const float KNEE = 0.76, FRESNEL = 0.04, BLEACH = 0.15;
    float least = -greatest(-color);
    color -= least < 2.0 * FRESNEL ? least - least * least / (4.0 * FRESNEL) : FRESNEL;
    float peak = greatest(color);
    if (peak <= KNEE) return color;
    float fitted = 1.0 - square(1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    return mix(vec3(fitted), color * fitted / peak, 1.0 / (BLEACH * (peak - fitted) + 1.0));
}

// An S-curve on each channel. They first share a little light, so that a bright colour bleaches as on film.
vec3 filmic(vec3 color) {
    const float CONTRAST = 1.45, GREY = 0.18, SHOWN_GREY = 0.21;
    vec3 response = pow(max(mix(color, vec3(luminance(color)), 0.04), 1e-9) / GREY, vec3(CONTRAST));
    return 1.04 * response / (response + 1.04 / SHOWN_GREY - 1.0);
}

vec3 glow_at(vec2 uv) {
    vec3 sum = vec3(0.0);
    [[unroll]] for (uint level = 0u; level < BLOOM_LEVELS; level++) {
        sum += textureLod(sampler2D(textures[push.glow[level]], samplers[FIXED_SAMPLER_LINEAR]), uv, 0.0).rgb;
    }
    return sum / float(BLOOM_LEVELS);
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy), size = textureSize(textures[push.color], 0);
    if (any(greaterThanEqual(pixel, size))) return;
    vec4 color = texelFetch(textures[push.color], pixel, 0);
    vec3 shown = max(color.rgb, 0.0);
    if (BLOOMS) shown = mix(shown, glow_at((vec2(pixel) + 0.5) / vec2(size)), push.bloom);
    shown *= push.exposure * (IS_METERED ? push.metered.at[0] : 1.0);
    if (push.curve == TONE_CURVE_NEUTRAL) shown = neutral(shown);
    if (push.curve == TONE_CURVE_FILMIC) shown = filmic(shown);

    float share = saturate(color.a), dither = (pixel_noise(vec2(pixel)) - 0.5) * push.step * share;
    vec3 encoded = clamp(srgb_from_linear(clamp(mix(color.rgb, shown, share), 0.0, 1.0)) + dither, 0.0, 1.0);
    imageStore(images[push.target], pixel, vec4(push.encode != 0u ? encoded : linear_from_srgb(encoded), 1.0));
}
