// What grass and hair share: tapered strips on a surface, thinned out and straightened with distance.

#include "procedural/generator.glsl"

#define STRANDS(tile) Ptr_Strands(tile.parameters).at[0]

// The share of the strands to keep where a unit covers `pixels`. Those kept are about a pixel wide, and wider once they
// are short, so that none costs a triangle for less than a few pixels.
float kept_strands(Strands strands, float pixels) {
    return min(strands.width * pixels, 1.0) * min(strands.extent * pixels / 8.0, 1.0);
}

float population(Tile tile) { return min(tile_area(tile) * STRANDS(tile).density, float(TILE_STRIPS)); }

// Added to each index in a tile before ranking it, so that tiles with few strands round at random.
float rank_offset(Tile tile) { return float(tile.seed >> 24) / 256.0; }

Plan plan_tile(Tile tile) {
    float pixels = pixels_per_unit(tile);
    float strips = ceil(population(tile) * kept_strands(STRANDS(tile), pixels) - rank_offset(tile));
    // A chord's error falls with the square of the number of segments.
    float segments = clamp(ceil(sqrt(STRANDS(tile).extent * pixels / 20.0)), 1.0, float((STRIP_VERTICES - 1u) / 2u));
    return Plan(uint(max(strips, 0.0)), 2u * uint(segments) + 1u);
}

struct Strand {
    Root root;
    // Where the root is now.
    vec3 position;
    // What a unit covers there.
    float pixels;
    float extent;
    float half_width;
    // The share of the length in one segment.
    float step;
    vec4 random;
};

Strand make_strand(Tile tile, Plan plan, uint index) {
    Strands strands = STRANDS(tile);
    Root root = find_root(tile, index);
    vec3 position = world_position(tile.now.placement, root.point);
    vec4 random = random4(tile.seed + index);
    float pixels = pixels_per_unit(position, 0.0), step = 2.0 / float(plan.vertices - 1u);
    float area = thinned_area((float(index) + rank_offset(tile)) / population(tile), kept_strands(strands, pixels));
    // However many segments there are, their area is that of the parabola that `taper` follows.
    area /= 1.0 - 0.25 * step * step;
    // Strands sink into the surface as they shrink from two pixels to one, where their tile is culled.
    float shown = clamp(strands.extent * pixels - 1.0, 0.0, 1.0);
    return Strand(root, position, pixels, strands.extent * mix(0.55, 1.0, random.x) * shown, 0.5 * strands.width * area, step, random);
}

// How far along its strand a vertex is, from 0 to 1.
float along(Strand strand, uint index) { return float(index / 2u) * strand.step; }

// How far to the side of its strand a vertex is, in half widths.
float taper(Strand strand, uint index) {
    float t = along(strand, index);
    return ((index & 1u) == 0u ? 1.0 : -1.0) * (1.0 - t * t);
}

// A unit vector at right angles to `normal`, turned about it by `turns`.
vec3 tangent(vec3 normal, float turns) {
    vec3 first = normalize(cross(normal, abs(normal.y) < 0.9 ? vec3(0.0, 1.0, 0.0) : vec3(1.0, 0.0, 0.0)));
    float angle = 2.0 * PI * turns - PI;
    return first * cos(angle) + cross(normal, first) * sin(angle);
}
