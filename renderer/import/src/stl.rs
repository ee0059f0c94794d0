//! STL, text and binary. The stored normals are flat at best and often wrong, so they are not used.

use cairn_meshlet::{
    Triangles,
    model::{Model, ModelMesh},
};
use glam::{DVec3, Vec3, Vec4};
use rayon::prelude::*;

use crate::{
    Cause,
    color::linear_from_srgb,
    error::{Result, ensure},
    files::{self, Files},
    normals::creased_normals,
    plain, text,
    vertices::{check_size, concat, split, weld},
};

const HEADER: usize = 84;
const FACET: usize = 50;

#[derive(Default)]
struct Soup {
    /// Three for each facet.
    corners: Vec<Vec3>,
    origin: DVec3,
    /// One for each facet, or none.
    colors: Vec<Vec4>,
}

pub(crate) fn read(bytes: Vec<u8>, files: &Files) -> Result<Model<Triangles>> {
    let count = bytes.get(80..).and_then(<[u8]>::first_chunk).map(|&count| u32::from_le_bytes(count) as usize);
    // Binary headers often begin with "solid" too. But then the count fits the size, or has a zero byte.
    let start = files::text(&bytes[..bytes.len().min(256)]).to_lowercase();
    let is_text = start.trim_start().starts_with("solid")
        && !start.contains('\0')
        && count.is_none_or(|count| bytes.len() != HEADER + count * FACET);
    let Soup { corners, origin, colors } =
        if is_text { read_text(&files::text(&bytes))? } else { read_binary(&bytes, count)? };
    drop(bytes);

    check_size(corners.len(), corners.len())?;
    let (positions, indices) = weld(&corners);
    drop(corners);
    let mut mesh = Triangles { positions, indices, ..Triangles::default() };
    let (normals, normal_at) = creased_normals(&mesh, &mesh.indices);
    mesh.normals = split(&mut mesh, |corner| normals[normal_at[corner] as usize]);
    if !colors.is_empty() {
        mesh.colors = split(&mut mesh, |corner| colors[corner / 3]);
    }
    let materials = vec![plain::default_material(!colors.is_empty())];
    plain::model(ModelMesh::new("", mesh, Vec::new()), origin, (materials, Vec::new()), files)
}

fn read_binary(bytes: &[u8], count: Option<usize>) -> Result<Soup> {
    let count = count.ok_or_else(|| Cause::malformed("the file is truncated: it is shorter than an STL header"))?;
    let (header, body) = bytes.split_at(HEADER);
    let facets = body.as_chunks::<FACET>().0;
    ensure!(count <= facets.len(), "the file is truncated, or not STL: it has {} of its {count} facets", facets.len());
    // Programs that stream their output leave the count at zero.
    let facets = if count == 0 { facets } else { &facets[..count] };

    let triangle = |facet: &[u8; FACET]| bytemuck::pod_read_unaligned::<[Vec3; 3]>(&facet[12..48]);
    let triangles: Vec<[Vec3; 3]> = facets.par_iter().map(triangle).collect();
    if let Some(facet) = triangles.par_iter().position_first(|corners| !corners.iter().all(|corner| corner.is_finite()))
    {
        return Err(Cause::Malformed(format!("the coordinates of facet {facet} are not finite")));
    }

    // Two conventions put 5-bit colours in a facet's spare word, with opposite orders and opposite flags.
    let base = memchr::memmem::find(header, b"COLOR=").and_then(|at| header[at + 6..].first_chunk::<3>());
    let color = |facet: &[u8; FACET]| {
        let word = u16::from_le_bytes([facet[48], facet[49]]);
        let shifts = if base.is_some() { [0, 5, 10] } else { [10, 5, 0] };
        let own = Vec3::from(shifts.map(|shift| f32::from(word >> shift & 31) / 31.0));
        // Some programs write the colour into the header and leave every word at zero.
        let is_own = word != 0 && (word >> 15 == 0) == base.is_some();
        if is_own { Some(own) } else { base.map(|base| Vec3::from(base.map(f32::from)) / 255.0) }
    };
    let mut colors = Vec::new();
    if facets.par_iter().any(|facet| color(facet).is_some()) {
        let linear = |facet| linear_from_srgb(color(facet).unwrap_or(Vec3::splat(0.8)).extend(1.0));
        colors = facets.par_iter().map(linear).collect();
    }
    Ok(Soup { corners: triangles.into_flattened(), colors, origin: DVec3::ZERO })
}

fn read_text(text: &str) -> Result<Soup> {
    #[derive(Default)]
    struct Piece {
        corners: Vec<DVec3>,
        facets: usize,
        /// Whether the last line that opens or closes anything closes a solid.
        is_closed: Option<bool>,
    }
    let read_line = |piece: &mut Piece, mut words: text::Words| {
        while let Some(word) = words.next() {
            let is = |keyword: &str| word.eq_ignore_ascii_case(keyword);
            if is("vertex") {
                piece.corners.push(DVec3::new(words.number()?, words.number()?, words.number()?));
            } else if is("facet") {
                piece.facets += 1;
                piece.is_closed = Some(false);
                // The normal is a fifth of the file, and needs no reading unless a vertex follows on its line.
                if memchr::memchr2(b'x', b'X', words.0.as_bytes()).is_none() {
                    break;
                }
            } else if is("solid") || is("endsolid") || is("end") && words.name().starts_with("solid") {
                piece.is_closed = Some(!is("solid"));
                break;
            } else if is("end") {
                break;
            }
        }
        Ok(())
    };
    let mut pieces = text::fold(text, &text::pieces(text), |_| Piece::default(), read_line)?;
    let is_closed = pieces.iter().rev().find_map(|piece| piece.is_closed) == Some(true);
    ensure!(is_closed, "the file is truncated: it does not end in \"endsolid\"");
    let facets: usize = pieces.iter().map(|piece| piece.facets).sum();
    let corners = concat(&mut pieces, |piece| &mut piece.corners);
    ensure!(corners.len() == 3 * facets, "its {facets} facets have {} vertices, not three each", corners.len());
    let (corners, origin) = plain::localize(corners);
    Ok(Soup { corners, origin, ..Soup::default() })
}
