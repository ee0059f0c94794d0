// Weighted, blended transparency (McGuire and Bavoil): sums that do not depend on the order of the strips.

#define BLENDED
#include "procedural/varyings.glsl"

layout(location = 0) in Varyings varyings;
layout(location = 0) out vec4 weighted;
// Optical thickness, and the weighted root of the depth.
layout(location = 1) out vec2 cover;

void main() {
    float alpha = varyings.shape.z * max(1.0 - dot(varyings.shape.xy, varyings.shape.xy), 0.0);
    weighted = varyings.weighted * alpha;
    cover = vec2(-log2(1.0 - alpha), varyings.shape.w * alpha);
}
