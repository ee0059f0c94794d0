// The hashed grids that list the lights near each point. They are fixed in the world, so they serve every view and
// change only when a light does.

#include "layout/lighting.glsl"
#include "lib/numbers.glsl"

const uint LINKS_PER_LIGHT = LIGHT_SPAN * LIGHT_SPAN * LIGHT_SPAN;

float cells_per_unit(uint level) { return level == LIGHT_LEVELS - 1u ? 0.0 : ldexp(1.0, int(LIGHT_UNIT_LEVEL) - int(level)); }

// Splits `coarse + fine`, counted in cells, into a whole part that repeats every 65,536 and the rest. Scaling by a
// power of two is exact, so this holds far from the origin.
vec3 locate(vec3 coarse, vec3 fine, uint level, out ivec3 whole) {
    vec3 scaled = coarse * cells_per_unit(level), floored = floor(scaled);
    whole = ivec3(floored - 65536.0 * floor(floored / 65536.0));
    return scaled - floored + fine * cells_per_unit(level);
}

// The cells that one light reaches differ in their low bits, so no bucket lists a light twice.
uint bucket_of(LightGrid grid, ivec3 cell, uint level) {
    uvec3 low = uvec3(cell) % LIGHT_SPAN;
    uint block = scramble((cell & 0xffff) / int(LIGHT_SPAN) + ivec3(level << 16));
    return (block * LINKS_PER_LIGHT + (low.z * LIGHT_SPAN + low.y) * LIGHT_SPAN + low.x) & grid.buckets - 1u;
}
