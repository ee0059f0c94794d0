// What a generator's vertices hand to the fragment shader.

#ifdef BLENDED
struct Varyings {
    // Weighted radiance and the weight.
    vec4 weighted;
    // `Vertex.falloff`, alpha, and the weighted root of the depth, which suits a half float.
    vec4 shape;
};
#else
struct Varyings {
    // sRGB, and occlusion.
    vec4 color;
    vec3 normal;
    vec2 motion;
};
#endif
