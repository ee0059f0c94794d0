//! The shaders of one generator of procedural geometry.

use crate::Shader;

/// One generator, in each stage that runs it. Each is the generator's source followed by `procedural/stage_STAGE.glsl`.
#[derive(Clone, Copy, Debug)]
pub struct Generator {
    /// Culls and plans tiles on the mesh path.
    pub task: &'static Shader,
    /// Builds strips on the mesh path.
    pub mesh: &'static Shader,
    /// Culls and plans tiles for the fallback and the compute rasterizer.
    pub comp: &'static Shader,
    /// Builds strips and rasterizes them in compute. It is a compute shader.
    pub scan: &'static Shader,
    /// Builds strips on the fallback.
    pub vert: &'static Shader,
    /// Whether `BLENDED` was defined.
    pub blended: bool,
}

#[cfg(feature = "compiler")]
impl Generator {
    /// Compiles a generator written against `procedural/generator.glsl`. `name` is for messages.
    ///
    /// The code stays in memory until the program ends, so compile each generator once.
    pub fn compile(name: &str, source: &str, blended: bool) -> Result<Self, crate::compiler::CompileError> {
        let compiler = crate::compiler::Compiler::new()?;
        let include = |wanted: &str| match crate::INCLUDES.iter().find(|(name, _)| *name == wanted) {
            Some(&(_, text)) => Some(text.into()),
            None => (wanted == name).then(|| source.into()),
        };
        let stage = |stage: &str| -> Result<&'static Shader, crate::compiler::CompileError> {
            let define = if blended { "#define BLENDED\n" } else { "" };
            let text = format!("{define}#include \"{name}\"\n#include \"procedural/stage_{stage}.glsl\"\n");
            let name = format!("{name}.{}", stage.replace("scan", "scan.comp"));
            let words = compiler.compile(&name, &text, include)?;
            Ok(Box::leak(Box::new(Shader::new(name.leak(), words.leak()))))
        };
        Ok(Self {
            task: stage("task")?,
            mesh: stage("mesh")?,
            comp: stage("comp")?,
            scan: stage("scan")?,
            vert: stage("vert")?,
            blended,
        })
    }
}
