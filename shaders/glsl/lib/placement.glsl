// Where instances are, relative to the camera. Needs push constants called `push` with a `view`.

#include "layout/view.glsl"

#define VIEW push.view.at[0]
#define SCENE VIEW.scene

struct Placement {
    mat3 linear;
    vec3 translation;
    float scale;
};

// Nearby cells subtract exactly, however far they are from the origin.
vec3 from_camera(vec3 cell, vec3 offset) {
    precise vec3 relative = (cell - VIEW.cell) + (offset - VIEW.offset);
    return relative;
}

Placement place(vec4 rows[3], vec3 offset, float scale) {
    mat4x3 columns = transpose(mat3x4(rows[0], rows[1], rows[2]));
    return Placement(mat3(columns), from_camera(columns[3], offset), scale);
}

Placement current_placement(uint slot) {
    return place(SCENE.instances.at[slot].rows, SCENE.instances.at[slot].offset, SCENE.instances.at[slot].scale);
}

// Where an instance was in the last frame, given where it is now.
Placement previous_placement(uint slot, Placement now) {
    uint move = SCENE.instances.at[slot].previous;
    if (move >= SCENE.move_count || SCENE.previous_poses.at[move].slot != slot) return now;
    return place(SCENE.previous_poses.at[move].rows, SCENE.previous_poses.at[move].offset, now.scale);
}

// Every shader must round a shared vertex or LOD sphere alike, so the order of operations is spelled out.
vec3 world_position(Placement placement, vec3 point) {
    precise vec3 world = fma(placement.linear[0], point.xxx, placement.translation);
    world = fma(placement.linear[1], point.yyy, world);
    world = fma(placement.linear[2], point.zzz, world);
    return world;
}

bool is_mirrored(Placement placement) {
    return determinant(placement.linear / placement.scale) < 0.0;
}
