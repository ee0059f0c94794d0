// Lights a surface with glTF's metal-rough model. Works in any stage, and needs no push constants.

#include "lib/gbuffer.glsl"
#include "lib/light_grid.glsl"
#include "lib/shadow.glsl"
#include "lib/sky.glsl"

// A surface as one viewer sees it.
struct Response {
    vec3 normal;
    vec3 to_eye;
    float facing;
    float alpha;
    vec3 diffuse;
    // The reflectance straight on.
    vec3 specular;
};

Response respond(Ptr_Lighting lighting, Surface surface, vec3 position) {
    vec3 to_eye = normalize(lighting.at[0].eye.xyz - position * lighting.at[0].eye.w);
    return Response(surface.normal, to_eye, clamp(dot(surface.normal, to_eye), 1e-3, 1.0), square(surface.roughness),
        surface.base_color * (1.0 - surface.metallic), mix(vec3(0.04), surface.base_color, surface.metallic));
}

// The radiance towards the eye for an illuminance of 1 from `to_light`: GGX with correlated Smith masking, over Lambert.
vec3 reflected(Response response, vec3 to_light) {
    vec3 halfway = normalize(to_light + response.to_eye + 1e-9);
    float lit = saturate(dot(response.normal, to_light)), aligned = saturate(dot(response.normal, halfway));
    // No real light is a point, and a narrower highlight would fall between pixels.
    float alpha2 = square(max(response.alpha, 0.012));
    float facets = alpha2 / (PI * square(aligned * aligned * (alpha2 - 1.0) + 1.0));
    float unmasked = 0.5 / (lit * sqrt(mix(square(response.facing), 1.0, alpha2)) + response.facing * sqrt(mix(lit * lit, 1.0, alpha2)));
    float grazing = 1.0 - saturate(dot(response.to_eye, halfway));
    grazing *= square(square(grazing));
    return lit * (response.diffuse / PI * 0.96 * (1.0 - grazing) + facets * unmasked * mix(response.specular, vec3(1.0), grazing));
}

// The radiance of a white, matte surface under the open sky.
vec3 sky_diffuse(Ptr_Lighting lighting, vec3 normal) {
    float basis[9] = harmonics(normal);
    vec3 sum = vec3(0.0);
    [[unroll]] for (uint term = 0u; term < 9u; term++) sum += lighting.at[0].ambient.at[0].harmonics[term] * basis[term];
    return max(sum, 0.0);
}

// The share of light from all round that is mirrored: Karis's fit, with the energy of further bounces put back.
vec3 mirrored_share(Response response, float roughness) {
    vec4 fit = roughness * vec4(-1.0, -0.0275, -0.572, 0.022) + vec4(1.0, 0.0425, 1.04, -0.04);
    vec2 split = vec2(-1.04, 1.04) * (min(fit.x * fit.x, exp2(-9.28 * response.facing)) * fit.x + fit.y) + fit.zw;
    return (response.specular * split.x + max(split.y, 0.0)) * (1.0 + response.specular * (1.0 / (split.x + split.y) - 1.0));
}

// What a surface mirrors of the sky, when nearby geometry leaves the share `open` of it.
vec3 glossy_sky(Ptr_Lighting lighting, Response response, Surface surface, float open) {
    vec3 direction = normalize(mix(reflect(-response.to_eye, response.normal), response.normal, square(response.alpha)));
    float level = float(REFLECTION_LEVELS - 1u) + log2(max(response.alpha, 1e-3)) / log2(ALPHA_STEP);
    vec3 sky = sample_panorama(lighting.at[0].reflections, direction, level);
    // Occlusion says little about the one direction that a mirror looks in.
    return surface.occlusion * mix(open * lighting.at[0].ambient.at[0].bounce, sky, pow(max(open, 1e-3), mix(0.2, 1.0, surface.roughness)));
}

