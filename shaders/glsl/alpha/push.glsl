// What the compute rasterizers of masked and of blended meshlets share.

#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int32 : require

#include "layout/forward.glsl"

layout(push_constant, scalar) uniform Push { AlphaPush push; };

// The bin to draw. The next takes the meshlets that are left to a later pass.
layout(constant_id = 0) const uint BIN = BIN_MASKED;
layout(constant_id = 1) const uint MAX_VERTICES = 256;
layout(constant_id = 2) const uint MAX_TRIANGLES = 256;

#define PHASE push.counters.at[0].phases[push.phase]
#define TILE_COUNT PHASE.alpha_tiles[uint(BIN == BIN_BLENDED)]
