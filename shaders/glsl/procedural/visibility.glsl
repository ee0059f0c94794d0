// The tests that sources, spans and tiles share.

#include "procedural/generator.glsl"
#include "lib/bounds.glsl"

// False if nothing that grows within some bounds of a source can be seen. Otherwise gives about the most pixels that a
// triangle there may span.
bool may_show(uint source, Placement placement, Bounds bounds, out float strip_pixels) {
    if (placement.scale == 0.0) return false;
    mat3 linear = placement.linear;
    vec3 center = world_position(placement, bounds.center);
    vec3 half_extent = mat3(abs(linear[0]), abs(linear[1]), abs(linear[2])) * bounds.half_extent;
    float radius = bounds.radius * placement.scale;
    if (SOURCE(source).size * pixels_per_unit(center, radius) < 1.0) return false;

    // Thinning widens strips, by up to a few pixels.
    float reach = SOURCE(source).reach + 4.0 / pixels_per_unit(center, -radius);
    Bounds grown = Bounds(vec3(0.0), radius + reach, half_extent + reach);
    Projected projected = project(VIEW.cull_clip_from_world, Placement(mat3(1.0), center, 1.0), grown);
    // With frozen culling, the camera that draws may be anywhere.
    vec4 w_row = transpose(VIEW.clip_from_world)[3];
    float least_w = dot(w_row, vec4(center, 1.0)) - spread(projected, w_row.xyz);
    float zoom = length(transpose(VIEW.clip_from_world)[1].xyz) * 0.5 * float(VIEW.size.y);
    strip_pixels = least_w > 0.0 ? SOURCE(source).strip_size * zoom / least_w : 1e30;

    if ((VIEW.tests & TEST_FRUSTUM) != 0u && outside_frustum(projected)) return false;
    return uvec2(push.pyramid) == uvec2(0u) || !is_hidden(projected, push.pyramid);
}
