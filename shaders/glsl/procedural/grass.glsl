// Blades of grass: each leans its own way, and gusts run across the lawn.

#include "procedural/strands.glsl"

struct Strip {
    Strand strand;
    // Across the blade.
    vec3 side;
    // Where the tip would be in still air, from above the root, in lengths.
    vec3 lean;
    vec3 wind;
    float gust_phase;
    // Of the side that the camera sees.
    vec3 facing;
    vec3 root_color;
    vec3 tip_color;
    float roughness;
};

Strip make_strip(Tile tile, Plan plan, uint index) {
    Strands grass = STRANDS(tile);
    Strand strand = make_strand(tile, plan, index);
    vec3 up = strand.root.normal, side = tangent(up, strand.random.y), front = cross(side, up);
    // Measured from the instance, since positions relative to the camera change as it moves.
    vec3 place = tile.now.placement.linear * strand.root.point / grass.extent;
    float downwind = dot(place, normalize(grass.force + 1e-6)), patches = sin(0.21 * place.x) * sin(0.17 * place.z);
    vec3 tint = strand.root.color * (0.7 + 0.5 * strand.random.w) * (1.0 + vec3(0.15, 0.05, 0.0) * patches);
    // A distant blade stands for many, whose normals average to that of the ground.
    float own_normal = clamp(grass.width * strand.pixels, 0.3, 1.0);
    return Strip(
        strand,
        side,
        front * grass.disorder * mix(0.2, 1.0, strand.random.z),
        grass.force - up * dot(grass.force, up),
        0.2 * patches + 0.15 * strand.random.z - downwind / 40.0,
        front * (dot(front, towards_eye(strand.position)) < 0.0 ? -own_normal : own_normal),
        grass.root_color * tint,
        grass.tip_color * tint,
        grass.roughness);
}

Vertex make_vertex(Strip blade, uint index, Moment moment) {
    Strand strand = blade.strand;
    float t = along(strand, index), across = taper(strand, index);
    float gust = 0.55 - 0.45 * sin(2.0 * PI * fract(cycles(moment, 0.4) + blade.gust_phase) - PI);
    vec3 bend = blade.lean + blade.wind * gust, up = strand.root.normal;
    // A bent blade stands lower, and so keeps about its length.
    vec3 spine = (up + bend * t) * t * inversesqrt(1.0 + dot(bend, bend) * t * t);
    vec3 position = world_position(moment.placement, strand.root.point) + spine * strand.extent;

    vec3 normal = up * (0.7 + 0.6 * t) + blade.facing + blade.side * across * 0.25;
    Surface surface = matte_surface(mix(blade.root_color, blade.tip_color, t), normal);
    surface.roughness = blade.roughness;
    surface.occlusion = mix(0.45, 1.0, t);
    return Vertex(position + blade.side * across * strand.half_width, surface);
}
