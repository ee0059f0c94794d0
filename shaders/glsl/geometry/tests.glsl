// The LOD, frustum and occlusion tests that instances, groups and meshlets share.

#include "geometry/lists.glsl"
#include "lib/bounds.glsl"

bool is_on(uint test) { return (VIEW.tests & test) != 0u; }

Mesh mesh_of(uint instance) { return SCENE.meshes.at[SCENE.instances.at[instance].mesh]; }

float lod_threshold(uint coarsening) {
    return coarsening == 0u ? VIEW.lod_error : max(VIEW.lod_error, COARSENING_FLOOR) * exp2(0.5 * float(coarsening));
}

// The pixels that one object unit covers at the near side of a sphere or, given a negative radius, at its far side.
float pixels_per_unit(Placement placement, vec4 sphere) {
    precise vec3 to = world_position(placement, sphere.xyz) - VIEW.cull_eye.xyz;
    precise float distance = sqrt(fma(to.x, to.x, fma(to.y, to.y, to.z * to.z))) - sphere.w * placement.scale;
    precise float pixels = placement.scale * VIEW.pixels_per_unit;
    if (VIEW.cull_eye.w != 0.0) pixels /= max(distance, VIEW.near);
    return pixels;
}

// The most pixels that one object unit covers anywhere within some bounds.
float most_pixels_per_unit(Placement placement, Bounds bounds) {
    return pixels_per_unit(placement, vec4(bounds.center, bounds.radius));
}

// The error in pixels of drawing the simplified form of a group in its place. A group's meshlets are drawn when this
// is over the threshold, and the meshlets made from them when it is not: both must get the very same number.
float parent_error(uint instance, Placement placement, uint group) {
    // Nested LOD spheres outgrow their mesh, and no part of it is nearer than its own bounds.
    float most = most_pixels_per_unit(placement, mesh_of(instance).bounds);
    precise float error = SCENE.groups.at[group].error * min(pixels_per_unit(placement, SCENE.groups.at[group].lod_sphere), most);
    return error;
}

// The early phase asks whether the bounds were hidden in the last frame, and leaves those that were to the late one.
uint test_occlusion(uint instance, Placement placement, Bounds bounds) {
    if (!is_on(TEST_OCCLUSION)) return VERDICT_VISIBLE;
    bool early = push.phase == 0u;
    if (early && instance != NONE) placement = previous_placement(instance, placement);
    mat4 clip_from_world = early ? VIEW.pyramid_clip_from_world : VIEW.cull_clip_from_world;
    if (!is_hidden(project(clip_from_world, placement, bounds), Ptr_uint(push.pyramid))) return VERDICT_VISIBLE;
    return early && VIEW.two_phases != 0u ? VERDICT_DEFERRED : VERDICT_OCCLUDED;
}

bool fails_frustum(Placement placement, Bounds bounds) {
    return is_on(TEST_FRUSTUM) && outside_frustum(project(VIEW.cull_clip_from_world, placement, bounds));
}
