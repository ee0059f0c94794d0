// Links one light into the list of each cell that it reaches.

#include "lib/dispatch.glsl"
#include "lib/light_grid.glsl"

layout(local_size_x = LIGHT_SPAN, local_size_y = LIGHT_SPAN, local_size_z = LIGHT_SPAN) in;
layout(push_constant, scalar) uniform Push { LightGrid push; };

void main() {
    uint index = workgroup_index();
    Punctual light = push.lights.at[index];
    if (light.intensity == vec3(0.0)) return;

    ivec3 whole;
    vec3 center = locate(light.cell, light.offset, light.level, whole);
    float radius = light.range * cells_per_unit(light.level);
    vec3 cell = floor(center - radius) + vec3(gl_LocalInvocationID);
    bool everywhere = light.level == LIGHT_LEVELS - 1u;
    if (everywhere ? gl_LocalInvocationIndex != 0u : distance(clamp(center, cell, cell + 1.0), center) > radius) return;

    uint link = push.buckets + index * LINKS_PER_LIGHT + gl_LocalInvocationIndex;
    push.links.at[link] = atomicExchange(push.links.at[bucket_of(push, whole + ivec3(cell), light.level)], link);
}
