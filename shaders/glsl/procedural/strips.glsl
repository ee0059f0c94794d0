// What the stages around a generator share.

#include "procedural/generator.glsl"
#include "procedural/varyings.glsl"

Tile load_tile(uint source, uint index) {
    Moment now = Moment(push.time, source_placement(source));
    uvec2 parameters = uvec2(push.parameters);
    uint carry;
    parameters.x = uaddCarry(parameters.x, 16u * SOURCE(source).parameters, carry);
    return Tile(source, index, scramble(SOURCE(source).seed + index), parameters + uvec2(0u, carry), now);
}

uint pack_plan(Plan plan) { return plan.strips << 8 | plan.vertices; }
Plan unpack_plan(uint bits) { return Plan(bits >> 8, bits & 255u); }

Moment moment_before(Tile tile) {
    uint slot = SOURCE(tile.source).pose.slot;
    return Moment(vec2(push.time.x, push.previous_time), slot == NONE ? tile.now.placement : previous_placement(slot, tile.now.placement));
}

struct Output {
    vec4 clip;
    Varyings varyings;
    // The words of the G-buffer that are not interpolated.
    uvec2 finish;
};

Output run_generator(Strip strip, uint index, Moment now, Moment before) {
    Vertex vertex = make_vertex(strip, index, now);
    vec4 clip = VIEW.clip_from_world * vec4(vertex.position, 1.0);
#ifdef BLENDED
    // Nearer strips count for more. The limits keep sums within half floats.
    float weight = clamp(8.0 / clip.w, 1.0 / 16.0, 1.0);
    vec4 weighted = vec4(vertex.color.rgb, 1.0) * weight;
    vec4 shape = vec4(vertex.falloff, clamp(vertex.color.a, 0.0, 0.999), weight * sqrt(saturate(clip.z / clip.w)));
    return Output(clip, Varyings(weighted, shape), uvec2(0u));
#else
    vec4 previous_clip = VIEW.previous_clip_from_world * vec4(make_vertex(strip, index, before).position, 1.0);
    vec2 motion = screen_motion(clip, VIEW.jitter, previous_clip, VIEW.previous_jitter);
    Surface surface = vertex.surface;
    vec4 color = vec4(srgb_from_linear(clamp(surface.base_color, 0.0, 1.0)), surface.occlusion);
    return Output(clip, Varyings(color, surface.normal, motion), pack_surface(surface).zw);
#endif
}
