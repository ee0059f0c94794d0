// Hair and fur: strands that leave the skin along its normal, gather in tufts and droop. Each faces the camera.

#include "procedural/strands.glsl"

struct Strip {
    Strand strand;
    // Where the tip goes, from straight out, in lengths.
    vec3 bend;
    vec3 to_eye;
    vec3 root_color;
    vec3 tip_color;
    float roughness;
};

Strip make_strip(Tile tile, Plan plan, uint index) {
    Strands hair = STRANDS(tile);
    Strand strand = make_strand(tile, plan, index);
    Placement placement = tile.now.placement;

    // Tufts are cells of the mesh's own space, so that they stay put when the instance moves.
    vec3 place = strand.root.point * placement.scale / (0.4 * hair.extent) + strand.random.yzw - 0.5;
    vec4 tuft = unpackUnorm4x8(scramble(ivec3(floor(place))));
    vec3 stray = hair.disorder * (tuft.xyz - 0.5 + 0.4 * (strand.random.wyz - 0.5));
    vec3 gather = 0.4 * (strand.random.yzw - fract(place));
    vec3 tint = strand.root.color * (0.7 + 0.35 * tuft.w + 0.25 * strand.random.w);
    return Strip(
        strand,
        hair.force + placement.linear * (stray + min(hair.disorder, 1.0) * gather) / placement.scale,
        towards_eye(strand.position),
        hair.root_color * tint,
        hair.tip_color * tint,
        hair.roughness);
}

Vertex make_vertex(Strip hair, uint index, Moment moment) {
    Strand strand = hair.strand;
    float t = along(strand, index), across = taper(strand, index);
    vec3 out_of_skin = strand.root.normal;
    // Hair lies on the skin rather than pass through it.
    vec3 bend = hair.bend - out_of_skin * min(dot(hair.bend, out_of_skin) + 0.6, 0.0);
    vec3 tip = out_of_skin + bend, spine = (out_of_skin + bend * t) * t * inversesqrt(max(dot(tip, tip), 1.0));
    vec3 direction = out_of_skin + bend * (0.5 + t), side = normalize(cross(direction, hair.to_eye) + 1e-6);
    vec3 position = world_position(moment.placement, strand.root.point) + spine * strand.extent;

    // A cylinder's normal is at right angles to its axis.
    vec3 normal = 1.3 * out_of_skin - direction * dot(out_of_skin, direction) / dot(direction, direction);
    Surface surface = matte_surface(mix(hair.root_color, hair.tip_color, t), normalize(normal) + 0.3 * side * across);
    surface.roughness = hair.roughness;
    surface.occlusion = mix(0.4, 1.0, t);
    return Vertex(position + side * across * strand.half_width, surface);
}
