//! From the text of a glTF file to its document.

use serde::Deserialize;
use serde_json::Value;

use super::schema::{Asset, Document, Versioned};
use crate::{
    Cause,
    error::{Result, ensure},
    files,
};

pub(super) fn parse(json: &[u8]) -> Result<Document> {
    let text = files::text(json);
    // Some exporters pad the chunk with zeros instead of spaces.
    let text = text.trim_end_matches('\0');
    let document = match serde_json::from_str::<Document>(text) {
        Ok(document) => document,
        Err(error) if error.is_eof() => return Err(Cause::malformed(format_args!("the file is truncated: {error}"))),
        Err(error) => {
            serde_json::from_str::<Versioned>(text).map_or(Ok(()), |versioned| check(&versioned.asset))?;
            reread(text).ok_or_else(|| Cause::malformed(format_args!("not valid glTF JSON: {error}")))?
        }
    };
    check(&document.asset).map(|()| document)
}

fn check(Asset { version, min_version }: &Asset) -> Result<()> {
    ensure!(!version.is_empty(), "not a glTF file: it has no asset version");
    match min_version {
        Some(least) if least != "2.0" => Err(Cause::Unsupported(format!("glTF version {least:?}"))),
        _ if version.split('.').next() != Some("2") => Err(Cause::Unsupported(format!("glTF version {version:?}"))),
        _ => Ok(()),
    }
}

/// The slower way, for what glTF allows and the typed reader does not: an integer written as `3.0` or `3e0`, and a key
/// that comes twice, of which the last counts. A null stands for a key that is left out.
fn reread(text: &str) -> Option<Document> {
    fn tidy(value: &mut Value) {
        match value {
            Value::Object(entries) => {
                entries.retain(|_, entry| !entry.is_null());
                entries.values_mut().for_each(tidy);
            }
            Value::Array(items) => items.iter_mut().for_each(tidy),
            _ => {
                if let Some(whole) = value.as_f64().filter(|&number| number as u64 as f64 == number) {
                    *value = (whole as u64).into();
                }
            }
        }
    }
    let mut value = serde_json::from_str(text).ok()?;
    tidy(&mut value);
    Document::deserialize(value).ok()
}
