// What a task workgroup hands to its mesh workgroups: the plan of each tile of its span.

#include "procedural/strips.glsl"

const uint MESH_LANES = 32u;
const uint MESH_VERTICES = 128u;

struct Payload {
    uint source;
    uint first_tile;
    uint plans[SPAN_TILES];
    // The first mesh workgroup of each tile.
    uint starts[SPAN_TILES];
};

taskPayloadSharedEXT Payload payload;

// One invocation makes one whole strip, so that what its vertices share is worked out once.
uint strips_per_workgroup(Plan plan) { return min(MESH_LANES, MESH_VERTICES / plan.vertices); }
