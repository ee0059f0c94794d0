// The tests of single meshlets, for the task shader and the compute pass alike.

#include "geometry/tests.glsl"

shared uint deferred_meshlets[GROUPS_PER_WORKGROUP];

bool is_replaced_by_finer(GroupWork work, Placement placement, Meshlet meshlet) {
    if (finer_group(meshlet) == NO_GROUP) return false;
    uint finer = SCENE.groups.at[group_of(work)].first_of_mesh + finer_group(meshlet);
    return parent_error(placement, finer) > lod_threshold(coarsening(work)) && SCENE.groups.at[finer].block != uvec2(0u);
}

// Runs in object space, where the cone holds under any invertible transform.
bool fails_cone(Placement placement, Meshlet meshlet, Bounds bounds) {
    mat3 unscaled = placement.linear / placement.scale;
    if (!is_on(TEST_CONE) || abs(determinant(unscaled)) < 1e-5) return false;
    vec4 eye = VIEW.cull_eye;
    vec3 to_center = world_position(placement, bounds.center) * eye.w - eye.xyz;
    return faces_away(meshlet, inverse(unscaled) * to_center / placement.scale, bounds.radius * eye.w);
}

// Records a visible meshlet in its slot, and says whether it is opaque.
uint test_meshlet(GroupWork work, uint index, out Visible visible, out uint triangles, out bool opaque) {
    uvec2 block = SCENE.groups.at[group_of(work)].block;
    Meshlet meshlet = load_meshlet(Block(block), index);
    Placement placement = current_placement(work.instance);
    uint material = SCENE.palettes.at[SCENE.instances.at[work.instance].palette + material_slot(meshlet)];
    uint flags = SCENE.materials.at[material].flags;
    bool double_sided = (flags & MATERIAL_DOUBLE_SIDED) != 0u;
    Bounds bounds;
    meshlet_bounds(meshlet, bounds.center, bounds.half_extent, bounds.radius);

    if (is_replaced_by_finer(work, placement, meshlet)) return VERDICT_DETAIL;
    if (fails_frustum(placement, bounds)) return VERDICT_FRUSTUM;
    if (!double_sided && fails_cone(placement, meshlet, bounds)) return VERDICT_BACKFACE;
    uint verdict = test_occlusion(work.instance, placement, bounds);
    if (verdict != VERDICT_VISIBLE) return verdict;

    uint slot = first_slot(work) + index, level = SCENE.groups.at[group_of(work)].level;
    uint bits = (double_sided ? VISIBLE_DOUBLE_SIDED : 0u) | (is_mirrored(placement) ? VISIBLE_MIRRORED : 0u)
        | (has_small_triangles(work) ? VISIBLE_SMALL : 0u);
    push.visible.at[slot] = visible = pack_visible(block, index, work.instance, bits, level, material);
    triangles = triangle_count(meshlet);
    opaque = (flags & (MATERIAL_MASKED | MATERIAL_BLENDED)) == 0u;
    if (!opaque) bin_meshlet((flags & MATERIAL_MASKED) != 0u ? BIN_MASKED : BIN_BLENDED, slot);
    return VERDICT_VISIBLE;
}

// Tests one meshlet in each invocation, and returns whether the caller is to draw it. The whole workgroup calls this.
bool cull_meshlet(GroupWork work, uint judge, out Visible visible) {
    uint group = gl_LocalInvocationIndex / GROUP_SIZE, index = gl_LocalInvocationIndex % GROUP_SIZE;
    if (index == 0u) deferred_meshlets[group] = 0u;
    barrier();

    uint triangles;
    bool opaque, tested = (work.mask >> index & 1u) != 0u;
    uint verdict = tested ? test_meshlet(work, index, visible, triangles, opaque) : VERDICT_DEFERRED;
    if (tested && verdict == VERDICT_DEFERRED) atomicOr(deferred_meshlets[group], 1u << index);
    tally(judge, verdict, 1u);
    triangles = subgroupAdd(verdict == VERDICT_VISIBLE ? triangles : 0u);
    if (triangles != 0u && subgroupElect()) atomicAdd(TALLY.triangles, triangles);
    barrier();

    if (index == 0u && deferred_meshlets[group] != 0u) {
        defer(GroupWork(work.instance, work.group | MESHLETS_TESTED, work.bits, deferred_meshlets[group]));
    }
    return verdict == VERDICT_VISIBLE && opaque;
}
