//! GLSL to SPIR-V, as the build does it.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use shaderc::{CompileOptions, EnvVersion, ResolvedInclude, ShaderKind, SpirvVersion, TargetEnv};

/// What every shader starts with, so that none needs a `#version` line of its own.
const PREAMBLE: &str = "#version 460
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_samplerless_texture_functions : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#line 1
";

/// Why a shader did not compile: one line for each fault, with its file and line number.
#[derive(Debug)]
pub struct CompileError(String);

impl std::fmt::Display for CompileError {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.0.trim_end())
    }
}

impl std::error::Error for CompileError {}

impl From<shaderc::Error> for CompileError {
    fn from(error: shaderc::Error) -> Self {
        Self(error.to_string())
    }
}

/// Compiles shaders in Cairn's dialect: no `#version` line, and each file included at most once.
pub struct Compiler(shaderc::Compiler);

impl Compiler {
    /// Starts shaderc.
    pub fn new() -> Result<Self, CompileError> {
        Ok(Self(shaderc::Compiler::new()?))
    }

    /// Compiles `source`. The extension of `name` gives the stage, and `include` the text of an included file.
    pub fn compile(
        &self,
        name: &str,
        source: &str,
        include: impl Fn(&str) -> Option<String>,
    ) -> Result<Vec<u32>, CompileError> {
        let Some(kind) = stage(name.rsplit('.').next()) else {
            return Err(CompileError(format!("{name}: expected .comp, .task, .mesh, .vert or .frag")));
        };
        let mut options = CompileOptions::new()?;
        options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_3 as u32);
        // SPIR-V 1.6 would need the maintenance4 feature for its workgroup sizes.
        options.set_target_spirv(SpirvVersion::V1_5);
        options.set_warnings_as_errors();
        options.set_include_callback(|name, _, _, _| {
            let text = include(name).ok_or_else(|| format!("no such file: {name}"))?;
            let guard = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            let content = format!("#ifndef INCLUDED_{guard}\n#define INCLUDED_{guard}\n#line 1\n{text}\n#endif\n");
            Ok(ResolvedInclude { resolved_name: name.into(), content })
        });
        let spirv = self.0.compile_into_spirv(&format!("{PREAMBLE}{source}"), kind, name, "main", Some(&options))?;
        Ok(spirv.as_binary().to_vec())
    }
}

/// Adds each file under `folder` to `files`, by its path after `prefix`. Editors' swap and backup files are left out.
pub(crate) fn read_tree(folder: &Path, prefix: &str, files: &mut BTreeMap<String, String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
        if entry.file_type()?.is_dir() {
            read_tree(&entry.path(), &format!("{name}/"), files)?;
        } else if is_source(&entry.path()) {
            files.insert(name, fs::read_to_string(entry.path())?);
        }
    }
    Ok(())
}

fn is_source(path: &Path) -> bool {
    let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    !is_hidden
        && path.extension().is_some_and(|found| found == "glsl" || found == "rs" || stage(found.to_str()).is_some())
}

fn stage(extension: Option<&str>) -> Option<ShaderKind> {
    match extension? {
        "comp" => Some(ShaderKind::Compute),
        "task" => Some(ShaderKind::Task),
        "mesh" => Some(ShaderKind::Mesh),
        "vert" => Some(ShaderKind::Vertex),
        "frag" => Some(ShaderKind::Fragment),
        _ => None,
    }
}
