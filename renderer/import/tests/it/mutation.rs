//! Seeded damage to small valid files gives an error or a sound model, and never a panic or a large allocation.
//!
//! `CAIRN_MUTATIONS` multiplies the number of rounds.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    env, fs, panic,
    sync::atomic::{AtomicUsize, Ordering},
};

use cairn_import::Options;
use cairn_meshlet::{Triangles, model::Model};
use image::ImageFormat;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus as Rng, seq::IndexedRandom};
use serde_json::{Value, json};

use crate::fixtures::*;

/// Remembers the largest allocation of the whole test program, none of which has reason to be large.
struct Watched;
static LARGEST: AtomicUsize = AtomicUsize::new(0);

// SAFETY: every call goes on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LARGEST.fetch_max(layout.size(), Ordering::Relaxed);
        // SAFETY: the caller has the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller has the same contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Watched = Watched;

fn assert_sound(model: &Model<Triangles>) {
    for mesh in &model.meshes {
        assert!(mesh.materials.iter().all(|&material| (material as usize) < model.materials.len()));
        assert!(mesh.points.iter().chain(mesh.lines.as_flattened()).all(|point| point.position.is_finite()));
        if let Some(surface) = &mesh.surface {
            surface.validate().unwrap();
            assert!(usize::from(surface.materials.iter().copied().max().unwrap_or(0)) < mesh.materials.len());
        }
    }
    for usage in model.materials.iter().flat_map(|material| material.textures()).flatten() {
        let texture = &model.textures[usage.texture as usize];
        assert!(usage.uv_set < 2 && texture.pixels.len() == (texture.width * texture.height * 4) as usize);
    }
    assert!(model.instances.iter().all(|instance| instance.transform.is_finite()));
    assert!(model.animation.pose(0.7).all(|(instance, _)| (instance as usize) < model.instances.len()));
    assert!(model.bounds().is_none_or(|bounds| bounds.radius().is_finite()));
}

fn damage_bytes(bytes: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..rng.random_range(1..4) {
        let at = rng.random_range(0..=bytes.len());
        let end = bytes.len().min(at + rng.random_range(1..9));
        let words: [&[u8]; 9] = [b"-", b"/", b"\n", b" \\\n", b"0", b"99999999999", b"e38", b"nan", "é".as_bytes()];
        match rng.random_range(0..8) {
            0 => drop(bytes.drain(at..end)),
            1 => drop(bytes.splice(at..at, words.choose(rng).unwrap().iter().copied())),
            2 => bytes[at..end].fill(*[0, 0x7F, 0xFF].choose(rng).unwrap()),
            3 => bytes[at..end]
                .iter_mut()
                .filter(|byte| byte.is_ascii_digit())
                .for_each(|byte| *byte = rng.random_range(b'0'..=b'9')),
            _ => bytes.get_mut(at).into_iter().for_each(|byte| *byte ^= 1 << rng.random_range(0..8)),
        }
    }
    bytes
}

/// Keeps the JSON well formed, so that the damage gets past the parser.
fn damage_json(value: &mut Value, rng: &mut Rng) {
    let removes = rng.random_ratio(1, 12);
    match value {
        Value::Array(list) if !list.is_empty() => {
            let index = rng.random_range(0..list.len());
            if removes { drop(list.remove(index)) } else { damage_json(&mut list[index], rng) }
        }
        Value::Object(map) if !map.is_empty() => {
            let key = map.keys().nth(rng.random_range(0..map.len())).unwrap().clone();
            if removes { drop(map.remove(&key)) } else { damage_json(&mut map[&key], rng) }
        }
        leaf => {
            let numbers =
                json!([0, 1, 2, 3, 4, 5, 6, 8, 5120, 5121, 5123, 5126, 65536, u32::MAX, u64::MAX, -1, 1e38, 1e300]);
            let words = json!(["SCALAR", "VEC2", "VEC4", "MAT4", "INDICES", "rotation", "weights", "CUBICSPLINE", ""]);
            *leaf = if leaf.is_string() { words } else { numbers }.as_array().unwrap().choose(rng).unwrap().clone();
        }
    }
}

