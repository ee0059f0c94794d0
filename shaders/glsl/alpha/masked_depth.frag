#include "alpha/masked_fragment.glsl"

void main() {
    if (!fragment_shows()) discard;
}
