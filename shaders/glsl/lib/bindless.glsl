// The one descriptor set. Shaders get indices into it through push constants and materials.

layout(set = 0, binding = 0) uniform texture2D textures[];
layout(set = 0, binding = 0) uniform utexture2D uint_textures[];
layout(set = 0, binding = 1) uniform writeonly image2D images[];
layout(set = 0, binding = 1, rgba32ui) uniform writeonly uimage2D gbuffers[];
layout(set = 0, binding = 2) uniform sampler samplers[];
