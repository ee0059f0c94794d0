//! Cairn's GLSL, compiled to SPIR-V at build time, and the layouts that it shares with Rust.
//!
//! Each shader under `glsl/` is a static here: `geometry/pyramid.comp` is [`PYRAMID_COMP`]. Each module of [`layout`]
//! is also a GLSL include, so a struct or a constant is written once.

#[cfg(feature = "compiler")]
pub mod compiler;
pub mod layout;
#[cfg(feature = "compiler")]
pub mod watcher;

/// One compiled shader.
#[derive(Debug)]
pub struct Shader {
    /// Its path under `glsl/`. The extension gives its stage.
    pub name: &'static str,
    code: &'static Aligned<[u8]>,
}

impl Shader {
    /// The SPIR-V module.
    pub fn spirv(&self) -> &'static [u32] {
        bytemuck::cast_slice(&self.code.0)
    }
}

#[derive(Debug)]
#[repr(C, align(4))]
struct Aligned<T: ?Sized>(T);

macro_rules! embed {
    ($name:literal, $file:literal) => {
        Shader { name: $name, code: &Aligned(*include_bytes!(concat!(env!("OUT_DIR"), "/", $file))) }
    };
}

include!(concat!(env!("OUT_DIR"), "/listing.rs"));
