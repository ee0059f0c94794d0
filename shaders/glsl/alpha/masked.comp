// Rasterizes small triangles through their alpha mask.

#include "alpha/push.glsl"
#include "geometry/pixels.glsl"
#include "lib/mask.glsl"
#include "lib/triangle.glsl"

shared vec3 vertices[MAX_VERTICES];

// The triangle that this invocation scans.
Mask mask;
float level;
mat3 mask_vertices;
vec3 reciprocal_ws;

void begin_meshlet(Visible visible, Meshlet meshlet) {
    mask = load_mask(visible);
    for (uint vertex = gl_LocalInvocationIndex; vertex < vertex_count(meshlet); vertex += ALPHA_WORKGROUP) {
        vertices[vertex] = mask_vertex(visible, meshlet, vertex);
    }
    barrier();
}

void begin_triangle(vec4 a, vec4 b, vec4 c, uvec3 indices) {
    mask_vertices = mat3(vertices[indices.x], vertices[indices.y], vertices[indices.z]);
    reciprocal_ws = a.w / vec3(a.w, b.w, c.w);
    float in_texture = determinant(mat2(mask_vertices[1].xy - mask_vertices[0].xy, mask_vertices[2].xy - mask_vertices[0].xy));
    float on_screen = abs(determinant(mat2(b.xy - a.xy, c.xy - a.xy))) + 1e-3;
    level = mask_level(mask, in_texture / on_screen * float(SUBPIXELS * SUBPIXELS));
}

bool keeps_pixel(vec3 weights) {
    weights *= reciprocal_ws;
    return passes_mask(mask, mask_vertices * weights / (weights.x + weights.y + weights.z), level);
}

#define KEEPS_PIXEL keeps_pixel
#include "alpha/meshlets.glsl"
