#include "geometry/masked_fragment.glsl"

void main() {
    if (!fragment_shows()) discard;
}
