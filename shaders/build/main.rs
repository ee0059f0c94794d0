//! Translates `src/layout` to GLSL includes, compiles every shader under `glsl`, and lists both for `src/lib.rs`.

#[expect(unreachable_pub, reason = "the library exports the same module")]
#[path = "../src/compiler.rs"]
mod compiler;
mod layouts;

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use heck::ToShoutySnakeCase;

use crate::compiler::read_tree;

fn main() {
    println!("cargo::rerun-if-changed=glsl");
    println!("cargo::rerun-if-changed=src/layout");
    if let Err(error) = build() {
        error.to_string().lines().for_each(|line| println!("cargo::error={line}"));
    }
}

fn build() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut sources = BTreeMap::new();
    read_tree(Path::new("glsl"), "", &mut sources)?;
    let mut rust = BTreeMap::new();
    read_tree(Path::new("src/layout"), "layout/", &mut rust)?;
    rust.remove("layout/mod.rs");
    sources.extend(layouts::translate(&rust)?);

    let (includes, shaders): (Vec<_>, Vec<_>) = sources.iter().partition(|(name, _)| name.ends_with(".glsl"));
    let mut listing = String::from("/// Every file that a shader can include, as name and text.\n");
    writeln!(listing, "pub static INCLUDES: &[(&str, &str)] = &{includes:?};")?;

    let compiler = compiler::Compiler::new()?;
    for (name, source) in shaders {
        let words = compiler.compile(name, source, |include| sources.get(include).cloned())?;
        let constant = name.rsplit('/').next().unwrap_or(name).to_shouty_snake_case();
        fs::write(out.join(&constant), words.iter().flat_map(|word| word.to_ne_bytes()).collect::<Vec<_>>())?;
        writeln!(listing, "#[doc = \"`{name}`\"]\npub static {constant}: Shader = embed!({name:?}, {constant:?});")?;
    }
    Ok(fs::write(out.join("listing.rs"), listing)?)
}
