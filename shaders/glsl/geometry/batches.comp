// Tests each batch of instances as a whole.

#include "geometry/tests.glsl"

layout(local_size_x = LIST_WORKGROUP) in;

void main() {
    uint index = workgroup_index() * LIST_WORKGROUP + gl_LocalInvocationIndex;
    if (index >= SCENE.batch_count) return;
    bool early = push.phase == 0u;
    uvec2 pending = early ? uvec2(~0u) : push.pending.at[index];
    if (pending == uvec2(0u)) return;

    Batch batch = SCENE.batches.at[index];
    Placement placement = Placement(mat3(1.0), from_camera(batch.cell.xyz, vec3(0.0)), 1.0);
    uint verdict = VERDICT_FRUSTUM;
    if (batch.count != 0u && !fails_frustum(placement, batch.bounds)) {
        verdict = test_occlusion(NONE, placement, batch.bounds);
    }

    if (early) push.pending.at[index] = uvec2(verdict == VERDICT_DEFERRED ? ~0u : 0u);
    uint count = min(batch.count, bitCount(pending.x) + bitCount(pending.y));
    tally(JUDGE_INSTANCE, verdict, verdict == VERDICT_VISIBLE ? 0u : count);
    if (verdict == VERDICT_VISIBLE) push.batches.at[append(WORK_BATCHES, 1u)] = index;
}
