//! The header of a PLY file, and its elements as rows of numbers in batches that are read in parallel.

use std::ops::Range;

use ply_rs_bw::{
    parser::Parser,
    ply::{DefaultElement, ElementDef, Encoding, Header, PropertyType, ScalarType},
};
use rayon::prelude::*;

use crate::{
    Cause,
    error::{Result, Within, ensure, in_order},
    files,
    text::{self, Words},
};

const BATCH_ROWS: usize = 1 << 14;

/// Returns the header, and where the body starts. `bytes` are UTF-8 as far as the header goes.
pub(super) fn header(bytes: &[u8]) -> Result<(Header, usize)> {
    ensure!(files::text(&bytes[..bytes.len().min(64)]).trim_start().starts_with("ply"), "not a PLY file");
    let is_line = |&at: &usize| matches!(bytes[..at].iter().rfind(|byte| !b" \t".contains(byte)), Some(b'\r' | b'\n'));
    let end = memchr::memmem::find_iter(bytes, "end_header").find(is_line);
    let end = end.ok_or_else(|| Cause::malformed("the file is truncated: its header has no end"))? + "end_header".len();
    // The parser is strict about blank lines, indentation and line ends.
    let text = files::text(&bytes[..end]);
    let lines = Vec::from_iter(text.split(['\r', '\n']).map(str::trim).filter(|line| !line.is_empty()));
    let parser = Parser::<DefaultElement>::new();
    if let Some(line) = lines.iter().find(|line| parser.read_header_line(line).is_err()) {
        return Err(text::not_a("PLY header line", line)).within("line", text::line_number(&text, line));
    }
    let header = parser.read_ply_header(&mut lines.join("\n").as_bytes());
    let header = header.map_err(|error| Cause::malformed(format_args!("its header is broken: {error}")))?;

    // A binary body may begin with any byte, so the last line is taken to end as the others do.
    let padding = bytes[end..].iter().take_while(|byte| b" \t".contains(byte)).count();
    let rest = &bytes[end + padding..];
    let line_end = if rest.starts_with(b"\r\n") && text.contains('\n') { 2 } else { rest.len().min(1) };
    Ok((header, end + padding + line_end))
}

