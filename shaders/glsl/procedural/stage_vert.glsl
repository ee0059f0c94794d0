// A generator's vertex shader on the fallback. An instance is a bundle, and each corner builds its strip anew.

#include "procedural/strips.glsl"

layout(location = 0) out Varyings varyings;
#ifndef BLENDED
layout(location = 3) flat out uvec2 finish;
#endif

void main() {
    uvec4 bundle = Ptr_uvec4(push.pieces).at[SHEAF_LIMIT + gl_InstanceIndex];
    Plan plan = unpack_plan(bundle.w);
    uint triangle = bundle.z + uint(gl_VertexIndex) / 3u, strip = triangle / (plan.vertices - 2u);
    gl_Position = vec4(0.0, 0.0, -1.0, 1.0);
    if (strip >= plan.strips) return;

    Tile tile = load_tile(bundle.x, bundle.y);
    uint index = triangle - strip * (plan.vertices - 2u) + uint(gl_VertexIndex) % 3u;
    Output made = run_generator(make_strip(tile, plan, strip), index, tile.now, moment_before(tile));
    gl_Position = made.clip;
    varyings = made.varyings;
#ifndef BLENDED
    finish = made.finish;
#endif
}