vec3 from_sky(Ptr_Lighting lighting, Response response, Surface surface, float open) {
    vec3 mirrored = mirrored_share(response, surface.roughness);
    // What hides the sky from a point is about as hidden itself.
    vec3 matte = surface.occlusion * mix(open * lighting.at[0].ambient.at[0].bounce, sky_diffuse(lighting, response.normal), open);
    return response.diffuse * (1.0 - mirrored) * matte + mirrored * glossy_sky(lighting, response, surface, open);
}

// With the falloff that KHR_lights_punctual recommends.
vec3 from_light(Response response, Punctual light, vec3 to_light) {
    float distance2 = dot(to_light, to_light), share = 1.0;
    if (light.range == 0.0) {
        to_light = -light.direction;
    } else {
        if (distance2 >= square(light.range)) return vec3(0.0);
        distance2 = max(distance2, 1e-12 * square(light.range));
        to_light *= inversesqrt(distance2);
        share = (1.0 - square(distance2 / square(light.range))) / distance2;
        share *= square(saturate(dot(light.direction, -to_light) * light.cone_scale + light.cone_offset));
    }
    return share * light.intensity * reflected(response, to_light);
}

vec3 from_lights(Ptr_Lighting lighting, Response response, vec3 position) {
    LightGrid grid = lighting.at[0].grid;
    vec3 sum = vec3(0.0), camera = lighting.at[0].cell, beyond = lighting.at[0].offset + position;
    for (uint levels = grid.levels; levels != 0u; levels &= levels - 1u) {
        uint level = findLSB(levels);
        ivec3 whole;
        ivec3 cell = ivec3(floor(locate(camera, beyond, level, whole)));
        Ptr_uint links = Ptr_uint(grid.links);
        for (uint link = links.at[bucket_of(grid, whole + cell, level)]; link != 0u; link = links.at[link]) {
            Punctual light = grid.lights.at[(link - grid.buckets) / LINKS_PER_LIGHT];
            precise vec3 to_light = (light.cell - camera) + (light.offset - beyond);
            if (light.level == level) sum += from_light(response, light, to_light);
        }
    }
    return sum;
}

// The share of the light from `position` that reaches the camera.
vec3 through_haze(Ptr_Lighting lighting, vec3 position) {
    float climb = clamp(position.y * lighting.at[0].haze_falloff, -40.0, 40.0);
    float depth = lighting.at[0].haze * length(position) * (abs(climb) < 0.01 ? 1.0 : (1.0 - exp(-climb)) / climb);
    return exp(-depth * vec3(0.7, 0.95, 1.45));
}

// What is left of `radiance` from `position` at the camera, and what the air between adds. The far distance comes out
// as the sky at the horizon.
vec3 add_haze(Ptr_Lighting lighting, vec3 radiance, vec3 position) {
    if (lighting.at[0].haze == 0.0) return radiance;
    vec3 through = through_haze(lighting, position), direction = normalize(position + 1e-9);
    // Thin haze has the colour of the sky some way up, which has been through less air too.
    direction.y = max(direction.y, 0.3 * through.g);
    return mix(clear_sky(lighting.at[0].sky, direction), radiance, through);
}

// As `shade`, given the shares of the sky and of the sun that nearby geometry leaves open.
vec3 shade_occluded(Ptr_Lighting lighting, Surface surface, vec3 position, float open, float sunlit) {
    if (surface.unlit) return surface.base_color;
    Response response = respond(lighting, surface, position);
    vec3 radiance = surface.emissive + from_sky(lighting, response, surface, open) + from_lights(lighting, response, position);
    vec3 to_light = lighting.at[0].sky.to_light;
    if (sunlit * dot(surface.normal, to_light) > 0.0) {
        sunlit *= sun_visibility(lighting, position, surface.normal);
        radiance += lighting.at[0].ambient.at[0].light * reflected(response, to_light) * sunlit;
    }
    return min(add_haze(lighting, radiance, position), BRIGHTEST);
}

// The radiance that reaches the camera from a surface at `position`, relative to the camera: sun and shadows, sky,
// punctual lights, emission and haze.
vec3 shade(Ptr_Lighting lighting, Surface surface, vec3 position) { return shade_occluded(lighting, surface, position, 1.0, 1.0); }
