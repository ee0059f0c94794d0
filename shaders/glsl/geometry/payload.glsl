// What a task workgroup hands to its mesh workgroups: the slot and the record of each meshlet that survived.

#include "layout/geometry.glsl"

struct Payload {
    uvec2 block;
    uint instance;
    uint first_slot;
    uint bits[GROUP_SIZE];
};

taskPayloadSharedEXT Payload payload;
