// Vertices on the screen, and the tests of single triangles. Every rasterizer goes through these.
//
// Vertices are snapped to the subpixel grid here rather than by the hardware, so that the hardware and the compute
// rasterizer agree on a shared edge to the last bit.

#include "lib/visible.glsl"

const int SUBPIXELS = 256;
// Farther from the middle of the screen, in subpixels, a float no longer holds the grid.
const float GUARD_BAND = 4194304.0;

vec4 clip_position(Placement placement, vec3 point) {
    vec3 world = world_position(placement, point);
    precise vec4 clip = fma(VIEW.clip_from_world[0], world.xxxx, VIEW.clip_from_world[3]);
    clip = fma(VIEW.clip_from_world[1], world.yyyy, clip);
    clip = fma(VIEW.clip_from_world[2], world.zzzz, clip);
    return clip;
}

// A corner is (subpixels from the middle of the screen, depth, w). One that needs clipping is (clip x, clip y, -1, w).
vec4 to_corner(vec4 clip) {
    precise float reciprocal = 1.0 / clip.w;
    precise vec3 screen = clip.xyz * reciprocal * vec3(VIEW.subpixels_from_ndc, 1.0);
    bool inside = clip.z > 0.0 && clip.z <= clip.w && max(abs(screen.x), abs(screen.y)) < GUARD_BAND;
    return vec4(inside ? screen : vec3(clip.xy, -1.0), clip.w);
}

bool needs_clipping(vec4 corner) { return corner.z < 0.0; }
bool needs_clipping(vec4 a, vec4 b, vec4 c) { return min(a.z, min(b.z, c.z)) < 0.0; }

// Whether an instance is thousands of times as large as the distance of the near plane. Moving a far vertex tilts its
// triangle, and in such an instance that can show by the camera. All its vertices are treated alike, so it stays closed.
bool is_vast(Placement placement) { return 256.0 * placement.scale * VIEW.eye.w > VIEW.near; }

// What to give the hardware rasterizer. A vertex of a vast instance moves only as far as it takes for the hardware to
// round it to the same subpixel.
vec4 snapped_position(vec4 clip, vec4 corner, Placement placement) {
    if (needs_clipping(corner)) return clip;
    vec2 nearest = roundEven(corner.xy);
    vec2 slack = is_vast(placement) ? max(0.48 - VIEW.subpixels_from_ndc * exp2(-21.0), 0.0) : vec2(0.0);
    precise vec2 snapped = clamp(corner.xy, nearest - slack, nearest + slack) / VIEW.subpixels_from_ndc * clip.w;
    precise float z = corner.z * clip.w;
    return vec4(snapped, z, clip.w);
}

// Subpixels from the centre of the first pixel.
ivec2 snap(vec4 corner) { return ivec2(roundEven(corner.xy)) + (ivec2(VIEW.size) - 1) * (SUBPIXELS / 2); }

// The first pixel in `xy` and the last in `zw` whose centres are in a triangle's box.
ivec4 pixel_box(ivec2 a, ivec2 b, ivec2 c) {
    ivec2 first = min(a, min(b, c)) + SUBPIXELS - 1 >> 8, last = max(a, max(b, c)) >> 8;
    return ivec4(max(first, 0), min(last, ivec2(VIEW.size) - 1));
}

// The sign of the area on the screen of the triangles to keep, or 0 to keep both.
float kept_side(Visible visible) {
    if ((visible.bits & VISIBLE_DOUBLE_SIDED) != 0u) return 0.0;
    return (visible.bits & VISIBLE_MIRRORED) != 0u ? -VIEW.front_sign : VIEW.front_sign;
}

vec3 homogeneous(vec4 corner) {
    return vec3(needs_clipping(corner) ? corner.xy : corner.xy / VIEW.subpixels_from_ndc * corner.w, corner.w);
}

