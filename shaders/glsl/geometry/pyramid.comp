// Builds the whole depth pyramid from both rasterizers' depths, in one dispatch.
//
// Each workgroup reduces one tile, and the last to finish reduces the tiles. Sizes round up, so no pixel is lost.

#include "geometry/lists.glsl"
#include "lib/bindless.glsl"

const uint SIDE = PYRAMID_TILE / 4u;
const uint TILE_LEVEL = 5;

layout(local_size_x = SIDE, local_size_y = SIDE) in;
layout(buffer_reference, scalar, buffer_reference_align = 4) coherent buffer SharedTexels { uint at[]; };

shared uint reduced[SIDE][SIDE];
shared bool is_last;

uvec2 level_size(uint level) { return (VIEW.size - 1u >> level + 1u) + 1u; }
uint texel_index(uint level, uvec2 texel) { return VIEW.pyramid_levels[level].x + texel.y * VIEW.pyramid_levels[level].y + texel.x; }

void store(uint level, uvec2 texel, uint depth) {
    if (uvec2(push.pyramid) == uvec2(0u) || any(greaterThanEqual(texel, level_size(level)))) return;
    SharedTexels(push.pyramid).at[texel_index(level, texel)] = depth;
}

// Depths are not negative, so their bits compare as they do.
uint nearest_depth(uvec2 pixel) {
    pixel = min(pixel, VIEW.size - 1u);
    uint depth = push.depth == NONE ? 0u : floatBitsToUint(abs(texelFetch(textures[push.depth], ivec2(pixel), 0).x));
    if (uvec2(push.pixels) != uvec2(0u)) depth = max(depth, Ptr_uvec2(push.pixels).at[pixel_index(pixel)].y);
    return depth;
}

// Reads a tile in four quadrants, in which neighbouring invocations touch neighbouring memory.
void reduce_pixels() {
    uint depths[4][4];
    [[unroll]] for (uint quadrant = 0u; quadrant < 4u; quadrant++) {
        uvec2 texel = (gl_WorkGroupID.xy * 2u + uvec2(quadrant & 1u, quadrant >> 1)) * SIDE + gl_LocalInvocationID.xy;
        [[unroll]] for (uint i = 0u; i < 4u; i++) depths[quadrant][i] = nearest_depth(texel * 2u + uvec2(i & 1u, i >> 1));
    }
    [[unroll]] for (uint quadrant = 0u; quadrant < 4u; quadrant++) {
        uvec2 local = uvec2(quadrant & 1u, quadrant >> 1) * SIDE + gl_LocalInvocationID.xy;
        uvec2 texel = gl_WorkGroupID.xy * 2u * SIDE + local;
        uint farthest = ~0u;
        [[unroll]] for (uint i = 0u; i < 4u; i++) {
            farthest = min(farthest, depths[quadrant][i]);
            uvec2 pixel = texel * 2u + uvec2(i & 1u, i >> 1);
            if (uvec2(push.merged_depth) != uvec2(0u) && all(lessThan(pixel, VIEW.size))) {
                float depth = uintBitsToFloat(depths[quadrant][i]);
                push.merged_depth.at[pixel.y * VIEW.size.x + pixel.x] = depth;
                if (push.merged_image != NONE) imageStore(images[push.merged_image], ivec2(pixel), vec4(depth));
            }
        }
        store(0u, texel, farthest);
        atomicMin(reduced[local.y / 2u][local.x / 2u], farthest);
    }
}

void reduce_tiles() {
    for (uint level = TILE_LEVEL + 1u; any(greaterThan(level_size(level - 1u), uvec2(PYRAMID_TAPS))); level++) {
        uvec2 size = level_size(level), last = level_size(level - 1u) - 1u;
        for (uint index = gl_LocalInvocationIndex; index < size.x * size.y; index += SIDE * SIDE) {
            uvec2 texel = uvec2(index % size.x, index / size.x);
            uint farthest = ~0u;
            [[unroll]] for (uint i = 0u; i < 4u; i++) {
                uvec2 finer = min(texel * 2u + uvec2(i & 1u, i >> 1), last);
                farthest = min(farthest, SharedTexels(push.pyramid).at[texel_index(level - 1u, finer)]);
            }
            store(level, texel, farthest);
        }
        memoryBarrierBuffer();
        barrier();
    }
}

void main() {
    uvec2 local = gl_LocalInvocationID.xy;
    reduced[local.y][local.x] = ~0u;
    barrier();
    reduce_pixels();
    barrier();

    store(1u, gl_WorkGroupID.xy * SIDE + local, reduced[local.y][local.x]);
    [[unroll]] for (uint level = 2u; level <= TILE_LEVEL; level++) {
        uint side = SIDE >> level - 1u, gap = 1u << level - 2u, x = local.x * 2u * gap, y = local.y * 2u * gap;
        barrier();
        if (all(lessThan(local, uvec2(side)))) {
            reduced[y][x] = min(min(reduced[y][x], reduced[y][x + gap]), min(reduced[y + gap][x], reduced[y + gap][x + gap]));
            store(level, gl_WorkGroupID.xy * side + local, reduced[y][x]);
        }
    }

    if (gl_LocalInvocationIndex == 0u) {
        memoryBarrierBuffer();
        is_last = atomicAdd(PHASE.finished_tiles, 1u) == gl_NumWorkGroups.x * gl_NumWorkGroups.y - 1u;
        memoryBarrierBuffer();
    }
    barrier();
    if (is_last && uvec2(push.pyramid) != uvec2(0u)) reduce_tiles();
}
