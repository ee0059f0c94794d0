//! The faces, lines and points of one piece of an OBJ file.

use glam::Vec3;

use crate::{
    Cause,
    error::{Result, ensure},
    polygon::Triangulator,
    text::{self, Words},
};

/// Stands for the UV or normal of a corner that names none.
const ABSENT: u32 = u32::MAX;

/// Elements that follow one another in the same material.
#[derive(Default)]
pub(super) struct Run<'a> {
    /// `None` to go on with that of the piece before.
    pub(super) material: Option<&'a str>,
    /// The indices of each corner's position, UV and normal. The last two are empty if the file has no such data.
    pub(super) corners: [Vec<u32>; 3],
    pub(super) lines: Vec<[u32; 2]>,
    pub(super) points: Vec<u32>,
}

impl Run<'_> {
    pub(super) fn is_empty(&self) -> bool {
        self.corners[0].is_empty() && self.lines.is_empty() && self.points.is_empty()
    }
}

pub(super) struct Elements<'a, 'p> {
    /// At least one.
    pub(super) runs: Vec<Run<'a>>,
    pub(super) libraries: Vec<&'a str>,
    positions: &'p [Vec3],
    /// How many positions, UVs and normals the file has up to this line, and in all.
    so_far: [usize; 3],
    totals: [usize; 3],
    polygon: Vec<[u32; 3]>,
    triangulator: Triangulator,
}

impl<'a, 'p> Elements<'a, 'p> {
    pub(super) fn new(positions: &'p [Vec3], so_far: [usize; 3], totals: [usize; 3]) -> Self {
        let (libraries, polygon, triangulator) = Default::default();
        Self { runs: vec![Run::default()], libraries, positions, so_far, totals, polygon, triangulator }
    }

    pub(super) fn read_line(&mut self, mut words: Words<'a>) -> Result<()> {
        match words.next().unwrap_or_default() {
            "v" => self.so_far[0] += 1,
            "vt" => self.so_far[1] += 1,
            "vn" => self.so_far[2] += 1,
            keyword @ ("f" | "fo" | "l" | "p") => self.read_element(keyword, words)?,
            "usemtl" => self.runs.push(Run { material: Some(words.name()), ..Run::default() }),
            "mtllib" => self.libraries.push(words.name()),
            "surf" => return Err(Cause::Unsupported("a free-form surface (export it as polygons)".into())),
            _ => {}
        }
        Ok(())
    }

    fn read_element(&mut self, keyword: &str, words: Words) -> Result<()> {
        self.polygon.clear();
        for word in words {
            self.polygon.push(self.corner(word)?);
        }
        let (polygon, last) = (&self.polygon, self.runs.len() - 1);
        let run = &mut self.runs[last];
        match keyword {
            "p" => run.points.extend(polygon.iter().map(|corner| corner[0])),
            // Old exporters write a loose edge as a face.
            _ if keyword == "l" || polygon.len() == 2 => {
                run.lines.extend(polygon.array_windows().map(|[from, to]| [from[0], to[0]]));
            }
            _ => {
                ensure!(polygon.len() >= 3, "the face has too few corners");
                let places =
                    self.triangulator.cut(polygon.len(), |place| self.positions[polygon[place][0] as usize])?;
                for kind in (0..3).filter(|&kind| self.totals[kind] > 0) {
                    run.corners[kind].extend(places.iter().map(|&place| polygon[place as usize][kind]));
                }
            }
        }
        Ok(())
    }

    /// Reads `v`, `v/vt`, `v//vn` or `v/vt/vn`.
    #[inline]
    fn corner(&self, word: &str) -> Result<[u32; 3]> {
        let mut corner = [ABSENT; 3];
        for (kind, part) in word.as_bytes().split(|&byte| byte == b'/').take(3).enumerate() {
            let digits = part.strip_prefix(b"-").or(part.strip_prefix(b"+")).unwrap_or(part);
            let digit = |sum: u64, byte: &u8| byte.is_ascii_digit().then(|| sum * 10 + u64::from(byte - b'0'));
            let number = (digits.len() < 19).then(|| digits.iter().try_fold(0, digit)).flatten();
            let number = number.ok_or_else(|| text::not_a("vertex index", word))? as usize;
            // Some exporters write a zero, or the position's index, for data that they leave out.
            if kind > 0 && (number == 0 || self.totals[kind] == 0) {
                continue;
            }
            let is_relative = part.starts_with(b"-");
            let index = if is_relative { self.so_far[kind].wrapping_sub(number) } else { number.wrapping_sub(1) };
            let count = if is_relative { self.so_far[kind] } else { self.totals[kind] };
            let name = ["vertices", "texture coordinates", "normals"][kind];
            ensure!(
                index < count,
                "index {}{number} is out of range for {count} {name}",
                if is_relative { "-" } else { "" }
            );
            corner[kind] = index as u32;
        }
        Ok(corner)
    }
}
