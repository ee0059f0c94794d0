//! MTL's Phong materials, and their physically based additions, as metal-rough ones.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use cairn_meshlet::model::{AlphaMode, Material, Texture, TextureRef, Wrap};
use foldhash::HashMap;
use glam::{Affine2, Vec2, Vec3};

use super::maps::{Map, Maps, Textures};
use crate::{
    Warning,
    error::Result,
    files::{self, Files},
    plain,
    text::{self, Words},
};

/// The keywords of each of the [`Maps`].
const MAPS: [&[&str]; 6] =
    [&["map_kd"], &["map_d"], &["map_ke"], &["norm", "map_kn", "map_bump", "bump"], &["map_pr"], &["map_pm"]];

/// The statements of one material, by their keywords in lower case.
struct Definition<'a> {
    library: &'a Path,
    statements: HashMap<String, Words<'a>>,
}

/// A material for each of `names`, in which the empty name stands for none, and their textures.
pub(super) fn load(
    libraries: &[&str],
    names: &[&str],
    has_colors: bool,
    files: &Files,
) -> Result<(Vec<Material>, Vec<Texture>)> {
    let (texts, is_complete) = read_libraries(libraries, files);
    let definitions = define(&texts);
    let definitions: Vec<Option<&Definition>> = names.iter().map(|name| definitions.get(name)).collect();
    let maps: Vec<Maps> =
        definitions.iter().map(|&definition| MAPS.map(|keywords| definition?.map(keywords, files))).collect();

    let mut textures = Textures::decode(&maps, files)?;
    let mut materials = Vec::new();
    for ((&name, definition), maps) in names.iter().zip(definitions).zip(&maps) {
        let mut material = Material { name: name.to_owned(), ..plain::default_material(has_colors) };
        if let Some(definition) = definition {
            definition.apply(&mut material);
            textures.apply(maps, &mut material, files)?;
        } else if is_complete && !["", "None", "(null)", "default"].contains(&name) {
            files.warn(Warning::UndefinedMaterial(name.to_owned()));
        }
        materials.push(material);
    }
    let used = textures.into_used(&mut materials);
    Ok((materials, used))
}

/// The text of each library that can be had, and whether that is all of them.
fn read_libraries(statements: &[&str], files: &Files) -> (Vec<(PathBuf, String)>, bool) {
    let (mut texts, mut is_complete) = (Vec::new(), true);
    let (mut seen_statements, mut seen_paths) = (BTreeSet::new(), BTreeSet::new());
    for &statement in statements.iter().filter(|&statement| seen_statements.insert(statement)) {
        // A statement is a list of names, or more often one name with spaces in it.
        let is_list = statement.split_whitespace().all(|name| name.to_lowercase().ends_with(".mtl"));
        for name in if is_list { statement.split_whitespace().collect() } else { vec![statement] } {
            let read = files.companion(files.model, name).and_then(|path| {
                if seen_paths.insert(path.clone()) {
                    texts.push((path.clone(), files::text(&files::read(&path)?).into_owned()));
                }
                Ok(())
            });
            is_complete &= read.inspect_err(|reason| files.leave_out(name, reason)).is_ok();
        }
    }
    (texts, is_complete)
}

fn define(texts: &[(PathBuf, String)]) -> HashMap<&str, Definition<'_>> {
    let mut definitions = HashMap::default();
    for (library, text) in texts {
        let mut current = None;
        for mut words in text::lines(text).map(Words) {
            let keyword = words.next().unwrap_or_default().to_lowercase();
            if keyword == "newmtl" {
                let definition = Definition { library, statements: HashMap::default() };
                current = Some(definitions.entry(words.name()).insert_entry(definition).into_mut());
            } else if let Some(definition) = &mut current {
                definition.statements.insert(keyword, words);
            }
        }
    }
    definitions
}

impl<'a> Definition<'a> {
    fn number(&self, keyword: &str) -> Option<f32> {
        self.statements.get(keyword)?.clone().number().ok().map(|number| number as f32)
    }

    /// Green and blue default to red.
    fn color(&self, keyword: &str) -> Option<Vec3> {
        let mut words = self.statements.get(keyword)?.clone();
        let red = words.number().ok()?;
        Some(Vec3::from([red, words.number().unwrap_or(red), words.number().unwrap_or(red)].map(|c| c.max(0.0) as f32)))
    }

    fn apply(&self, material: &mut Material) {
        // Programs disagree on which way these run, but none means an invisible surface.
        let opacity = self.number("d").or(self.number("tr").map(|clear| 1.0 - clear)).filter(|&opacity| opacity > 0.0);
        let color = self.color("kd").map_or(material.base_color.truncate(), |color| color.min(Vec3::ONE));
        material.base_color = color.extend(opacity.unwrap_or(1.0).min(1.0));
        material.alpha_mode = if material.base_color.w < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque };
        material.emissive = self.color("ke").unwrap_or_default();
        material.metallic = self.number("pm").unwrap_or(0.0).clamp(0.0, 1.0);
        // The inverse of Blender's export.
        let from_exponent = self.number("ns").map(|exponent| 1.0 - (exponent.max(0.0) / 1000.0).sqrt());
        material.roughness = self.number("pr").or(from_exponent).unwrap_or(material.roughness).clamp(0.0, 1.0);
    }

    fn map(&self, keywords: &[&str], files: &Files) -> Option<Map<'a>> {
        let mut words = keywords.iter().find_map(|&keyword| self.statements.get(keyword))?.clone();
        let (mut scale, mut offset, mut bump_scale, mut usage) = (Vec2::ONE, Vec2::ZERO, 1.0, TextureRef::default());
        loop {
            let mut rest = words.clone();
            let option = rest.next().unwrap_or_default();
            let mut numbers = |most: usize, [first, second]: [f32; 2]| {
                let next = || {
                    let mut ahead = rest.clone();
                    let number = ahead.number().ok()?;
                    rest = ahead;
                    Some(number as f32)
                };
                let numbers: Vec<f32> = std::iter::from_fn(next).take(most).collect();
                Vec2::new(*numbers.first().unwrap_or(&first), *numbers.get(1).unwrap_or(&second))
            };
            match option {
                "-s" => scale = numbers(3, [1.0; 2]),
                "-o" => offset = numbers(3, [0.0; 2]),
                "-bm" => bump_scale = numbers(1, [1.0; 2]).x,
                "-t" | "-mm" => _ = numbers(3, [0.0; 2]),
                "-clamp" if rest.next() == Some("on") => usage.sampler.wrap = [Wrap::Clamp; 2],
                "-clamp" => {}
                "-blendu" | "-blendv" | "-boost" | "-cc" | "-imfchan" | "-texres" | "-type" | "-colorspace" => {
                    rest.next();
                }
                _ => break,
            }
            words = rest;
        }
        // The options are for a V that runs up the image.
        let transform = Affine2::from_scale_angle_translation(scale, 0.0, offset.with_y(1.0 - scale.y - offset.y));
        usage.transform = if transform.is_finite() { transform } else { Affine2::IDENTITY };
        let name = Some(words.name()).filter(|name| !name.is_empty())?;
        let path = files.companion(self.library, name).inspect_err(|reason| files.leave_out(name, reason)).ok()?;
        Some(Map { name, path, usage, bump_scale })
    }
}