/// Some rows of an element.
#[derive(Clone, Copy)]
enum Batch<'a> {
    Text(&'a str),
    Binary(&'a [u8]),
}

/// All the rows of an element.
pub(super) struct Table<'a> {
    pub(super) element: &'a ElementDef,
    types: Vec<PropertyType>,
    is_big_endian: bool,
    batches: Vec<(Batch<'a>, Range<usize>)>,
}

/// The values of one row.
#[derive(Default)]
pub(super) struct Row {
    /// For each property, its value, or for a list where it starts in `lists`.
    values: Vec<f64>,
    /// Each list's length, and then its values.
    lists: Vec<f64>,
}

impl Row {
    pub(super) fn scalar(&self, column: usize) -> f64 {
        self.values[column]
    }

    pub(super) fn list(&self, column: usize) -> &[f64] {
        let start = self.values[column] as usize;
        &self.lists[start + 1..][..self.lists[start] as usize]
    }

    #[inline]
    fn read(&mut self, types: &[PropertyType], mut next: impl FnMut(&ScalarType) -> Result<f64>) -> Result<()> {
        self.values.clear();
        self.lists.clear();
        for property in types {
            match property {
                PropertyType::Scalar(kind) => self.values.push(next(kind)?),
                PropertyType::List(length, kind) => {
                    let length = next(length)? as usize;
                    self.values.push(self.lists.len() as f64);
                    self.lists.push(length as f64);
                    (0..length).try_for_each(|_| next(kind).map(|value| self.lists.push(value)))?;
                }
            }
        }
        Ok(())
    }
}

/// The part of the body that no element has taken yet.
enum Rest<'a> {
    /// Pieces with their numbers of rows, the last first.
    Text(Vec<(&'a str, usize)>),
    Binary(&'a [u8]),
}

/// Finds each element's rows, which proves that the file backs its counts.
pub(super) fn tables<'a>(header: &'a Header, body: &'a [u8], text: Option<&'a str>) -> Result<Vec<Table<'a>>> {
    let counted =
        |text| text::pieces(text).into_par_iter().rev().map(|piece| (piece, text::lines(piece).count())).collect();
    let mut rest = text.map(counted).map_or(Rest::Binary(body), Rest::Text);
    let mut tables = Vec::new();
    for element in header.elements.values().filter(|element| !element.properties.is_empty()) {
        let types = element.properties.values().map(|property| property.data_type.clone()).collect();
        let is_big_endian = header.encoding == Encoding::BinaryBigEndian;
        let mut table = Table { element, types, is_big_endian, batches: Vec::new() };
        let mut first = 0;
        while first < element.count {
            let (batch, rows) = table.split_off(&mut rest, element.count - first).ok_or_else(|| {
                let (count, name) = (element.count, &element.name);
                Cause::Malformed(format!("the file is truncated: it ends before its {count} {name} elements do"))
            })?;
            table.batches.push((batch, first..first + rows));
            first += rows;
        }
        tables.push(table);
    }
    Ok(tables)
}

impl<'a> Table<'a> {
    /// Takes a batch of at most `wanted` rows, and says how many it has.
    fn split_off(&self, rest: &mut Rest<'a>, wanted: usize) -> Option<(Batch<'a>, usize)> {
        match rest {
            Rest::Text(pieces) => {
                let (piece, rows) = pieces.pop()?;
                if rows <= wanted {
                    return Some((Batch::Text(piece), rows));
                }
                let last = text::lines(piece).nth(wanted - 1)?;
                let (batch, after) = piece.split_at(last.as_ptr().addr() + last.len() - piece.as_ptr().addr());
                pieces.push((after, rows - wanted));
                Some((Batch::Text(batch), wanted))
            }
            Rest::Binary(bytes) => {
                // Without lists, every row is as long as the first.
                let rows = wanted.min(BATCH_ROWS);
                let has_lists = self.types.iter().any(|property| matches!(property, PropertyType::List(..)));
                let (measured, repeats) = if has_lists { (rows, 1) } else { (1, rows) };
                let mut after = *bytes;
                for _ in 0..measured {
                    for property in &self.types {
                        let size = match property {
                            PropertyType::Scalar(kind) => size_of_scalar(kind),
                            PropertyType::List(length, kind) => {
                                (self.take(&mut after, length)? as usize).checked_mul(size_of_scalar(kind))?
                            }
                        };
                        after = after.get(size..)?;
                    }
                }
                Some((Batch::Binary(bytes.split_off(..(bytes.len() - after.len()) * repeats)?), rows))
            }
        }
    }

    #[inline]
    fn take(&self, bytes: &mut &[u8], kind: &ScalarType) -> Option<f64> {
        macro_rules! take {
            ($type:ty) => {{
                let (&value, rest) = bytes.split_first_chunk()?;
                *bytes = rest;
                if self.is_big_endian { <$type>::from_be_bytes(value) } else { <$type>::from_le_bytes(value) }.into()
            }};
        }
        Some(match kind {
            ScalarType::Char => take!(i8),
            ScalarType::UChar => take!(u8),
            ScalarType::Short => take!(i16),
            ScalarType::UShort => take!(u16),
            ScalarType::Int => take!(i32),
            ScalarType::UInt => take!(u32),
            ScalarType::Float => take!(f32),
            ScalarType::Double => take!(f64),
        })
    }

    /// The first property with one of the names that is a list, or that is not, and the type of its values.
    pub(super) fn column(&self, names: &[&str], is_list: bool) -> Option<(usize, &ScalarType)> {
        names.iter().find_map(|name| {
            let column = self.element.properties.keys().position(|key| key.eq_ignore_ascii_case(name))?;
            match &self.types[column] {
                PropertyType::Scalar(kind) if !is_list => Some((column, kind)),
                PropertyType::List(_, kind) if is_list => Some((column, kind)),
                _ => None,
            }
        })
    }

    /// Folds the rows of each batch into a state of its own.
    pub(super) fn fold<S: Default + Send>(&self, step: impl Fn(&mut S, &Row) -> Result<()> + Sync) -> Result<Vec<S>> {
        in_order(self.batches.par_iter().map(|(batch, rows)| {
            let (mut state, mut row, mut number) = (S::default(), Row::default(), rows.start);
            let mut finish = |row: &Row| step(&mut state, row).map(|()| number += 1);
            let result = match *batch {
                Batch::Text(text) => text::lines(text).map(Words).try_for_each(|mut words| {
                    row.read(&self.types, |_| words.any_number())?;
                    finish(&row)
                }),
                Batch::Binary(mut bytes) => rows.clone().try_for_each(|_| {
                    // `split_off` has measured the batch, so no value is missing.
                    row.read(&self.types, |kind| Ok(self.take(&mut bytes, kind).unwrap_or_default()))?;
                    finish(&row)
                }),
            };
            result.within(&self.element.name, number).map(|()| state)
        }))
    }
}

fn size_of_scalar(kind: &ScalarType) -> usize {
    match kind {
        ScalarType::Char | ScalarType::UChar => 1,
        ScalarType::Short | ScalarType::UShort => 2,
        ScalarType::Int | ScalarType::UInt | ScalarType::Float => 4,
        ScalarType::Double => 8,
    }
}
