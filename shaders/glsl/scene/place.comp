// Writes added, removed and moved instances into their table.

#include "layout/scene.glsl"
#include "lib/dispatch.glsl"

layout(local_size_x = PLACE_WORKGROUP) in;
layout(push_constant, scalar) uniform Push { PlacePush push; };

// An upper bound on how far a transform stretches any length, exact unless it shears. 0 if it is not finite.
float greatest_scale(Pose pose) {
    vec4 sum = abs(pose.rows[0]) + abs(pose.rows[1]) + abs(pose.rows[2]);
    float unit = sum.x + sum.y + sum.z;
    if (any(isnan(sum)) || !(unit > 1e-30 && unit < 1e18 && sum.w < 1e30)) return 0.0;
    mat3 transposed = mat3(pose.rows[0].xyz, pose.rows[1].xyz, pose.rows[2].xyz) / unit;
    mat3 products = transposed * transpose(transposed);
    vec3 sums = abs(products[0]) + abs(products[1]) + abs(products[2]);
    return unit * sqrt(max(sums.x, max(sums.y, sums.z)));
}

void main() {
    uint index = workgroup_index() * PLACE_WORKGROUP + gl_LocalInvocationIndex;
    if (index < push.move_count) {
        Pose pose = push.moves.at[index];
        Instance old = push.instances.at[pose.slot];
        push.previous_poses.at[index] = Pose(old.rows, old.offset, pose.slot);
        push.instances.at[pose.slot] = Instance(pose.rows, pose.offset, greatest_scale(pose), old.mesh, old.palette, old.tint, index);
    } else if (index - push.move_count < push.arrival_count) {
        Arrival arrival = push.arrivals.at[index - push.move_count];
        Pose pose = arrival.pose;
        float scale = arrival.mesh == NONE ? 0.0 : greatest_scale(pose);
        push.instances.at[pose.slot] = Instance(pose.rows, pose.offset, scale, arrival.mesh, arrival.palette, arrival.tint, NONE);
    }
}
