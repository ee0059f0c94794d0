//! Reads glTF, OBJ, PLY and STL into plain scene data.
