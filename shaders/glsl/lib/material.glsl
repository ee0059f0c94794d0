// glTF's metal-rough material at a hit.

#include "lib/gbuffer.glsl"
#include "lib/hit.glsl"
#include "lib/maps.glsl"

// False while the scene has no textures, which halves the shader.
layout(constant_id = 0) const bool TEXTURED = true;

// The vertex attributes at a hit, in object space. Texture coordinates stay by corner, for their derivatives.
struct Interpolated {
    vec3 normal;
    vec4 tangent;
    vec4 color;
    mat3x2 uvs[2];
};

Interpolated interpolate(Hit hit) {
    Interpolated sum = Interpolated(vec3(0.0), vec4(0.0), vec4(0.0), mat3x2[](mat3x2(0.0), mat3x2(0.0)));
    [[unroll]] for (uint corner = 0u; corner < 3u; corner++) {
        Attributes attributes = decode_attributes(hit.meshlet, hit.vertices[corner]);
        sum.normal += attributes.normal * hit.weights.at[corner];
        sum.tangent += attributes.tangent * hit.weights.at[corner];
        sum.color += attributes.color * hit.weights.at[corner];
        sum.uvs[0][corner] = attributes.uv[0];
        sum.uvs[1][corner] = attributes.uv[1];
    }
    return sum;
}

// Holds for vectors whose squares would overflow or vanish.
vec3 normalize_or(vec3 vector, vec3 fallback) {
    float longest = max(abs(vector.x), max(abs(vector.y), abs(vector.z)));
    return longest > 1e-30 ? normalize(vector / longest) : fallback;
}

// Turns normals as the placement turns surfaces. Unlike an inverse, it exists when an axis is scaled to nothing.
mat3 normal_matrix(Hit hit) {
    mat3 m = hit.placement.linear / hit.placement.scale;
    mat3 cofactors = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    return (hit.visible.bits & VISIBLE_MIRRORED) != 0u ? -cofactors : cofactors;
}

// Bends a normal by a texel of a normal map. Without tangents, the triangle's texture coordinates give them.
vec3 bend(Hit hit, vec3 normal, vec4 given_tangent, mat3x2 uvs, vec3 texel) {
    mat3 linear = hit.placement.linear / hit.placement.scale;
    vec3 tangent = linear * given_tangent.xyz;
    bool flipped = given_tangent.w < 0.0 != ((hit.visible.bits & VISIBLE_MIRRORED) != 0u);
    if (given_tangent.xyz == vec3(0.0)) {
        mat2x3 edges = linear * mat2x3(hit.corners[1] - hit.corners[0], hit.corners[2] - hit.corners[0]);
        vec2 first = uvs[1] - uvs[0], second = uvs[2] - uvs[0];
        float turn = sign(determinant(mat2(first, second)));
        tangent = edges * vec2(second.y, -first.y) * turn;
        // Up in the picture is towards smaller V.
        flipped = dot(cross(edges[0], edges[1]), normal) * turn > 0.0;
    }
    tangent = normalize_or(tangent - normal * dot(tangent, normal), vec3(0.0));
    return normalize_or(mat3(tangent, cross(normal, tangent) * (flipped ? -1.0 : 1.0), normal) * texel, normal);
}

Surface evaluate_material(Hit hit, Interpolated vertex, out float alpha) {
    Visible visible = hit.visible;
    vec3 to_eye = normalize_or(VIEW.eye.xyz - hit.in_world * VIEW.eye.w, vec3(0.0, 1.0, 0.0));
    mat3 turn_normal = normal_matrix(hit);
    vec3 face = cross(hit.corners[1] - hit.corners[0], hit.corners[2] - hit.corners[0]);
    face = normalize_or(turn_normal * face, to_eye);

    vec4 color = base_factor(visible) * vertex.color;
    Surface surface;
    surface.normal = normalize_or(turn_normal * vertex.normal, face);
    surface.metallic = MATERIAL(visible).metallic;
    surface.roughness = MATERIAL(visible).roughness;
    surface.occlusion = 1.0;
    surface.emissive = MATERIAL(visible).emissive;
    surface.unlit = (MATERIAL(visible).flags & MATERIAL_UNLIT) != 0u;

    for (uint maps = TEXTURED ? MATERIAL(visible).maps : 0u; maps != 0u; maps &= maps - 1u) {
        uint map = findLSB(maps);
        TextureUse use = MATERIAL(visible).textures[map];
        mat3x2 uvs = transform_uvs(use, uv_set(use) == 0u ? vertex.uvs[0] : vertex.uvs[1]);
        mat2 edges = mat2(uvs[1] - uvs[0], uvs[2] - uvs[0]);
        vec4 texel = textureGrad(COMBINED_SAMPLER(use.image, use.sampling),
            uvs[0] + edges * hit.weights.at.yz, edges * hit.weights.dx.yz, edges * hit.weights.dy.yz);

        if (map == MAP_BASE_COLOR) {
            color *= texel;
        } else if (map == MAP_METALLIC_ROUGHNESS) {
            surface.roughness *= texel.g;
            surface.metallic *= texel.b;
        } else if (map == MAP_NORMAL) {
            vec3 direction = (texel.xyz * 2.0 - 1.0) * vec3(vec2(MATERIAL(visible).normal_scale), 1.0);
            surface.normal = bend(hit, surface.normal, vertex.tangent, uvs, direction);
        } else if (map == MAP_OCCLUSION) {
            surface.occlusion = mix(1.0, texel.r, MATERIAL(visible).occlusion_strength);
        } else {
            surface.emissive *= texel.rgb;
        }
    }

    if ((visible.bits & VISIBLE_DOUBLE_SIDED) != 0u && dot(face, to_eye) < 0.0) surface.normal = -surface.normal;
    surface.base_color = color.rgb;
    alpha = clamp(color.a, 0.0, 1.0);
    return surface;
}
