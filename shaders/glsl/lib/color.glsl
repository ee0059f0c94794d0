// Colour encodings.

vec3 linear_from_srgb(vec3 srgb) {
    return mix(pow((srgb + 0.055) / 1.055, vec3(2.4)), srgb / 12.92, lessThanEqual(srgb, vec3(0.04045)));
}

vec3 srgb_from_linear(vec3 linear) {
    return mix(1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055, linear * 12.92, lessThanEqual(linear, vec3(0.0031308)));
}

// Linear colour and alpha from four bytes: sRGB, then linear alpha.
vec4 unpack_srgba(uint bytes) {
    vec4 encoded = unpackUnorm4x8(bytes);
    return vec4(linear_from_srgb(encoded.rgb), encoded.a);
}

// Three 9-bit mantissas under one 5-bit exponent: from 2^-24 to 65,408.
uint pack_radiance(vec3 radiance) {
    radiance = clamp(radiance, 0.0, 65408.0);
    float greatest = max(max(radiance.r, radiance.g), max(radiance.b, exp2(-16.0)));
    // The addition carries into the exponent when the mantissa would round up to 512.
    int exponent = (floatBitsToInt(greatest) + 0x4000 >> 23) - 126;
    uvec3 mantissas = uvec3(ldexp(radiance, ivec3(9 - exponent)) + 0.5);
    return mantissas.r | mantissas.g << 9 | mantissas.b << 18 | uint(exponent + 15) << 27;
}

vec3 unpack_radiance(uint bits) {
    return ldexp(vec3(uvec3(bits, bits >> 9, bits >> 18) & 511u), ivec3(int(bits >> 27) - 24));
}
