//! Public models in the folder that `CAIRN_CORPUS` names, against the figures in its `expected.json`.

use std::{collections::BTreeMap, env, fs, io::Write, path::PathBuf};

use cairn_import::{Options, Warning};
use cairn_meshlet::model::Bounds;
use serde::Deserialize;

#[derive(Deserialize)]
struct Expected {
    triangles: u64,
    bbox: Option<Bounds>,
    bbox_posed: Option<Bounds>,
    bbox_with_points_and_lines: Option<Bounds>,
}

/// The corpus, or a notice that `test` cannot run without it.
pub(crate) fn folder(test: &str) -> Option<PathBuf> {
    let folder = env::var_os("CAIRN_CORPUS").map(PathBuf::from);
    if folder.is_none() {
        // Straight to the stream, since the harness hides what a passing test prints.
        let notice = format!("{test} DID NOT RUN: set CAIRN_CORPUS to the folder of public models.\n");
        std::io::stderr().write_all(notice.as_bytes()).unwrap();
    }
    folder
}

#[test]
fn every_corpus_model_has_its_expected_triangles_bounds_and_textures() {
    let Some(folder) = folder("The corpus test") else { return };
    let models: BTreeMap<String, Expected> =
        serde_json::from_slice(&fs::read(folder.join("expected.json")).unwrap()).unwrap();
    assert!(!models.is_empty());
    let check = |name: &str, expected: &Expected| {
        let imported = cairn_import::read(folder.join(name), &Options::default()).map_err(|error| error.to_string())?;
        let (triangles, found) = (imported.model.placed_triangles(), imported.model.bounds());
        let wanted = expected.bbox_posed.or(expected.bbox_with_points_and_lines).or(expected.bbox);
        let is_near = found.zip(wanted).map_or(found == wanted, |(found, wanted)| {
            let tolerance = 2e-4 * wanted.radius();
            found.min.abs_diff_eq(wanted.min, tolerance) && found.max.abs_diff_eq(wanted.max, tolerance)
        });
        if triangles != expected.triangles || !is_near {
            return Err(format!(
                "{name}: {triangles} triangles in {found:?}, not {} in {wanted:?}",
                expected.triangles
            ));
        }
        let lost = imported.warnings.iter().find(|warning| matches!(warning, Warning::LeftOut { .. }));
        lost.map_or(Ok(()), |warning| Err(format!("{name}: {warning}")))
    };
    let failures: Vec<String> = models.iter().filter_map(|(name, expected)| check(name, expected).err()).collect();
    assert!(failures.is_empty(), "{} of {} models fail:\n{}", failures.len(), models.len(), failures.join("\n"));
}