// As `pixel_box`, for a triangle that may need clipping. An edge that passes the camera runs off to infinity.
ivec4 clipped_box(vec4 a, vec4 b, vec4 c) {
    if (!needs_clipping(a, b, c)) return pixel_box(snap(a), snap(b), snap(c));
    mat3 points = mat3(homogeneous(a), homogeneous(b), homogeneous(c));
    vec2 least = vec2(2.0), most = vec2(-2.0);
    [[unroll]] for (uint index = 0u; index < 3u; index++) {
        vec3 p = points[index], q = points[(index + 1u) % 3u];
        if (p.z > 0.0) {
            least = min(least, p.xy / p.z);
            most = max(most, p.xy / p.z);
        }
        if ((p.z > 0.0) != (q.z > 0.0)) {
            vec2 heading = p.xy * abs(q.z) + q.xy * abs(p.z);
            least = mix(least, vec2(-2.0), lessThanEqual(heading, vec2(0.0)));
            most = mix(most, vec2(2.0), greaterThanEqual(heading, vec2(0.0)));
        }
    }
    vec4 box = (clamp(vec4(least, most), -2.0, 2.0) * 0.5 + 0.5) * vec2(VIEW.size).xyxy;
    return ivec4(max(ivec2(floor(box.xy)), 0), min(ivec2(floor(box.zw)), ivec2(VIEW.size) - 1));
}

// Three vertices and the triangle's index, a byte each.
uint pack_triangle(uvec3 indices, uint triangle) { return indices.x | indices.y << 8 | indices.z << 16 | triangle << 24; }
uvec4 unpack_triangle(uint packed) { return uvec4(packed) >> uvec4(0, 8, 16, 24) & 255u; }

// Whether the compute rasterizer takes a triangle as a small one.
bool is_small(vec4 a, vec4 b, vec4 c) {
    ivec2 p = snap(a), q = snap(b), r = snap(c), extent = max(p, max(q, r)) - min(p, min(q, r));
    return !needs_clipping(a, b, c) && max(extent.x, extent.y) <= VIEW.small_extent;
}

// False if a triangle faces away. That is judged before snapping, as the cone test judges it. A sliver too thin to judge
// is kept, since it may be what closes a crack.
bool may_face(vec4 a, vec4 b, vec4 c, float side) {
    vec2 u = b.xy - a.xy, v = c.xy - a.xy, lengths = abs(u) + abs(v);
    precise float area = u.x * v.y - u.y * v.x;
    return area * side >= -0.03 * (lengths.x + lengths.y);
}

// As `may_show`, for a triangle that needs clipping.
bool may_show_clipped(vec4 a, vec4 b, vec4 c, float side) {
    vec3 origin = homogeneous(a), u = homogeneous(b) - origin, v = homogeneous(c) - origin;
    float doubt = 1e-7 * length(origin) * length(u) * length(v);
    ivec4 box = clipped_box(a, b, c);
    return dot(origin, cross(u, v)) * side >= -doubt && all(lessThanEqual(box.xy, box.zw));
}

// False if a triangle faces away or has no pixel centre in its box.
bool may_show(vec4 a, vec4 b, vec4 c, float side) {
    if (needs_clipping(a, b, c)) return may_show_clipped(a, b, c, side);
    ivec4 box = pixel_box(snap(a), snap(b), snap(c));
    return may_face(a, b, c, side) && all(lessThanEqual(box.xy, box.zw));
}

// False if a triangle that `may_show` is small enough to test against each pixel centre in its box, and misses all.
bool may_cover_sample(vec4 a, vec4 b, vec4 c) {
    if (needs_clipping(a, b, c)) return true;
    ivec2 p = snap(a), q = snap(b), r = snap(c);
    ivec4 box = pixel_box(p, q, r);
    ivec2 extent = max(p, max(q, r)) - min(p, min(q, r));
    if (any(greaterThan(box.zw - box.xy, ivec2(1))) || max(extent.x, extent.y) > 8 * SUBPIXELS) return true;
    // A rasterizer that clips at the picture's border moves edges there a little.
    if (min(box.x, box.y) == 0 || any(equal(box.zw, ivec2(VIEW.size) - 1))) return true;

    bool covered = false;
    [[unroll]] for (uint index = 0u; index < 4u; index++) {
        ivec2 center = ivec2(box[(index & 1u) * 2u], box[(index & 2u) + 1u]) * SUBPIXELS;
        ivec2 u = p - center, v = q - center, w = r - center;
        ivec3 edges = ivec3(u.x * v.y - u.y * v.x, v.x * w.y - v.y * w.x, w.x * u.y - w.y * u.x);
        covered = covered || (edges.x | edges.y | edges.z) >= 0 || max(edges.x, max(edges.y, edges.z)) <= 0;
    }
    return covered;
}
