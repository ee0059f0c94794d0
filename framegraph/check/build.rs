//! Compiles the shader of the checksum graphs.

use std::{env, error::Error, fs, path::Path};

fn main() -> Result<(), Box<dyn Error>> {
    const SOURCE: &str = "src/mix.comp";
    println!("cargo::rerun-if-changed={SOURCE}");
    let mut options = shaderc::CompileOptions::new()?;
    options.set_target_env(shaderc::TargetEnv::Vulkan, shaderc::EnvVersion::Vulkan1_2 as u32);
    let (text, kind) = (fs::read_to_string(SOURCE)?, shaderc::ShaderKind::Compute);
    let spirv = shaderc::Compiler::new()?.compile_into_spirv(&text, kind, SOURCE, "main", Some(&options))?;
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("mix.spv"), spirv.as_binary_u8())?)
}
