//! Cairn's GLSL, compiled to SPIR-V at build time, and the layouts that it shares with Rust.
//!
//! Each shader under `glsl/` is a static here: `geometry/pyramid.comp` is [`PYRAMID_COMP`]. Each module of [`layout`]
//! is also a GLSL include, so a struct or a constant is written once.

#[cfg(feature = "compiler")]
pub mod compiler;
mod generator;
pub mod layout;
#[cfg(feature = "compiler")]
pub mod watcher;

pub use generator::Generator;

/// One compiled shader.
#[derive(Debug)]
pub struct Shader {
    /// Its path under `glsl/`. The extension gives its stage.
    pub name: &'static str,
    /// Aligned like words.
    code: &'static [u8],
}

impl Shader {
    /// A shader of your own. `name` must end in the extension of its stage.
    pub fn new(name: &'static str, spirv: &'static [u32]) -> Self {
        Self { name, code: bytemuck::cast_slice(spirv) }
    }

    /// The SPIR-V module.
    pub fn spirv(&self) -> &'static [u32] {
        bytemuck::cast_slice(self.code)
    }
}

#[repr(C, align(4))]
struct Aligned<T: ?Sized>(T);

macro_rules! embed {
    ($name:literal, $file:literal) => {{
        static CODE: &Aligned<[u8]> = &Aligned(*include_bytes!(concat!(env!("OUT_DIR"), "/", $file)));
        Shader { name: $name, code: &CODE.0 }
    }};
}

include!(concat!(env!("OUT_DIR"), "/listing.rs"));
