// Rasterizes large triangles through their alpha mask.

#include "alpha/push.glsl"
#include "geometry/pixels.glsl"
#include "lib/hit.glsl"
#include "lib/mask.glsl"

Mask mask;
mat3 mask_vertices;
// The corners' clip X, then Y, then W.
mat3 coordinates;

void begin_triangle(Visible visible, Meshlet meshlet, uvec3 indices, vec4 clips[3]) {
    mask = load_mask(visible);
    [[unroll]] for (uint corner = 0u; corner < 3u; corner++) mask_vertices[corner] = mask_vertex(visible, meshlet, indices[corner]);
    coordinates = transpose(mat3(clips[0].xyw, clips[1].xyw, clips[2].xyw));
}

bool keeps_pixel(uvec2 pixel) {
    Weights weights = weigh(coordinates[0], coordinates[1], coordinates[2], ndc_of(pixel));
    float area = determinant(mat2((mask_vertices * weights.dx).xy, (mask_vertices * weights.dy).xy));
    return passes_mask(mask, mask_vertices * weights.at, mask_level(mask, area));
}

#define BEGIN_TRIANGLE begin_triangle
#define KEEPS_PIXEL keeps_pixel
#include "alpha/tiles.glsl"
