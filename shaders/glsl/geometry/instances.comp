// Tests the instances of one batch, and finds the levels of each that the cut may pass through.
//
// If the groups then want more slots than there are, the same shader runs twice more: to measure the demand at each
// higher threshold, and to select again at the lowest that fits.

layout(constant_id = 2) const uint INSTANCE_TAPS = 4;
#define TAPS INSTANCE_TAPS

#include "geometry/select.glsl"

layout(local_size_x = BATCH_SIZE) in;
layout(constant_id = 0) const uint ATTEMPT = ATTEMPT_FIRST;
// False if no pass has listed the batches, and all are to be tested.
layout(constant_id = 1) const bool LISTED = true;

// An instance with no more groups than this, as a distant one has, lists them singly.
const uint FEW_GROUPS = 8;
const uint LAST_STEP = COARSENING_STEPS - 1u;

shared uint deferred[2];
shared uint demand[COARSENING_STEPS];

// A little more than any of its groups can get, so that rounding never rules out a level that one of them needs.
float nearest_pixels_per_unit(Placement placement, Mesh mesh) {
    return 1.001 * most_pixels_per_unit(placement, mesh.bounds);
}

float diameter_in_pixels(Placement placement, Mesh mesh) {
    return 2.0 * mesh.bounds.radius * nearest_pixels_per_unit(placement, mesh);
}

// Coarsening ends by dropping whole instances, the smallest first.
bool is_dropped(float diameter, uint coarsening) {
    return coarsening != 0u && (coarsening == LAST_STEP || diameter <= lod_threshold(coarsening));
}

uint test_instance(uint slot, Placement placement, Mesh mesh) {
    if (is_on(TEST_FRUSTUM)) {
        Projected projected = project(VIEW.cull_clip_from_world, placement, mesh.bounds);
        if (outside_frustum(projected)) return VERDICT_FRUSTUM;
        Footprint footprint;
        if (find_footprint(projected, footprint) && is_empty(footprint)) return VERDICT_DETAIL;
    }
    return test_occlusion(slot, placement, mesh.bounds);
}

// The first and the end of the groups in the levels that are neither too fine nor too coarse all over the instance.
uvec2 candidate_groups(Placement placement, Mesh mesh, float threshold) {
    float nearest = nearest_pixels_per_unit(placement, mesh);
    float farthest = 0.999 * pixels_per_unit(placement, vec4(mesh.bounds.center, -mesh.lod_radius));
    uvec2 groups = uvec2(0u);
    for (uint index = mesh.level_count; index-- > 0u;) {
        Level level = SCENE.levels.at[mesh.first_level + index];
        if (level.error * nearest <= threshold) break;
        if (level.finer_error * farthest <= threshold) groups = uvec2(level.first_group, max(groups.y, level.end_group));
    }
    return groups;
}

// Lists as many of some groups as there is room for, and takes those off their start.
void list_groups(uint list, uint slot, inout uvec2 groups) {
    uint length = span_length(list), limit = span_limit(list), count = divide_up(groups.y - groups.x, length);
    // Counting on past the limit tells the next frames how much room they need, but the count may not wrap.
    if (PHASE.lists[list].count >= 1u << 26) return;
    uint span = reserve(push.phase, list, count, LIST_WORKGROUP / length, limit);
    for (uint end = min(span + count, limit); span < end; span++, groups.x += length) {
        push.spans.at[spans_start(list) + span] = uvec2(slot, groups.x | min(groups.y - groups.x, length) - 1u << 27);
    }
}

void select_groups(uint slot, Placement placement, Mesh mesh, uint coarsening) {
    if (is_dropped(diameter_in_pixels(placement, mesh), coarsening)) return;
    uvec2 groups = candidate_groups(placement, mesh, lod_threshold(coarsening));

    if (ATTEMPT == ATTEMPT_FIRST) {
        if (groups.y - groups.x > FEW_GROUPS) list_groups(WORK_SPANS, slot, groups);
        else list_groups(WORK_SINGLES, slot, groups);
    }
    // Whatever found no room is selected here, only more slowly.
    for (uint group = groups.x; group < groups.y; group++) {
        if (ATTEMPT == ATTEMPT_FIRST && ran_out_of_slots()) break;
        uint verdict = select_group(slot, placement, group, coarsening);
        if (ATTEMPT == ATTEMPT_FIRST) tally(JUDGE_GROUP, verdict, 1u);
    }
}

