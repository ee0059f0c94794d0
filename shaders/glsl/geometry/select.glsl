// Selects a group: tests it, gives it slots, and hands it to the stage that tests its meshlets.

#include "geometry/tests.glsl"

uint slots_before_phase() { return push.phase == 0u ? 0u : PHASES[0].slots; }
uint slots_in_phase() { return VIEW.slot_limits[push.phase] - slots_before_phase(); }
uint slots_of(uint group) { return SCENE.groups.at[group].meshlet_count; }
bool ran_out_of_slots() { return PHASE.lists[WORK_RECOVERY].workgroups.x != 0u; }

// The late phase starts from where the early one had to go.
uint initial_coarsening() { return push.phase == 0u ? 0u : PHASES[0].coarsening; }

// The thresholds at which some of a group's meshlets may be drawn: from `x` up to, but not including, `y`.
vec2 threshold_range(uint instance, Placement placement, uint group) {
    // The LOD spheres of the finer groups lie inside this one's, so none is farther than its far side.
    vec4 far_side = SCENE.groups.at[group].lod_sphere * vec4(1.0, 1.0, 1.0, -1.0);
    float all_replaced = 0.999 * SCENE.groups.at[group].finer_error * pixels_per_unit(placement, far_side);
    return vec2(all_replaced, parent_error(instance, placement, group));
}

// Lists `count` meshlets for testing, from this candidate and this slot on.
void hand_on(Candidate candidate, uint slot, uint count) {
    uint entry;
    if (has_small_triangles(candidate) || VIEW.task_shaders == 0u) {
        entry = reserve(push.phase, WORK_COMPUTE_CANDIDATES, count, LIST_WORKGROUP, ~0u);
    } else {
        entry = from_end(reserve(push.phase, WORK_TASK_CANDIDATES, count, TASK_WORKGROUP, ~0u) + count - 1u);
    }
    for (uint end = slot + count; slot < end; slot++, entry++, candidate.meshlet++) {
        CANDIDATES[slot] = candidate;
        push.candidates.at[entry] = slot;
    }
}

// Returns the first of `count` slots, or NONE after calling for the recovery passes.
uint take_slots(uint count) {
    uint total = subgroupAdd(count), before = subgroupExclusiveAdd(count), first;
    if (subgroupElect()) {
        first = atomicAdd(PHASE.slots, total);
        if (first + total > slots_in_phase()) {
            PHASE.lists[WORK_RECOVERY].workgroups = PHASE.lists[WORK_BATCHES].workgroups;
            first = NONE;
        }
    }
    first = subgroupBroadcastFirst(first);
    return first == NONE ? NONE : slots_before_phase() + first + before;
}

// Asks for a group to be streamed in or kept. Hidden ones count too: what hides them may be their own coarse form.
void wish_for(Placement placement, uint group, Bounds bounds) {
    if (uvec2(SCENE.wishes) == uvec2(0u)) return;
    // Measured from the tight bounds: the LOD spheres of many distant groups hold the eye, and would outrank near ones.
    float error = SCENE.groups.at[group].error * pixels_per_unit(placement, vec4(bounds.center, bounds.radius));
    uint urgency = max(floatBitsToUint(error), 1u);
    if (SCENE.wishes.at[group] < urgency) atomicMax(SCENE.wishes.at[group], urgency);
}

uint select_group(uint instance, Placement placement, uint group, uint coarsening) {
    float threshold = lod_threshold(coarsening);
    vec2 range = threshold_range(instance, placement, group);
    if (threshold < range.x || threshold >= range.y) return VERDICT_DETAIL;

    Bounds bounds = SCENE.groups.at[group].bounds;
    if (fails_frustum(placement, bounds)) return VERDICT_FRUSTUM;
    wish_for(placement, group, bounds);
    if (SCENE.groups.at[group].block == uvec2(0u)) return VERDICT_DETAIL;
    uint verdict = test_occlusion(instance, placement, bounds);
    if (verdict == VERDICT_OCCLUDED) return verdict;

    // A deferred group takes its slots now, so that one threshold holds for its whole instance.
    uint first = take_slots(slots_of(group));
    if (first == NONE) return VERDICT_DEFERRED;
    float edge = SCENE.groups.at[group].edge * pixels_per_unit(placement, vec4(bounds.center, 0.5 * bounds.radius));
    Candidate candidate = Candidate(instance, group, 0u, coarsening << 1 | uint(min(edge, 1e30) <= VIEW.compute_edge));
    if (verdict == VERDICT_DEFERRED) {
        CANDIDATES[first] = candidate;
        defer(first | WHOLE_GROUP);
    } else {
        hand_on(candidate, first, slots_of(group));
    }
    return verdict;
}
