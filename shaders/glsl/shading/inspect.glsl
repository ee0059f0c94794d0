// The debug views. Colours come from what a thing is, never from its place in a list, so they hold from frame to frame.

#include "lib/material.glsl"
#include "lib/numbers.glsl"

// False for `DEBUG_VIEW_SHADED`, whose shaders then hold none of this.
layout(constant_id = 1) const bool INSPECTING = false;

uint stir(uint state, uint value) { return scramble(state * 0x9e3779b1u + value); }

vec3 hue(float turns) { return clamp(abs(fract(turns + vec3(0.0, 2.0, 1.0) / 3.0) * 6.0 - 3.0) - 1.0, 0.0, 1.0); }

vec3 label_color(uint label) {
    vec3 dice = unpackUnorm4x8(stir(label, 0x51ed270bu)).xyz;
    return mix(vec3(1.0), hue(dice.x), 0.45 + 0.45 * dice.y) * (0.65 + 0.35 * dice.z);
}

uint meshlet_label(Hit hit) {
    uvec3 corner = uvec3(hit.meshlet.corner);
    return stir(stir(stir(stir(hit.visible.instance, corner.x), corner.y), corner.z), hit.meshlet.counts ^ hit.meshlet.size.x);
}

// What the screen is to show, in sRGB.
vec3 debug_color(uint view, Hit hit, Interpolated vertex, Surface surface, bool from_compute) {
    // Light from above, which shows the shape of what has one colour.
    float relief = 0.78 + 0.22 * dot(surface.normal, vec3(0.36, 0.8, 0.48));
    switch (view) {
    case DEBUG_VIEW_NORMALS: return surface.normal * 0.5 + 0.5;
    case DEBUG_VIEW_MESHLETS: return label_color(meshlet_label(hit)) * relief;
    case DEBUG_VIEW_TRIANGLES: return label_color(meshlet_label(hit) + hit.triangle) * relief;
    case DEBUG_VIEW_LOD: return mix(vec3(1.0), hue(float(lod_level(hit.visible)) / 11.5), 0.8) * relief;
    case DEBUG_VIEW_INSTANCES: return label_color(hit.visible.instance) * relief;
    case DEBUG_VIEW_MATERIALS: return label_color(material_index(hit.visible)) * relief;
    case DEBUG_VIEW_RASTERIZER: return (from_compute ? vec3(1.0, 0.6, 0.2) : vec3(0.2, 0.5, 1.0)) * relief;
    case DEBUG_VIEW_METALLIC: return vec3(surface.metallic);
    case DEBUG_VIEW_ROUGHNESS: return vec3(surface.roughness);
    case DEBUG_VIEW_OCCLUSION: return vec3(surface.occlusion);
    case DEBUG_VIEW_EMISSIVE: return srgb_from_linear(surface.emissive);
    case DEBUG_VIEW_UV: return vec3(fract(vertex.uvs[0] * hit.weights.at), 0.0);
    default: return srgb_from_linear(surface.base_color);
    }
}

// The surface at a hit, or an unlit one in the colour of a debug view.
Surface surface_at(Hit hit, uint view, bool from_compute, out float alpha) {
    Interpolated vertex = interpolate(hit);
    Surface surface = evaluate_material(hit, vertex, alpha);
    if (INSPECTING) {
        surface.base_color = linear_from_srgb(clamp(debug_color(view, hit, vertex, surface, from_compute), 0.0, 1.0));
        surface.emissive = vec3(0.0);
        surface.unlit = true;
    }
    return surface;
}
