//! A GPU-driven Vulkan renderer for scenes of billions of triangles.
