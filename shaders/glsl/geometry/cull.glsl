// The tests of single meshlets, for the task shader and the compute pass alike.

#include "geometry/tests.glsl"

bool is_replaced_by_finer(Candidate candidate, Placement placement, Meshlet meshlet) {
    if (finer_group(meshlet) == NO_GROUP) return false;
    uint finer = SCENE.groups.at[candidate.group].first_of_mesh + finer_group(meshlet);
    return parent_error(candidate.instance, placement, finer) > lod_threshold(coarsening(candidate)) && SCENE.groups.at[finer].block != uvec2(0u);
}

// Runs in object space, where the cone holds under any invertible transform.
bool fails_cone(Placement placement, Meshlet meshlet, Bounds bounds) {
    mat3 unscaled = placement.linear / placement.scale;
    if (!is_on(TEST_CONE) || abs(determinant(unscaled)) < 1e-5) return false;
    vec4 eye = VIEW.cull_eye;
    vec3 to_center = world_position(placement, bounds.center) * eye.w - eye.xyz;
    return faces_away(meshlet, inverse(unscaled) * to_center / placement.scale, bounds.radius * eye.w);
}

// Replaces the candidate in a slot by its record if it is visible.
uint test_meshlet(uint slot, out Visible visible, out Meshlet meshlet, out bool opaque) {
    Candidate candidate = CANDIDATES[slot];
    uvec2 block = SCENE.groups.at[candidate.group].block;
    meshlet = load_meshlet(Block(block), candidate.meshlet);
    Placement placement = current_placement(candidate.instance);
    uint material = SCENE.palettes.at[SCENE.instances.at[candidate.instance].palette + material_slot(meshlet)];
    uint flags = SCENE.materials.at[material].flags;
    bool double_sided = (flags & MATERIAL_DOUBLE_SIDED) != 0u;
    Bounds bounds;
    meshlet_bounds(meshlet, bounds.center, bounds.half_extent, bounds.radius);

    if (is_replaced_by_finer(candidate, placement, meshlet)) return VERDICT_DETAIL;
    if (fails_frustum(placement, bounds)) return VERDICT_FRUSTUM;
    if (!double_sided && fails_cone(placement, meshlet, bounds)) return VERDICT_BACKFACE;
    uint verdict = test_occlusion(candidate.instance, placement, bounds);
    if (verdict != VERDICT_VISIBLE) return verdict;

    uint bits = (double_sided ? VISIBLE_DOUBLE_SIDED : 0u) | (is_mirrored(placement) ? VISIBLE_MIRRORED : 0u)
        | (has_small_triangles(candidate) ? VISIBLE_SMALL : 0u);
    visible = pack_visible(block, candidate.meshlet, candidate.instance, bits, SCENE.groups.at[candidate.group].level, material);
    push.visible.at[slot] = visible;
    opaque = (flags & (MATERIAL_MASKED | MATERIAL_BLENDED)) == 0u;
    if (!opaque) bin_meshlet((flags & MATERIAL_MASKED) != 0u ? BIN_MASKED : BIN_BLENDED, slot);
    return VERDICT_VISIBLE;
}

// Tests and counts a meshlet, and returns whether the caller is to draw it.
bool cull_meshlet(uint slot, uint judge, out Visible visible, out Meshlet meshlet) {
    bool opaque;
    uint verdict = test_meshlet(slot, visible, meshlet, opaque);
    if (verdict == VERDICT_DEFERRED) defer(slot);
    tally(judge, verdict, 1u);
    uint triangles = subgroupAdd(verdict == VERDICT_VISIBLE ? triangle_count(meshlet) : 0u);
    if (triangles != 0u && subgroupElect()) atomicAdd(TALLY.triangles, triangles);
    return verdict == VERDICT_VISIBLE && opaque;
}
