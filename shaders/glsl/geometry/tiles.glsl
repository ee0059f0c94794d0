// Rasterizes one tile of a large triangle, on devices where compute beats the hardware even at those. Needs a
// `write_pixel`, and push constants with `visible` and `bins`.
//
// An edge between two snapped corners gets the same integer function as in `scan.glsl`. Nothing is clipped: any other
// edge comes from homogeneous coordinates (Olano and Greer, 1997), rounded alike for both of its triangles.

#include "lib/dispatch.glsl"
#include "lib/triangle.glsl"

const int BLOCK = 8;
// Every invocation sets the triangle up, which is most of the work, so there are only as many as cover half a block.
const int ROWS = 4;

layout(local_size_x = BLOCK, local_size_y = ROWS) in;

// Each edge's function is `per_x * x + per_y * y + at_origin`, in pixels, and is not negative inside.
struct Triangle {
    ivec3 per_x;
    ivec3 per_y;
    i64vec3 at_origin;
    // What the functions lost to rounding and to the fill rule.
    vec3 remainder;
    // The depth is the dot product of this and the functions, within `depth_range`.
    vec3 depth_weights;
    vec2 depth_range;
};

// The blocks that the triangle touches: the edge functions and the depth at the first pixel of each, and that pixel.
shared ivec4 block_starts[RASTER_TILE * RASTER_TILE / (BLOCK * BLOCK)];
shared uint block_pixels[RASTER_TILE * RASTER_TILE / (BLOCK * BLOCK)];
shared uint block_count;

// The function, in subpixels, of the edge between two points, and its factor to the cross product of the two.
i64vec3 homogeneous_edge(vec3 p, vec3 q, out float scale) {
    bool swapped = p.z != q.z ? p.z > q.z : p.y != q.y ? p.y > q.y : p.x > q.x;
    precise vec3 from = swapped ? q : p, along = (swapped ? p : q) - from;
    precise vec3 line = (from.yzx * along.zxy - from.zxy * along.yzx) / vec3(VIEW.subpixels_from_ndc, 1.0);
    scale = max(max(abs(line.x), abs(line.y)), max(abs(line.z) * exp2(-27.0), 1e-30)) * exp2(-22.0);
    i64vec3 edge = i64vec3(roundEven(line / scale));
    ivec2 middle = (ivec2(VIEW.size) - 1) * (SUBPIXELS / 2);
    edge.z -= edge.x * middle.x + edge.y * middle.y;
    return swapped ? -edge : edge;
}

bool set_up(vec4 corners[3], vec4 clips[3], out Triangle triangle) {
    bool is_clipped = needs_clipping(corners[0], corners[1], corners[2]);
    i64vec3 edges[3];
    [[unroll]] for (uint index = 0u; index < 3u; index++) {
        uint from = (index + 1u) % 3u, to = (index + 2u) % 3u;
        ivec2 p = snap(corners[from]), q = snap(corners[to]);
        edges[index] = i64vec3(p.y - q.y, q.x - p.x, int64_t(p.x) * q.y - int64_t(p.y) * q.x);
        float scale = clips[from].w * clips[to].w / (VIEW.subpixels_from_ndc.x * VIEW.subpixels_from_ndc.y);
        if (needs_clipping(corners[from]) || needs_clipping(corners[to])) {
            edges[index] = homogeneous_edge(clips[from].xyw, clips[to].xyw, scale);
        }
        triangle.depth_weights[index] = is_clipped ? clips[index].z * scale : corners[index].z;
    }
    float area = float(edges[0].z + edges[1].z + edges[2].z);
    if (is_clipped) area = dot(clips[0].xyw, cross(clips[1].xyw - clips[0].xyw, clips[2].xyw - clips[0].xyw));
    if (!(abs(area) > 0.0)) return false;

    [[unroll]] for (uint index = 0u; index < 3u; index++) {
        i64vec3 edge = area < 0.0 ? -edges[index] : edges[index];
        int bias = int(edge.x < 0 || (edge.x == 0 && edge.y <= 0));
        triangle.per_x[index] = int(edge.x);
        triangle.per_y[index] = int(edge.y);
        triangle.at_origin[index] = edge.z - bias >> 8;
        triangle.remainder[index] = float(int(edge.z - (triangle.at_origin[index] << 8))) / float(SUBPIXELS);
    }
    triangle.depth_weights *= float(SUBPIXELS) / abs(area);
    vec3 depths = vec3(corners[0].z, corners[1].z, corners[2].z);
    triangle.depth_range = vec2(min(depths.x, min(depths.y, depths.z)), is_clipped ? 2.0 : max(depths.x, max(depths.y, depths.z)));
    return true;
}

