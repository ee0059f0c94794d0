// Dispatches are rows of workgroups, because one dimension ends at 65,535.

uint workgroup_index() { return gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x; }