/// Reads `model` from `folder` each time that `file` has been replaced by a damaged one.
fn survive(folder: &Folder, model: &str, file: &str, rounds: u64, damage: impl Fn(&mut Rng) -> Vec<u8>) {
    let rounds = rounds * env::var("CAIRN_MUTATIONS").map_or(1, |factor| factor.parse().unwrap());
    let mut noticed = 0;
    for seed in 0..rounds {
        folder.write(file, damage(&mut Rng::seed_from_u64(seed)));
        let outcome = panic::catch_unwind(|| match cairn_import::read(folder.path(model), &Options::default()) {
            Ok(imported) => {
                assert_sound(&imported.model);
                !imported.warnings.is_empty()
            }
            Err(error) => {
                assert!(!error.to_string().contains(char::is_control), "{error:?}");
                true
            }
        });
        noticed += u64::from(outcome.unwrap_or_else(|_| panic!("{file}, seed {seed}")));
        let largest = LARGEST.load(Ordering::Relaxed);
        assert!(largest <= 256 << 20, "{file}, seed {seed}: {largest} bytes");
    }
    assert!(noticed > 0, "the damage never reaches {file}");
}

#[test]
fn damaged_models_never_panic() {
    let outline =
        "vt 0 1\nvn 0 0 1\nv 3 3 0 1 0 0\nf 1/1/1 2/1/1 7/1/1 3/-1/-1 4//1\nl 1 2 -1\np 3\nusemtl m\nf 1 2 3\n";
    let files = [
        ("a.glb", Gltf::rich().glb()),
        ("a.gltf", Gltf::rich().text().into()),
        ("a.obj", format!("{ROOF_OBJ}{outline}").into()),
        ("text.ply", ROOF_PLY.into()),
        ("binary.ply", roof_binary_ply(false)),
        ("text.stl", roof_text_stl().into()),
        ("binary.stl", binary_stl(&roof_triangles(), 0x8421)),
    ];
    for (name, bytes) in files {
        survive(&Folder::new(), name, name, 1000, |rng| damage_bytes(&bytes, rng));
    }
}

#[test]
fn damaged_gltf_structure_never_panics() {
    let sound = Gltf::rich();
    survive(&Folder::new(), "a.glb", "a.glb", 3000, |rng| {
        let mut gltf = Gltf { json: sound.json.clone(), buffer: sound.buffer.clone() };
        (0..rng.random_range(1..3)).for_each(|_| damage_json(&mut gltf.json, rng));
        gltf.glb()
    });
}

#[test]
fn damaged_materials_and_images_never_panic() {
    let folder = Folder::new();
    folder.write("a.obj", format!("mtllib a.mtl\nusemtl m\nvt 0 0\n{ROOF_OBJ}"));
    for format in [ImageFormat::Jpeg, ImageFormat::WebP, ImageFormat::Tga, ImageFormat::Bmp, ImageFormat::Png] {
        let (name, bytes) =
            (format!("a.{}", format.extensions_str()[0]), picture(&[[1, 2, 3, 4], [5, 6, 250, 255]], format));
        folder.write("a.mtl", format!("newmtl m\nmap_Kd {name}"));
        survive(&folder, "a.obj", &name, 200, |rng| damage_bytes(&bytes, rng));
        folder.write(&name, bytes);
    }
    let mtl =
        "newmtl m\nKd 1 0.5 0\nd 0.5\nNs 9\nmap_Kd -s 2 2 -o 1 1 a.png\nmap_d a.tga\nbump -bm 2 a.png\nmap_Pr a.bmp\n";
    survive(&folder, "a.obj", "a.mtl", 500, |rng| damage_bytes(mtl.as_bytes(), rng));
}

/// Nothing here can encode these two, so their streams come from the corpus.
#[test]
fn damaged_draco_and_basis_streams_never_panic() {
    let Some(corpus) = crate::corpus::folder("The mutation test of Draco and KTX2") else { return };
    let folder = Folder::new();
    let read = |name: &str| fs::read(corpus.join("gltf").join(name)).unwrap();
    folder.write("a.gltf", read("MorphPrimitivesTest/MorphPrimitivesTest.gltf"));
    folder.write("uv_texture.jpg", picture(&[[0; 4]], ImageFormat::Png));
    let draco = read("MorphPrimitivesTest/MorphPrimitivesTest.bin");
    survive(&folder, "a.gltf", "MorphPrimitivesTest.bin", 1500, |rng| damage_bytes(&draco, rng));

    let balloon = read("BalloonKTX2/CesiumBalloonKTX2.glb");
    let start = balloon.windows(7).position(|window| window == b"\xABKTX 20").unwrap();
    folder.write("a.obj", format!("mtllib a.mtl\nusemtl m\n{ROOF_OBJ}"));
    folder.write("a.mtl", "newmtl m\nmap_Kd a.ktx2");
    survive(&folder, "a.obj", "a.ktx2", 200, |rng| {
        // Mostly in the header and the codebooks, where the sizes are.
        let (head, tail) = balloon[start..].split_at(*[128, 256, 1024].choose(rng).unwrap());
        [&damage_bytes(head, rng), tail].concat()
    });
}
