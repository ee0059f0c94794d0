#include "alpha/masked_fragment.glsl"

layout(location = 0) out uint visibility;

void main() {
    if (!fragment_shows()) discard;
    visibility = id;
}
