// For vertex shaders that draw a bin of whole meshlets: one instance for each, three vertices for each triangle.

#include "lib/triangle.glsl"

struct BinnedVertex {
    Visible visible;
    Meshlet meshlet;
    // The index in the meshlet.
    uint vertex;
    // The triangle's visibility ID.
    uint id;
    vec4 position;
};

// False if this vertex's triangle does not exist or cannot show. Its position then draws nothing.
bool load_binned_vertex(Ptr_uint bins, uint bin, Ptr_Visible visible, out BinnedVertex binned) {
    uint slot = bins.at[bin_start(bin) + gl_InstanceIndex];
    uint triangle = uint(gl_VertexIndex) / 3u, which = uint(gl_VertexIndex) % 3u;
    binned.visible = visible.at[slot];
    binned.meshlet = load_meshlet(binned.visible);
    binned.id = visibility_id(slot, triangle);
    binned.position = vec4(0.0);
    if (triangle >= triangle_count(binned.meshlet)) return false;

    uvec3 indices = decode_triangle(binned.meshlet, triangle);
    Placement placement = current_placement(binned.visible.instance);
    vec4 corners[3], position;
    [[unroll]] for (uint index = 0u; index < 3u; index++) {
        vec4 clip = clip_position(placement, decode_position(binned.meshlet, indices[index]));
        corners[index] = to_corner(clip);
        if (index == which) position = snapped_position(clip, corners[index], placement);
    }
    if (!may_show(corners[0], corners[1], corners[2], kept_side(binned.visible))) return false;
    binned.vertex = indices[which];
    binned.position = position;
    return true;
}
