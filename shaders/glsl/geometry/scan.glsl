// The compute rasterizer of small triangles: integer edge functions with the top-left rule. Needs a `write_pixel`.

#include "lib/triangle.glsl"

// The longest side of a triangle's box, in subpixels, for which the edge functions fit in 32 bits.
const int MAX_EXTENT = 100 * SUBPIXELS;

int cross2(ivec2 u, ivec2 v) { return u.x * v.y - u.y * v.x; }

// Covers every `stride`th column of a triangle's box, starting from `column`.
void scan(vec4 a, vec4 b, vec4 c, uint id, int column, int stride) {
    ivec2 p = snap(a), q = snap(b), r = snap(c);
    ivec4 box = pixel_box(p, q, r);
    int area = cross2(q - p, r - p);
    if (area == 0) return;

    // Each edge function is the weight of the opposite corner, and is positive inside whichever way the triangle turns.
    int turn = area < 0 ? -1 : 1;
    ivec2 start = (box.xy + ivec2(column, 0)) * SUBPIXELS;
    ivec3 x = ivec3(p.x, q.x, r.x) - start.x, y = ivec3(p.y, q.y, r.y) - start.y;
    ivec3 per_x = (y.yzx - y.zxy) * turn, per_y = (x.zxy - x.yzx) * turn;
    ivec3 weights = (x.yzx * y.zxy - y.yzx * x.zxy) * turn;

    vec3 rise = vec3(0.0, b.z - a.z, c.z - a.z) / float(abs(area));
    // A centre exactly on an edge is inside only if that is a left or a top edge.
    ivec3 bias = ivec3(lessThanEqual(per_x * 65536 + per_y, ivec3(0)));
    float base = a.z + dot(vec3(bias), rise);
    weights -= bias;
    per_x *= SUBPIXELS * stride;
    per_y *= SUBPIXELS;

    for (int row = box.y; row <= box.w; row++, weights += per_y) {
        ivec3 here = weights;
        for (int pixel = box.x + column; pixel <= box.z; pixel += stride, here += per_x) {
            if ((here.x | here.y | here.z) < 0) continue;
#ifdef KEEPS_PIXEL
            if (!KEEPS_PIXEL(vec3(here + bias))) continue;
#endif
            write_pixel(uvec2(pixel, row), id, max(base + float(here.y) * rise.y + float(here.z) * rise.z, 0.0));
        }
    }
}
