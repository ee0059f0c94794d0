//! Lines, words and numbers of the text formats, read on every core.

use std::iter;

use rayon::prelude::*;

use crate::{
    Cause,
    error::{Result, Within, in_order},
};

const PIECE_BYTES: usize = 1 << 18;

/// Splits off the first line, which may end in LF, CRLF or CR.
pub(crate) fn first_line(text: &str) -> (&str, &str) {
    let bytes = text.as_bytes();
    match memchr::memchr2(b'\n', b'\r', bytes) {
        Some(end) => (&text[..end], &text[end + 1 + usize::from(bytes[end..].starts_with(b"\r\n"))..]),
        None => (text, &text[text.len()..]),
    }
}

/// The lines that are not blank, trimmed. As in OBJ, one that ends in a lone backslash goes on in the next.
pub(crate) fn lines(mut text: &str) -> impl Iterator<Item = &str> {
    let next = move || {
        let start = text;
        let mut line;
        loop {
            (line, text) = first_line(text);
            if !line.ends_with(" \\") || start.starts_with('#') || text.is_empty() {
                break;
            }
        }
        (!start.is_empty()).then(|| start[..start.len() - text.len()].trim_ascii())
    };
    iter::from_fn(next).filter(|line| !line.is_empty())
}

/// Cuts text between lines, into pieces that do not depend on the number of threads.
pub(crate) fn pieces(mut text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    while !text.is_empty() {
        let (mut line, mut rest) = first_line(first_line(&text[text.ceil_char_boundary(PIECE_BYTES)..]).1);
        while line.ends_with('\\') {
            (line, rest) = first_line(rest);
        }
        pieces.push(&text[..text.len() - rest.len()]);
        text = rest;
    }
    pieces
}

/// Folds the lines of each of the `pieces` of `text` into a state of its own. An error gets its line number.
pub(crate) fn fold<'a, S: Send>(
    text: &str,
    pieces: &[&'a str],
    start: impl Fn(usize) -> S + Sync,
    step: impl Fn(&mut S, Words<'a>) -> Result<()> + Sync,
) -> Result<Vec<S>> {
    let fold_piece = |(index, piece): (usize, &&'a str)| {
        let mut state = start(index);
        lines(piece).try_for_each(|line| step(&mut state, Words(line)).map_err(|cause| (line, cause))).map(|()| state)
    };
    let states = in_order(pieces.par_iter().enumerate().map(fold_piece));
    states.or_else(|(line, cause)| Err(cause).within("line", line_number(text, line)))
}

/// Counts from 1. `line` is a part of `text`.
pub(crate) fn line_number(text: &str, line: &str) -> usize {
    let before = &text.as_bytes()[..line.as_ptr().addr() - text.as_ptr().addr()];
    1 + memchr::memchr_iter(b'\n', before).count().max(memchr::memchr_iter(b'\r', before).count())
}

/// What is left of a line. Its words end at a comment.
#[derive(Clone)]
pub(crate) struct Words<'a>(pub(crate) &'a str);

impl<'a> Iterator for Words<'a> {
    type Item = &'a str;

    #[inline]
    fn next(&mut self) -> Option<&'a str> {
        loop {
            let text = self.0.trim_ascii_start();
            let word;
            (word, self.0) =
                text.split_at(text.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(text.len()));
            match word.as_bytes() {
                [] | [b'#', ..] => {
                    self.0 = "";
                    return None;
                }
                b"\\" => {}
                _ => return Some(word),
            }
        }
    }
}

impl<'a> Words<'a> {
    /// The rest of the line as one name, which may have spaces in it and quotes around it.
    pub(crate) fn name(&self) -> &'a str {
        self.0.trim().trim_matches('"')
    }

    /// The next word as a number, which may be NaN or infinite.
    #[inline]
    pub(crate) fn any_number(&mut self) -> Result<f64> {
        // Parsing finds the end of the word by itself, which saves a pass over it.
        let text = self.0.trim_ascii_start();
        if let Ok((number, length)) = fast_float2::parse_partial(text)
            && text.as_bytes().get(length).is_none_or(u8::is_ascii_whitespace)
        {
            self.0 = &text[length..];
            return Ok(number);
        }
        let word = self.next().ok_or_else(|| Cause::malformed("the line has too few numbers"))?;
        fast_float2::parse(word).map_err(|_| not_a("number", word))
    }

    /// The next word as a number that fits in a float.
    #[inline]
    pub(crate) fn number(&mut self) -> Result<f64> {
        finite(self.any_number()?)
    }
}

#[inline]
pub(crate) fn finite(number: f64) -> Result<f64> {
    if (number as f32).is_finite() { Ok(number) } else { Err(not_a("finite number", &format!("{number:e}"))) }
}

#[cold]
pub(crate) fn not_a(kind: &str, word: &str) -> Cause {
    let shown = &word[..word.floor_char_boundary(40)];
    let has_comma = word.contains(',') && word.replace(',', ".").parse::<f64>().is_ok();
    let hint = if has_comma { ": decimals need a point, not a comma" } else { "" };
    Cause::Malformed(format!("{shown:?} is not a {kind}{hint}"))
}
