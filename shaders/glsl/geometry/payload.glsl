// What a task workgroup hands to its mesh workgroups: the slot and the record of each meshlet that survived.

#include "layout/geometry.glsl"

struct Payload {
    Visible records[TASK_WORKGROUP];
    uint slots[TASK_WORKGROUP];
};

taskPayloadSharedEXT Payload payload;
