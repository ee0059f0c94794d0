// Fits the bounds of one changed batch to its instances.

#include "layout/scene.glsl"
#include "lib/dispatch.glsl"

layout(local_size_x = BATCH_SIZE) in;
layout(push_constant, scalar) uniform Push { PlacePush push; };

shared uint first_shown, shown;
shared vec3 least[BATCH_SIZE], greatest[BATCH_SIZE];

vec3 cell_of(uint slot) {
    vec4 rows[3] = push.instances.at[slot].rows;
    return vec3(rows[0].w, rows[1].w, rows[2].w);
}

void main() {
    if (workgroup_index() >= push.batch_count) return;
    uint batch = push.changed_batches.at[workgroup_index()], lane = gl_LocalInvocationIndex;
    uint slot = batch * BATCH_SIZE + lane;
    Instance instance = push.instances.at[slot];
    first_shown = batch * BATCH_SIZE + BATCH_SIZE - 1u;
    shown = 0u;
    barrier();
    if (instance.scale != 0.0) {
        atomicMin(first_shown, slot);
        atomicAdd(shown, 1u);
    }
    barrier();

    vec3 cell = cell_of(first_shown);
    least[lane] = vec3(1e38);
    greatest[lane] = vec3(-1e38);
    if (instance.scale != 0.0) {
        Bounds bounds = push.meshes.at[instance.mesh].bounds;
        mat3 transposed = mat3(instance.rows[0].xyz, instance.rows[1].xyz, instance.rows[2].xyz);
        precise vec3 translation = (cell_of(slot) - cell) + instance.offset;
        vec3 center = bounds.center * transposed + translation;
        vec3 extent = bounds.half_extent * mat3(abs(transposed[0]), abs(transposed[1]), abs(transposed[2]));
        extent = min(extent, bounds.radius * instance.scale) + 1e-6 * (abs(center) + abs(translation) + extent);
        least[lane] = center - extent;
        greatest[lane] = center + extent;
    }
    for (uint gap = BATCH_SIZE / 2u; gap > 0u; gap /= 2u) {
        barrier();
        if (lane < gap) {
            least[lane] = min(least[lane], least[lane + gap]);
            greatest[lane] = max(greatest[lane], greatest[lane + gap]);
        }
    }
    if (lane == 0u) {
        vec3 extent = 0.5 * (greatest[0] - least[0]);
        Bounds bounds = Bounds(least[0] + extent, extent.x + extent.y + extent.z, extent);
        push.batches.at[batch] = Batch(bounds, shown, vec4(cell, 0.0));
    }
}
