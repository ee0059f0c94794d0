//! A generated city of a billion triangles, drawn by Cairn.
