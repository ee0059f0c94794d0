//! Compiles the engine's own shaders.

use std::{env, error::Error, fs, path::Path};

use shaderc::{Compiler, ShaderKind};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=shaders");
    let (compiler, out) = (Compiler::new()?, env::var("OUT_DIR")?);
    for (name, kind) in [
        ("ring.comp", ShaderKind::Compute),
        ("triangles.vert", ShaderKind::Vertex),
        ("triangles.frag", ShaderKind::Fragment),
    ] {
        let spirv = compiler.compile_into_spirv(
            &fs::read_to_string(Path::new("shaders").join(name))?,
            kind,
            name,
            "main",
            None,
        )?;
        fs::write(Path::new(&out).join(name), spirv.as_binary_u8())?;
    }
    Ok(())
}
