//! Times the reading of a rough terrain in each format, and the most heap that it takes.
//!
//!     cargo bench -p cairn-import --bench read -- [TRIANGLES...] [FORMAT...]

use std::{
    alloc::{GlobalAlloc, Layout, System},
    env, fs,
    path::Path,
    sync::atomic::{AtomicBool, AtomicIsize, Ordering::Relaxed},
    time::Instant,
};

use cairn_import::Options;
use cairn_meshlet::{
    Triangles,
    model::{Instance, Material, Model, ModelMesh},
};
use glam::Vec3;
use rayon::prelude::*;

struct Counted;
static LIVE: AtomicIsize = AtomicIsize::new(0);
static PEAK: AtomicIsize = AtomicIsize::new(0);
/// Off while a file is made, where millions of small allocations would fight over the counters.
static IS_COUNTING: AtomicBool = AtomicBool::new(false);

fn count(added: usize, removed: usize) {
    if IS_COUNTING.load(Relaxed) {
        let change = added as isize - removed as isize;
        PEAK.fetch_max(LIVE.fetch_add(change, Relaxed) + change, Relaxed);
    }
}

// SAFETY: every call goes on to the system's allocator unchanged, with the same contract.
unsafe impl GlobalAlloc for Counted {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size(), 0);
        // SAFETY: as above.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size(), 0);
        // SAFETY: as above.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size, layout.size());
        // SAFETY: as above.
        unsafe { System.realloc(pointer, layout, size) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(0, layout.size());
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counted = Counted;

const FORMATS: [&str; 6] = ["binary.glb", "text.obj", "binary.ply", "text.ply", "binary.stl", "text.stl"];

fn terrain(triangles: usize) -> Triangles {
    let side = (triangles / 2).isqrt() as u32 + 1;
    let position = |index: u32| {
        let (x, z) = ((index % side) as f32, (index / side) as f32);
        Vec3::new(x, (x * 0.3).sin() * (z * 0.2).sin() * 3.0 + (x * z).sin() * 0.05, z) * 0.01
    };
    let cells = (0..side * (side - 1)).filter(|cell| cell % side != side - 1);
    let indices = cells.flat_map(|cell| [0, side, 1, 1, side, side + 1].map(|step| cell + step)).collect();
    Triangles { positions: (0..side * side).map(position).collect(), indices, ..Triangles::default() }
}

/// Only the GLB file has normals. The readers of the others have to make them, which is their slowest case.
fn write(mesh: &Triangles, format: &str, path: &Path) {
    let (vertices, faces) = (mesh.positions.par_iter(), mesh.indices.as_chunks::<3>().0.par_iter());
    let corners = |face: &[u32; 3]| face.map(|index| mesh.positions[index as usize]);
    let numbers = |position: &Vec3| format!("{:.6} {:.6} {:.6}\n", position.x, position.y, position.z);
    let ply = |encoding: &str| {
        let vertices =
            format!("element vertex {}\nproperty float x\nproperty float y\nproperty float z", vertices.len());
        let faces = format!("element face {}\nproperty list uchar uint vertex_indices", faces.len());
        format!("ply\nformat {encoding} 1.0\n{vertices}\n{faces}\nend_header\n").into_bytes()
    };
    let parts: [Vec<u8>; 3] = match format {
        "text.obj" => [
            Vec::new(),
            String::from_par_iter(vertices.map(|position| format!("v {}", numbers(position)))).into(),
            String::from_par_iter(faces.map(|[a, b, c]| format!("f {} {} {}\n", a + 1, b + 1, c + 1))).into(),
        ],
        "text.ply" => [
            ply("ascii"),
            String::from_par_iter(vertices.map(numbers)).into(),
            String::from_par_iter(faces.map(|[a, b, c]| format!("3 {a} {b} {c}\n"))).into(),
        ],
        "binary.ply" => [
            ply("binary_little_endian"),
            bytemuck::cast_slice(&mesh.positions).to_vec(),
            faces.flat_map_iter(|face| [3].iter().chain(bytemuck::bytes_of(face)).copied()).collect(),
        ],
        "text.stl" => {
            let facet = |face| {
                let corners = corners(face).map(|corner| format!("vertex {}", numbers(&corner))).concat();
                format!("facet normal 0 1 0\nouter loop\n{corners}endloop\nendfacet\n")
            };
            ["solid\n".into(), String::from_par_iter(faces.map(facet)).into(), "endsolid\n".into()]
        }
        "binary.stl" => {
            let facet = |face| [0; 12].into_iter().chain(bytemuck::cast::<_, [u8; 36]>(corners(face))).chain([0; 2]);
            [vec![0; 80], (faces.len() as u32).to_le_bytes().into(), faces.flat_map_iter(facet).collect()]
        }
        _ => {
            let surface = Triangles { normals: vec![Vec3::Y; mesh.positions.len()], ..mesh.clone() };
            let (meshes, instances) = (vec![ModelMesh::new("", surface, vec![0])], vec![Instance::default()]);
            let model = Model { meshes, instances, materials: vec![Material::default()], ..Model::default() };
            return cairn_import::write_glb(&model, path).unwrap();
        }
    };
    fs::write(path, parts.concat()).unwrap();
}

fn main() {
    let mut sizes: Vec<usize> = env::args().filter_map(|word| word.parse().ok()).collect();
    if sizes.is_empty() {
        sizes = vec![10_000, 1_000_000, 10_000_000];
    }
    let named: Vec<&str> = FORMATS.into_iter().filter(|format| env::args().any(|word| word == *format)).collect();
    println!(
        "{} threads\nformat       triangles   file MB        ms  ns/triangle  peak bytes/triangle",
        rayon::current_num_threads()
    );
    for format in if named.is_empty() { &FORMATS[..] } else { &named } {
        for &size in &sizes {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join(format);
            write(&terrain(size), format, &path);
            let run = |_| {
                [&LIVE, &PEAK].iter().for_each(|counter| counter.store(0, Relaxed));
                IS_COUNTING.store(true, Relaxed);
                let start = Instant::now();
                let model = cairn_import::read(&path, &Options::default()).unwrap().model;
                IS_COUNTING.store(false, Relaxed);
                (start.elapsed(), model.placed_triangles())
            };
            let (time, triangles) = (0..(5_000_000 / size).clamp(2, 20)).map(run).min().unwrap();
            let (megabytes, ms) = (fs::metadata(&path).unwrap().len() as f64 / 1e6, time.as_secs_f64() * 1e3);
            let [ns, bytes] = [ms * 1e6, PEAK.load(Relaxed) as f64].map(|total| total / triangles as f64);
            println!("{format:11} {triangles:10} {megabytes:9.1} {ms:9.2} {ns:12.0} {bytes:20.0}");
        }
    }
}
