//! Cairn's compiled GLSL, and the layouts that it shares with Rust.