// Adds the slots that an instance would take at each step, as if none of its groups were hidden.
void measure(uint slot, Placement placement, Mesh mesh) {
    float diameter = diameter_in_pixels(placement, mesh);
    float nearest = nearest_pixels_per_unit(placement, mesh);
    uint steps = LAST_STEP;
    for (uint index = mesh.level_count; index-- > 0u;) {
        Level level = SCENE.levels.at[mesh.first_level + index];
        while (steps > 0u && (is_dropped(diameter, steps - 1u) || level.error * nearest <= lod_threshold(steps - 1u))) {
            steps--;
        }
        // Only steps above the highest that fails are ever chosen.
        if (steps == 0u || max(demand[steps - 1u], PHASE.demand[steps - 1u]) > slots_in_phase()) return;

        for (uint group = level.first_group; group < level.end_group; group++) {
            if (SCENE.groups.at[group].block == uvec2(0u) || fails_frustum(placement, SCENE.groups.at[group].bounds)) continue;
            vec2 range = threshold_range(slot, placement, group);
            for (uint step = 0u; step < steps && lod_threshold(step) < range.y; step++) {
                if (lod_threshold(step) >= range.x) atomicAdd(demand[step], slots_of(group));
            }
        }
    }
}

uint lowest_step_that_fits() {
    uint step = LAST_STEP;
    while (step > initial_coarsening() && PHASE.demand[step - 1u] <= slots_in_phase()) step--;
    return step;
}

void forget_first_attempt() {
    PHASE.slots = 0u;
    PHASE.lists[WORK_COMPUTE_CANDIDATES] = PHASE.lists[WORK_TASK_CANDIDATES] = List(uvec3(0u, 0u, 1u), 0u);
    if (push.phase == 0u) PHASES[1].lists[WORK_DEFERRED] = List(uvec3(0u, 0u, 1u), 0u);
}

void main() {
    uint entry = workgroup_index(), lane = gl_LocalInvocationIndex;
    if (entry >= PHASE.lists[WORK_BATCHES].count) return;
    uint batch = LISTED ? push.batches.at[entry] : entry, slot = batch * BATCH_SIZE + lane;
    if (lane < 2u) deferred[lane] = 0u;
    if (ATTEMPT == ATTEMPT_MEASURE && lane < COARSENING_STEPS) demand[lane] = 0u;
    barrier();

    uint coarsening = ATTEMPT == ATTEMPT_RETRY ? lowest_step_that_fits() : initial_coarsening();
    if (entry == 0u && lane == 0u) {
        if (ATTEMPT == ATTEMPT_MEASURE) forget_first_attempt();
        else PHASE.coarsening = coarsening;
    }

    Placement placement = current_placement(slot);
    if (placement.scale != 0.0 && (push.phase == 0u || (push.pending.at[batch][lane / 32u] >> lane % 32u & 1u) != 0u)) {
        Mesh mesh = mesh_of(slot);
        uint verdict = test_instance(slot, placement, mesh);
        if (ATTEMPT == ATTEMPT_FIRST) tally(JUDGE_INSTANCE, verdict, 1u);
        if (verdict == VERDICT_DEFERRED) atomicOr(deferred[lane / 32u], 1u << lane % 32u);
        if (verdict == VERDICT_VISIBLE) {
            if (ATTEMPT == ATTEMPT_MEASURE) measure(slot, placement, mesh);
            else select_groups(slot, placement, mesh, coarsening);
        }
    }
    barrier();

    if (ATTEMPT != ATTEMPT_MEASURE && push.phase == 0u && lane < 2u) push.pending.at[batch][lane] = deferred[lane];
    if (ATTEMPT == ATTEMPT_MEASURE && lane < COARSENING_STEPS && demand[lane] != 0u) {
        // Saturates, so that the sum cannot wrap.
        uint most = 1u << 27;
        if (PHASE.demand[lane] < most && atomicAdd(PHASE.demand[lane], min(demand[lane], most)) > most) {
            atomicExchange(PHASE.demand[lane], most);
        }
    }
}
