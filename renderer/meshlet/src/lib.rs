//! Builds meshlets and a crack-free LOD hierarchy from triangles, and stores them.
