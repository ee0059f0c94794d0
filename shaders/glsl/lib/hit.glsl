// Where the ray through a pixel meets the triangle of a visibility ID.

#include "layout/resolve.glsl"
#include "lib/bindless.glsl"
#include "lib/triangle.glsl"

// The weights of a triangle's corners at a pixel, and how much they change for each pixel to the right and down.
struct Weights {
    vec3 at;
    vec3 dx;
    vec3 dy;
};

struct Hit {
    Visible visible;
    Meshlet meshlet;
    Placement placement;
    uint triangle;
    uvec3 vertices;
    // The corners in object space.
    mat3 corners;
    Weights weights;
    vec3 in_object;
    vec3 in_world;
};

vec2 ndc_of(uvec2 pixel) { return (vec2(pixel) + 0.5) / vec2(VIEW.size) * 2.0 - 1.0; }

// Takes the clip coordinates of three corners. No corner is divided by its `w`, so any may be behind the camera.
Weights weigh(vec3 x, vec3 y, vec3 w, vec2 ndc) {
    // Around the pixel, and at a size whose products neither overflow nor vanish.
    float scale = 1.0 / max(abs(w.x), max(abs(w.y), abs(w.z)));
    x = fma(-ndc.xxx, w, x) * scale;
    y = fma(-ndc.yyy, w, y) * scale;
    w *= scale;

    vec3 areas = cross(x, y), dx = cross(y, w), dy = cross(w, x);
    float total = dot(areas, vec3(1.0));
    if (abs(total) < 1e-30) return Weights(vec3(1.0 / 3.0), vec3(0.0), vec3(0.0));
    // Snapping lets a triangle cover centres just outside it, which for a sliver are many widths away.
    vec3 at = max(areas / total, 0.0);
    at /= dot(at, vec3(1.0));
    vec2 step = 2.0 / (vec2(VIEW.size) * total);
    return Weights(at, (dx - at * dot(dx, vec3(1.0))) * step.x, (dy - at * dot(dy, vec3(1.0))) * step.y);
}

Hit find_hit(Ptr_Visible visible, uint id, uvec2 pixel) {
    Hit hit;
    hit.visible = visible.at[slot_of(id)];
    hit.meshlet = load_meshlet(hit.visible);
    hit.placement = current_placement(hit.visible.instance);
    hit.triangle = triangle_of(id);
    hit.vertices = decode_triangle(hit.meshlet, hit.triangle);

    vec3 x, y, w;
    [[unroll]] for (uint corner = 0u; corner < 3u; corner++) {
        hit.corners[corner] = decode_position(hit.meshlet, hit.vertices[corner]);
        vec4 clip = clip_position(hit.placement, hit.corners[corner]);
        x[corner] = clip.x;
        y[corner] = clip.y;
        w[corner] = clip.w;
    }
    hit.weights = weigh(x, y, w, ndc_of(pixel));
    hit.in_object = hit.corners * hit.weights.at;
    hit.in_world = world_position(hit.placement, hit.in_object);
    return hit;
}

// The nearest opaque triangle at a pixel. False if there is none.
bool read_visibility(Visibility visibility, uvec2 pixel, out uint id, out bool from_compute) {
    uint depth = floatBitsToUint(abs(texelFetch(textures[visibility.depth], ivec2(pixel), 0).x));
    if (depth == 0u) return false;
    uvec2 drawn = uvec2(visibility.pixels) == uvec2(0u) ? uvec2(0u) : visibility.pixels.at[pixel_index(pixel)];
    from_compute = drawn.y >= depth;
    id = from_compute ? drawn.x : texelFetch(uint_textures[visibility.ids], ivec2(pixel), 0).x;
    return true;
}
