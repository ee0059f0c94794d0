// Flowers that nod in the wind. Each is one strip: a stem that flares into a head.

#include "procedural/generator.glsl"

struct Flowers {
    vec3 color;
    float density;
    float height;
};
DECLARE_PARAMETERS(Flowers);

struct Strip {
    vec3 root;
    vec3 up;
    vec3 side;
    vec3 color;
    float phase;
};

Plan plan_tile(Tile tile) {
    return Plan(uint(tile_area(tile) * Ptr_Flowers(tile.parameters).at[0].density + random4(tile.seed).x), 7u);
}

Strip make_strip(Tile tile, Plan plan, uint index) {
    Flowers flowers = Ptr_Flowers(tile.parameters).at[0];
    Root root = find_root(tile, index);
    vec4 random = random4(tile.seed + index);
    float height = flowers.height * mix(0.6, 0.9, random.x);
    return Strip(root.point, root.normal * height, screen_right() * height, flowers.color, random.y);
}

Vertex make_vertex(Strip flower, uint index, Moment moment) {
    vec2 outline[4] = {vec2(0.01, 0.0), vec2(0.01, 0.75), vec2(0.1, 0.85), vec2(0.0, 1.0)};
    vec2 at = outline[index / 2u] * vec2(index % 2u == 0u ? 1.0 : -1.0, 1.0);
    at.x += 0.1 * at.y * sin(2.0 * PI * (cycles(moment, 0.5) + flower.phase));
    vec3 position = world_position(moment.placement, flower.root) + at.x * flower.side + at.y * flower.up;
    return Vertex(position, matte_surface(index < 4u ? vec3(0.1, 0.3, 0.05) : flower.color, flower.up));
}
