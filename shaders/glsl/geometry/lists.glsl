// Appending to the lists and the statistics, with one atomic for each subgroup.

#include "geometry/push.glsl"
#include "lib/dispatch.glsl"
#include "lib/visible.glsl"

#define PHASES push.counters.at[0].phases
#define PHASE PHASES[push.phase]
#define TALLY push.counters.at[0].tallies[gl_WorkGroupID.x % TALLY_SHARDS]

uint divide_up(uint count, uint unit) { return (count + unit - 1u) / unit; }

// Takes `count` entries of a list, extends its dispatch over them as far as `limit`, and returns the first.
uint reserve(uint phase, uint list, uint count, uint per_workgroup, uint limit) {
    uint total = subgroupAdd(count), before = subgroupExclusiveAdd(count), first;
    if (total != 0u && subgroupElect()) {
        first = atomicAdd(PHASES[phase].lists[list].count, total);
        uint row = list == WORK_TASK_CANDIDATES ? TASK_ROW : COMPUTE_ROW;
        uint had = divide_up(min(first, limit), per_workgroup);
        uint needs = divide_up(min(first + total, limit), per_workgroup);
        if (had < min(needs, row)) atomicMax(PHASES[phase].lists[list].workgroups.x, min(needs, row));
        if (divide_up(had, row) < divide_up(needs, row)) {
            atomicMax(PHASES[phase].lists[list].workgroups.y, divide_up(needs, row));
        }
    }
    return subgroupBroadcastFirst(first) + before;
}

// Takes one entry of a list that cannot overflow.
uint append(uint list, uint per_workgroup) { return reserve(push.phase, list, 1u, per_workgroup, ~0u); }

// Two lists of slots share one array, the second from its end.
uint from_end(uint entry) { return VIEW.slot_limits.y - 1u - entry; }

// The most groups in an entry of the list of spans or of singles, the most entries, and where the first is.
uint span_length(uint list) { return list == WORK_SPANS ? GROUP_SIZE : 1u; }
uint span_limit(uint list) { return VIEW.span_limit * (list == WORK_SPANS ? 1u : SINGLES_PER_SPAN); }
uint spans_start(uint list) { return list == WORK_SPANS ? 0u : VIEW.span_limit; }

// Where a list of visible meshlets starts, and how many invocations each of them gets.
uint meshlets_start(uint list) { return (list - WORK_MESHLETS) * VIEW.slot_limits.y; }
#define LANES_FOR(list) (list == WORK_TINY_MESHLETS ? TINY_LANES : list == WORK_MEDIUM_MESHLETS ? MEDIUM_MESHLET : TRIANGLES_WORKGROUP)

const uint WHOLE_GROUP = 1u << 31;

void defer(uint entry) { push.deferred.at[reserve(1u, WORK_DEFERRED, 1u, LIST_WORKGROUP, ~0u)] = entry; }

void bin_meshlet(uint bin, uint slot) {
    uint phase = bin == BIN_BLENDED ? 0u : push.phase;
    push.bins.at[bin_start(bin) + atomicAdd(PHASES[phase].draws[bin].instance_count, 1u)] = slot;
}

// One invocation adds for all that share its verdict, and all of those add in the same instruction.
void tally(uint judge, uint verdict, uint count) {
    uint total = 0u;
    [[unroll]] for (uint kind = 0; kind < VERDICT_DEFERRED; kind++) {
        uint sum = subgroupAdd(verdict == kind ? count : 0u);
        if (subgroupBallotExclusiveBitCount(subgroupBallot(verdict == kind)) == 0u && verdict == kind) total = sum;
    }
    if (total != 0u) atomicAdd(TALLY.verdicts[judge][verdict], total);
}

#define CANDIDATES PtrMut_Candidate(push.visible).at

uint coarsening(Candidate candidate) { return candidate.bits >> 1; }
bool has_small_triangles(Candidate candidate) { return (candidate.bits & 1u) != 0u; }