void find_blocks(Triangle triangle, ivec2 first, ivec2 last) {
    ivec3 reach = (max(triangle.per_x, 0) + max(triangle.per_y, 0)) * (BLOCK - 1);
    for (int y = first.y + BLOCK * int(gl_LocalInvocationID.y); y <= last.y; y += BLOCK * ROWS) {
        for (int x = first.x + BLOCK * int(gl_LocalInvocationID.x); x <= last.x; x += BLOCK * BLOCK) {
            i64vec3 exact = triangle.at_origin + i64vec3(triangle.per_x) * x + i64vec3(triangle.per_y) * y;
            ivec3 start = ivec3(clamp(exact, i64vec3(-1 << 30), i64vec3(1 << 30))), best = start + reach;
            if ((best.x | best.y | best.z) < 0) continue;
            uint block = atomicAdd(block_count, 1u);
            block_starts[block] = ivec4(start, floatBitsToInt(dot(vec3(exact) + triangle.remainder, triangle.depth_weights)));
            block_pixels[block] = x | y << 16;
        }
    }
}

void fill_blocks(Triangle triangle, ivec2 last, uint id) {
    for (uint block = 0u; block < block_count; block++) {
        ivec4 start = block_starts[block];
        ivec2 corner = ivec2(block_pixels[block] & 0xffffu, block_pixels[block] >> 16);
        [[unroll]] for (int row = 0; row < BLOCK; row += ROWS) {
            ivec2 local = ivec2(gl_LocalInvocationID.xy) + ivec2(0, row), pixel = corner + local, room = last - pixel;
            ivec3 step = triangle.per_x * local.x + triangle.per_y * local.y, here = start.xyz + step;
            float depth = intBitsToFloat(start.w) + dot(vec3(step), triangle.depth_weights);
            depth = clamp(depth, triangle.depth_range.x, triangle.depth_range.y);
            bool is_covered = (here.x | here.y | here.z | room.x | room.y) >= 0 && depth > 0.0 && depth <= 1.0;
#ifdef KEEPS_PIXEL
            is_covered = is_covered && KEEPS_PIXEL(uvec2(pixel));
#endif
            if (is_covered) write_pixel(uvec2(pixel), id, depth);
        }
    }
}

// Draws the tiles of a triangle's box from `first_tile` to `last_tile`.
void draw(uint id, uvec2 first_tile, uvec2 last_tile) {
    Visible visible = Ptr_Visible(push.visible).at[slot_of(id)];
    Meshlet meshlet = load_meshlet(visible);
    if (triangle_of(id) >= triangle_count(meshlet)) return;
    Placement placement = current_placement(visible.instance);
    uvec3 indices = decode_triangle(meshlet, triangle_of(id));
    vec4 corners[3], clips[3];
    [[unroll]] for (uint index = 0u; index < 3u; index++) {
        clips[index] = clip_position(placement, decode_position(meshlet, indices[index]));
        corners[index] = to_corner(clips[index]);
        if (!is_vast(placement)) clips[index] = snapped_position(clips[index], corners[index], placement);
    }
    Triangle triangle;
    if (is_small(corners[0], corners[1], corners[2]) || !may_show(corners[0], corners[1], corners[2], kept_side(visible))) return;
    if (!set_up(corners, clips, triangle)) return;
#ifdef BEGIN_TRIANGLE
    BEGIN_TRIANGLE(visible, meshlet, indices, clips);
#endif

    ivec4 box = clipped_box(corners[0], corners[1], corners[2]);
    last_tile = min(last_tile, uvec2(box.zw - box.xy) / RASTER_TILE);
    for (uvec2 tile = first_tile; tile.y <= last_tile.y; tile = tile.x < last_tile.x ? tile + uvec2(1, 0) : uvec2(first_tile.x, tile.y + 1u)) {
        ivec2 first = box.xy + ivec2(tile * RASTER_TILE), last = min(first + int(RASTER_TILE) - 1, box.zw);
        block_count = 0u;
        barrier();
        find_blocks(triangle, first, last);
        barrier();
        fill_blocks(triangle, last, id);
        barrier();
    }
}

// Draws the listed tiles, and then all the triangles of the meshlets in a bin, which found no room in that list.
void draw_tiles(Ptr_uvec2 list, uint tiles, uint bin, uint meshlets) {
    uint end = tiles + (min(meshlets, 1u << 23) << VIEW.triangle_bits);
    if (workgroup_index() >= end) return;
    for (uint turn = workgroup_index(); turn < end; turn += gl_NumWorkGroups.x * gl_NumWorkGroups.y) {
        // Lavapipe runs a loop's uniform loads once more after it has ended, so even then they need a real entry.
        uint entry = min(turn, end - 1u);
        uvec2 tile = list.at[entry < tiles ? entry : 0u];
        uvec2 first = uvec2(tile.y & 0xffffu, tile.y >> 16), last = first;
        if (entry >= tiles) {
            uint slot = Ptr_uint(push.bins).at[bin_start(bin) + slot_of(max(entry, tiles) - tiles)];
            tile.x = visibility_id(slot, triangle_of(entry - tiles));
            first = uvec2(0u);
            last = uvec2(~0u);
        }
        draw(tile.x, first, last);
    }
}
