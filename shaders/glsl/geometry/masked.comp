// Rasterizes meshlets that have an alpha mask, and leaves those with a large triangle to the hardware.

#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int32 : require

#include "geometry/lists.glsl"
#include "lib/mask.glsl"

layout(local_size_x = 64) in;
layout(constant_id = 0) const uint MAX_VERTICES = 256;
layout(constant_id = 1) const uint MAX_TRIANGLES = 256;

// The longest side of a triangle's box, in typical edges of the opaque rasterizer. The hardware gains less on a
// triangle that needs a fragment shader.
const float REACH = 8.0;

// The triangle that this invocation scans.
Mask mask;
float level;
mat3 mask_vertices;
vec3 reciprocal_ws;

bool keeps_pixel(vec3 weights) {
    weights *= reciprocal_ws;
    return passes_mask(mask, mask_vertices * weights / (weights.x + weights.y + weights.z), level);
}

#define KEEPS_PIXEL keeps_pixel
#include "geometry/scan.glsl"

shared vec4 corners[MAX_VERTICES];
shared vec3 vertices[MAX_VERTICES];
shared uint queue[MAX_TRIANGLES];
shared uint queued;
// The longest side of any of their boxes, in subpixels.
shared int longest;

void queue_triangles(Visible visible, Meshlet meshlet) {
    float side = kept_side(visible);
    for (uint triangle = gl_LocalInvocationIndex; triangle < triangle_count(meshlet); triangle += gl_WorkGroupSize.x) {
        uvec3 indices = decode_triangle(meshlet, triangle);
        vec4 a = corners[indices.x], b = corners[indices.y], c = corners[indices.z];
        if (!may_show(a, b, c, side) || !may_cover_sample(a, b, c)) continue;
        ivec2 p = snap(a), q = snap(b), r = snap(c), extent = max(p, max(q, r)) - min(p, min(q, r));
        atomicMax(longest, min(a.z, min(b.z, c.z)) < 0.0 ? MAX_EXTENT + 1 : max(extent.x, extent.y));
        queue[atomicAdd(queued, 1u)] = pack_triangle(indices, triangle);
    }
}

// A team of invocations takes each triangle. It is as wide as keeps them all busy.
void scan_queue(uint slot) {
    uint team = 1u << findMSB(clamp(uint(longest / SUBPIXELS) / 2u, 1u, 32u));
    for (uint entry = gl_LocalInvocationIndex / team; entry < queued; entry += gl_WorkGroupSize.x / team) {
        uvec4 bytes = unpack_triangle(queue[entry]);
        vec4 a = corners[bytes.x], b = corners[bytes.y], c = corners[bytes.z];
        mask_vertices = mat3(vertices[bytes.x], vertices[bytes.y], vertices[bytes.z]);
        reciprocal_ws = a.w / vec3(a.w, b.w, c.w);
        float in_texture = determinant(mat2(mask_vertices[1].xy - mask_vertices[0].xy, mask_vertices[2].xy - mask_vertices[0].xy));
        float on_screen = abs(determinant(mat2(b.xy - a.xy, c.xy - a.xy))) + 1e-3;
        level = mask_level(mask, in_texture / on_screen * float(SUBPIXELS * SUBPIXELS));
        scan(a, b, c, visibility_id(slot, bytes.w), int(gl_LocalInvocationIndex % team), int(team));
    }
}

void draw_meshlet(uint slot) {
    uint lane = gl_LocalInvocationIndex;
    Visible visible = Ptr_Visible(push.visible).at[slot];
    Meshlet meshlet = load_meshlet(visible);
    Placement placement = current_placement(visible.instance);
    if (lane == 0u) queued = longest = 0;
    for (uint vertex = lane; vertex < vertex_count(meshlet); vertex += gl_WorkGroupSize.x) {
        corners[vertex] = to_corner(clip_position(placement, decode_position(meshlet, vertex)));
    }
    barrier();
    queue_triangles(visible, meshlet);
    barrier();

    bool is_large = longest > MAX_EXTENT || float(longest) > REACH * float(SUBPIXELS) * VIEW.compute_edge;
    if (is_large && lane == 0u) bin_meshlet(BIN_LARGE_MASKED, slot);
    if (is_large || queued == 0u) return;
    mask = load_mask(visible);
    for (uint vertex = lane; vertex < vertex_count(meshlet); vertex += gl_WorkGroupSize.x) {
        vertices[vertex] = mask_vertex(visible, meshlet, vertex);
    }
    barrier();
    scan_queue(slot);
}

void main() {
    uint count = PHASE.draws[BIN_MASKED].instance_count;
    if (gl_WorkGroupID.x >= count) return;
    for (uint entry = gl_WorkGroupID.x; entry < count; entry += gl_NumWorkGroups.x) {
        // Lavapipe runs a loop's uniform loads once more after it has ended, so even then they need a real meshlet.
        draw_meshlet(Ptr_uint(push.bins).at[bin_start(BIN_MASKED) + min(entry, count - 1u)]);
        barrier();
    }
}
