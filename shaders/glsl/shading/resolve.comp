// Turns the visibility ID of each pixel into its surface and its motion.

#include "layout/resolve.glsl"

layout(push_constant, scalar) uniform Push { ResolvePush push; };

#include "shading/inspect.glsl"

layout(local_size_x = RESOLVE_TILE, local_size_y = RESOLVE_TILE) in;

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (any(greaterThanEqual(pixel, VIEW.size))) return;

    uint id;
    bool from_compute;
    vec4 now, before;
    if (read_visibility(push.visibility, pixel, id, from_compute)) {
        Hit hit = find_hit(push.visibility.visible, id, pixel);
        now = vec4(hit.in_world, 1.0);
        before = vec4(world_position(previous_placement(hit.visible.instance, hit.placement), hit.in_object), 1.0);
        float alpha;
        imageStore(gbuffers[push.surface], ivec2(pixel), pack_surface(surface_at(hit, push.debug, from_compute, alpha)));
    } else {
        now = before = VIEW.world_from_clip * vec4(ndc_of(pixel), 0.0, 1.0);
    }
    vec2 motion = screen_motion(VIEW.clip_from_world * now, VIEW.jitter, VIEW.previous_clip_from_world * before, VIEW.previous_jitter);
    imageStore(images[push.motion], ivec2(pixel), motion.xyxy);
}
