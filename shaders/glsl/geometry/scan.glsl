// The compute rasterizer of small triangles: integer edge functions with the top-left rule. Needs a `write_pixel`.
//
// The functions fit in 32 bits for a triangle that `is_small`.

#include "lib/triangle.glsl"

int cross2(ivec2 u, ivec2 v) { return u.x * v.y - u.y * v.x; }

// Covers one member's share of a triangle's box. The size of the team is a power of two.
void scan(vec4 a, vec4 b, vec4 c, uint id, int member, int team) {
    ivec2 p = snap(a), q = snap(b), r = snap(c);
    ivec4 box = pixel_box(p, q, r);
    int area = cross2(q - p, r - p);

    // The team forms a block as wide as the box allows.
    int columns = team == 1 ? 0 : min(findMSB(team), findMSB(box.z - box.x + 1));
    ivec2 stride = ivec2(1 << columns, team >> columns), first = box.xy + ivec2(member & stride.x - 1, member >> columns);
    if (area == 0 || first.y > box.w) return;

    // Each edge function is the weight of the opposite corner, and is positive inside whichever way the triangle turns.
    int turn = area < 0 ? -1 : 1;
    ivec2 start = first * SUBPIXELS;
    ivec3 x = ivec3(p.x, q.x, r.x) - start.x, y = ivec3(p.y, q.y, r.y) - start.y;
    ivec3 per_x = (y.yzx - y.zxy) * turn, per_y = (x.zxy - x.yzx) * turn;
    ivec3 weights = (x.yzx * y.zxy - y.yzx * x.zxy) * turn;

    vec3 rise = vec3(0.0, b.z - a.z, c.z - a.z) / float(abs(area));
    // A centre exactly on an edge is inside only if that is a left or a top edge.
    ivec3 bias = ivec3(lessThanEqual(per_x * 65536 + per_y, ivec3(0)));
    float base = a.z + dot(vec3(bias), rise);
    weights -= bias;
    per_x *= SUBPIXELS * stride.x;
    per_y *= SUBPIXELS * stride.y;

    // One loop and not two, so that a subgroup pays for its largest box and not for its widest times its tallest.
    ivec3 next_row = per_y - per_x * (box.z - first.x >> columns);
    for (ivec2 pixel = first; pixel.y <= box.w;) {
        bool is_inside = (weights.x | weights.y | weights.z) >= 0;
#ifdef KEEPS_PIXEL
        is_inside = is_inside && KEEPS_PIXEL(vec3(weights + bias));
#endif
        if (is_inside) write_pixel(uvec2(pixel), id, max(base + float(weights.y) * rise.y + float(weights.z) * rise.z, 0.0));
        bvec3 wraps = bvec3(pixel.x + stride.x > box.z);
        weights += mix(per_x, next_row, wraps);
        pixel = mix(ivec2(pixel.x + stride.x, pixel.y), ivec2(first.x, pixel.y + stride.y), wraps.xy);
    }
}
