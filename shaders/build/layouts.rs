//! Rust structs, enums and constants to GLSL.
//!
//! `Pod` forbids padding in Rust and the scalar block layout adds none in GLSL, so every offset agrees.

use std::collections::BTreeMap;
use std::fmt::Write;

use heck::ToShoutySnakeCase;
use syn::{Expr, GenericArgument, Item, Lit, PathArguments, Type, UseTree};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Rust name, GLSL name, bytes.
const PRIMITIVES: [(&str, &str, usize); 13] = [
    ("u32", "uint", 4),
    ("i32", "int", 4),
    ("f32", "float", 4),
    ("Vec2", "vec2", 8),
    ("Vec3", "vec3", 12),
    ("Vec4", "vec4", 16),
    ("UVec2", "uvec2", 8),
    ("UVec3", "uvec3", 12),
    ("UVec4", "uvec4", 16),
    ("IVec2", "ivec2", 8),
    ("IVec3", "ivec3", 12),
    ("Mat3", "mat3", 36),
    ("Mat4", "mat4", 64),
];

/// Turns each `layout/NAME.rs` into `layout/NAME.glsl`, and adds `layout/pointers.glsl`.
pub(crate) fn translate(rust: &BTreeMap<String, String>) -> Result<BTreeMap<String, String>> {
    let mut translator = Translator { rust, types: BTreeMap::new(), counts: BTreeMap::new(), glsl: BTreeMap::new() };
    let mut primitives = String::new();
    for (name, glsl, bytes) in PRIMITIVES {
        translator.types.insert(name.into(), (glsl.into(), bytes));
        primitives += &pointers(glsl, bytes);
    }
    translator.glsl.insert("layout/pointers.glsl".into(), primitives);
    for name in rust.keys() {
        translator.file(name).map_err(|error| format!("src/{name}: {error}"))?;
    }
    Ok(translator.glsl)
}

/// The GLSL of `Ptr<T>` and `PtrMut<T>`.
fn pointers(name: &str, bytes: usize) -> String {
    let layout =
        format!("layout(buffer_reference, scalar, buffer_reference_align = {})", 1 << bytes.trailing_zeros().min(4));
    format!(
        "{layout} readonly buffer Ptr_{name} {{ {name} at[]; }};\n{layout} buffer PtrMut_{name} {{ {name} at[]; }};\n"
    )
}

struct Translator<'a> {
    rust: &'a BTreeMap<String, String>,
    /// The GLSL name and size of each Rust type seen so far.
    types: BTreeMap<String, (String, usize)>,
    /// The integer constants seen so far, for array lengths.
    counts: BTreeMap<String, usize>,
    glsl: BTreeMap<String, String>,
}

impl Translator<'_> {
    /// Translates one file after those that it uses, and returns the name to include.
    fn file(&mut self, rust_name: &str) -> Result<String> {
        let name = rust_name.replace(".rs", ".glsl");
        if self.glsl.contains_key(&name) {
            return Ok(name);
        }
        let mut text = String::from("#include \"layout/pointers.glsl\"\n");
        for item in syn::parse_file(&self.rust[rust_name])?.items {
            match item {
                Item::Use(item) => {
                    if let UseTree::Path(root) = item.tree
                        && let UseTree::Path(module) = *root.tree
                        && root.ident == "super"
                    {
                        writeln!(text, "#include \"{}\"", self.file(&format!("layout/{}.rs", module.ident))?)?;
                    }
                }
                Item::Const(item) => {
                    let value = literal(&item.expr)?;
                    self.counts.extend(value.trim_end_matches('u').parse().map(|n| (item.ident.to_string(), n)));
                    writeln!(text, "const {} {} = {value};", self.ty(&item.ty)?.0, item.ident)?;
                }
                Item::Enum(item) => {
                    for (index, variant) in item.variants.iter().enumerate() {
                        let name = format!("{}{}", item.ident, variant.ident).to_shouty_snake_case();
                        writeln!(text, "const uint {name} = {index}u;")?;
                    }
                }
                Item::Struct(item) => {
                    let (name, mut bytes) = (item.ident.to_string(), 0);
                    writeln!(text, "struct {name} {{")?;
                    for field in &item.fields {
                        let (ty, size) = self.ty(&field.ty)?;
                        writeln!(text, "    {ty} {};", field.ident.as_ref().ok_or("fields need names")?)?;
                        bytes += size;
                    }
                    write!(text, "}};\n{}", pointers(&name, bytes))?;
                    self.types.insert(name.clone(), (name, bytes));
                }
                _ => {}
            }
        }
        self.glsl.insert(name.clone(), text);
        Ok(name)
    }

    fn ty(&self, ty: &Type) -> Result<(String, usize)> {
        match ty {
            Type::Array(array) => {
                let ((element, bytes), length) = (self.ty(&array.elem)?, self.count(&array.len)?);
                let (base, inner) = element.split_at(element.find('[').unwrap_or(element.len()));
                Ok((format!("{base}[{length}]{inner}"), bytes * length))
            }
            Type::Path(path) => {
                let last = &path.path.segments[path.path.segments.len() - 1];
                if let PathArguments::AngleBracketed(generics) = &last.arguments
                    && let GenericArgument::Type(target) = &generics.args[0]
                {
                    return Ok((format!("{}_{}", last.ident, self.ty(target)?.0), 8));
                }
                let known = self.types.get(&last.ident.to_string());
                Ok(known
                    .ok_or_else(|| format!("{} has no GLSL form, or is defined after its use", last.ident))?
                    .clone())
            }
            _ => Err("only named types and arrays have a GLSL form".into()),
        }
    }

    fn count(&self, length: &Expr) -> Result<usize> {
        match length {
            Expr::Cast(cast) => self.count(&cast.expr),
            Expr::Path(path) => {
                let name = path.path.require_ident()?.to_string();
                Ok(*self.counts.get(&name).ok_or_else(|| format!("{name} is not defined before its use"))?)
            }
            _ => Ok(literal(length)?.trim_end_matches('u').parse()?),
        }
    }
}

fn literal(value: &Expr) -> Result<String> {
    match value {
        Expr::Lit(syn::ExprLit { lit: Lit::Int(int), .. }) => Ok(format!("{}u", int.base10_digits())),
        Expr::Lit(syn::ExprLit { lit: Lit::Float(float), .. }) => Ok(float.base10_digits().into()),
        _ => Err("shared constants must be plain, positive literals".into()),
    }
}
