//! What OBJ, PLY and STL files mean, however they were saved.

use std::{f32::consts::TAU, fmt::Write};

use cairn_import::Warning;
use cairn_meshlet::{Triangles, model::AlphaMode};
use glam::{Vec2, Vec3, Vec4};
use image::ImageFormat;

use crate::fixtures::*;

/// Twice the area of each triangle, along its normal.
fn areas(mesh: &Triangles) -> Vec<Vec3> {
    corners(mesh, &mesh.positions).as_chunks().0.iter().map(|&[a, b, c]| (b - a).cross(c - a)).collect()
}

#[test]
fn every_format_gives_the_same_two_sided_roof_with_a_hard_ridge() {
    let files = [
        ("a.obj", ROOF_OBJ.into()),
        ("a.ply", ROOF_PLY.into()),
        ("a.PLY", roof_binary_ply(false)),
        ("a.ply", roof_binary_ply(true)),
        ("a.stl", roof_text_stl().into()),
        ("a.STL", binary_stl(&roof_triangles(), 0)),
    ];
    for (name, bytes) in files {
        let model = model(name, bytes);
        let mesh = surface(&model);
        assert_eq!(corners(mesh, &mesh.positions), bytemuck::cast::<_, [Vec3; 12]>(roof_triangles()), "{name}");
        assert_eq!(corners(mesh, &mesh.normals), [[Vec3::Z; 6], [Vec3::Y; 6]].concat(), "{name}");
        assert!(mesh.positions.len() == 8 && model.materials[0].double_sided, "{name}");
    }
}

#[test]
fn text_as_people_save_it_reads_like_clean_text() {
    for (name, clean) in [("a.obj", ROOF_OBJ), ("a.ply", ROOF_PLY), ("a.stl", &roof_text_stl())] {
        let variants: [Vec<u8>; 9] = [
            clean.replace('\n', "\r\n").into(),
            clean.replace('\n', "\r").into(),
            clean.replace('\n', " \n\n  ").into(),
            clean.replace(' ', "\t").into(),
            clean.replace(' ', "   ").into(),
            clean.trim_end().into(),
            format!("\u{feff}{clean}").into(),
            format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            clean.replace("a roof", "Ä roof").chars().map(|latin| latin as u8).collect(),
        ];
        for (variant, bytes) in variants.iter().enumerate() {
            assert_eq!(model(name, bytes), model(name, clean), "{name}, variant {variant}");
        }
    }
    let wrapped = ROOF_OBJ.replace("f 1 2", "# C:\\ \\\nf 1 \\\r\n 2").replace("5 6", "5 6 # the top");
    assert_eq!(model("a.obj", wrapped), model("a.obj", ROOF_OBJ));
}

#[test]
fn a_fine_cone_is_smooth_around_and_sharp_at_its_rim() {
    const SIDES: usize = 40_000;
    let rim = |side: usize| Vec2::from_angle(TAU * (side % SIDES) as f32 / SIDES as f32).extend(0.0).to_array();
    let sides =
        (0..SIDES).flat_map(|side| [[rim(side), rim(side + 1), [0.0, 0.0, 1.0]], [rim(side + 1), rim(side), [0.0; 3]]]);
    let model = model("a.stl", binary_stl(&Vec::from_iter(sides), 0));
    let mesh = surface(&model);
    assert_eq!(mesh.positions.len(), 2 * SIDES + 2);
    let normals = corners(mesh, &mesh.normals);
    assert!(normals[0].abs_diff_eq(Vec3::new(1.0, 0.0, 1.0).normalize(), 1e-3) && normals[4] == Vec3::NEG_Z);
}

#[test]
fn made_normals_do_not_depend_on_the_scale() {
    for scale in [1e-20, 1e20] {
        let model = model("a.stl", binary_stl(&roof_triangles().map(|t| t.map(|corner| corner.map(|x| x * scale))), 0));
        assert_eq!(corners(surface(&model), &surface(&model).normals), [[Vec3::Z; 6], [Vec3::Y; 6]].concat());
    }
}

#[test]
fn concave_faces_are_covered_exactly_from_any_first_corner() {
    let dart = &[[0, 0], [2, 1], [0, 2], [1, 1]][..];
    let notch = &[[0, 0], [1, 0], [2, 0], [3, 0], [3, 2], [2, 2], [2, 1], [1, 1], [1, 2], [0, 2]][..];
    for (outline, area) in [(dart, 1.0), (notch, 5.0)] {
        for first in 0..outline.len() {
            let vertices: String = outline.iter().map(|[x, y]| format!("v {y} {x} 0\n")).collect();
            let face: String =
                (0..outline.len()).map(|place| format!(" {}", (first + place) % outline.len() + 1)).collect();
            let model = model("a.obj", format!("{vertices}f{face}\n"));
            let mesh = surface(&model);
            assert!(areas(mesh).len() == outline.len() - 2 && areas(mesh).iter().all(|area| area.z <= 0.0));
            assert_eq!(areas(mesh).iter().sum::<Vec3>().z, -2.0 * area);
            assert!((0..outline.len() as u32).all(|vertex| mesh.indices.contains(&vertex)));
        }
    }
}

#[test]
fn relative_indices_and_materials_carry_across_a_large_file() {
    let mut text = String::from("mtllib a.mtl\n");
    for x in 0..30_000 {
        text += ["", "usemtl late\n"][usize::from(x == 10_000)];
        writeln!(text, "v {x} 0 0\nv {x} 1 0\nv {x} 0 1\nvn {x} 1 0\nf -3//-1 -2//-1 \\\n-1//-1").unwrap();
    }
    let folder = Folder::new();
    folder.write("a.mtl", "newmtl late\n");
    let model = folder.read("a.obj", &text).unwrap().model;
    let mesh = surface(&model);
    let expected = Vec::from_iter((0..90_000).map(|corner| (corner / 3) as f32));
    assert_eq!(Vec::from_iter(corners(mesh, &mesh.positions).iter().map(|position| position.x)), expected);
    assert_eq!(Vec::from_iter(corners(mesh, &mesh.normals).iter().map(|normal| normal.x)), expected);
    assert_eq!(mesh.materials, [vec![0; 10_000], vec![1; 20_000]].concat());
    assert!(folder.read("a.obj", text + "f 1 2 x").unwrap_err().to_string().contains("line 180003"));
}

#[test]
fn surveyed_coordinates_keep_their_millimetres() {
    let model = model("a.obj", "v 5400000.001 0 0\nv 5400000.002 0 0\nv 5400000.001 0.001 0\nf 1 2 3");
    let bounds = model.bounds().unwrap();
    assert!((bounds.min.x - 5_400_000.001).abs() < 1e-8 && (bounds.max.x - 5_400_000.002).abs() < 1e-8);
}

#[test]
fn lines_points_and_bare_vertices_are_kept_with_their_colours() {
    let vertices = "v 0 0 0 255 0 128\nv 1 0 0 0 255 0\nv 0 1 0 0 0 255\n";
    assert_eq!(model("a.obj", vertices).meshes[0].points[0].color, [255, 0, 128, 255]);
    let mesh = model("a.obj", format!("{vertices}l 1 2 3\np 2")).meshes.remove(0);
    assert_eq!((mesh.lines.len(), mesh.points[0].position, mesh.surface), (2, Vec3::X, None));

    let properties = "property double x\nproperty double y\nproperty double z\nproperty uchar red\nproperty uchar green\nproperty uchar blue";
    let cloud = model(
        "a.ply",
        format!("ply\nformat ascii 1.0\nelement vertex 2\n{properties}\nend_header\n.5 1. 0 10 20 30\n0 0 0 0 0 0"),
    );
    assert_eq!(
        (cloud.meshes[0].points[0].position, cloud.meshes[0].points[0].color),
        (Vec3::new(0.5, 1.0, 0.0), [10, 20, 30, 255])
    );
}

#[test]
fn broken_normals_are_made_anew_with_a_warning() {
    let imported =
        Folder::new().read("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nvn 1 0 0\nvn -1.#IND 0 0\nf 1//1 2//2 3").unwrap();
    assert_eq!(surface(&imported.model).normals, [Vec3::X, Vec3::Z, Vec3::Z]);
    assert_eq!(imported.warnings, [Warning::BadNormals]);
}

#[test]
fn mtl_materials_become_metal_rough_ones() {
    let folder = Folder::new();
    folder.write("leaf 1.tga", picture(&[[10, 20, 30, 255]], ImageFormat::Tga));
    folder.write("cut.png", picture(&[[0, 0, 0, 255], [255; 4]], ImageFormat::Png));
    folder.write("bumps.png", picture(&[[128, 128, 255, 255]], ImageFormat::Png));
    let leaf = "newmtl green leaf\nKd 0 0 0\nTr 1\nmap_Kd -s 2 3 -clamp on leaf 1.tga\nmap_d cut.png\nmap_Bump -bm 0.5 bumps.png";
    folder.write("my things.mtl", format!("newmtl glass\r\n\tKd 0.5\r\n\td 0.25\r\nNs 250\nKe 1 2 3\n{leaf}"));
    let faces = "usemtl glass\nf 1 2 3\nusemtl green leaf\nf 1/1 2/2 3/3\nusemtl lost\nf 1 2 3";
    let obj = format!("mtllib my things.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\n{faces}");
    let imported = folder.read("a.obj", obj).unwrap();
    assert_eq!(imported.warnings, [Warning::UndefinedMaterial("lost".into())]);
    let model = imported.model;
    let [glass, leaf, _] = &model.materials[..] else { panic!("not three materials") };
    assert_eq!((glass.base_color, glass.alpha_mode), (Vec4::new(0.5, 0.5, 0.5, 0.25), AlphaMode::Blend));
    assert_eq!((glass.roughness, glass.emissive), (0.5, Vec3::new(1.0, 2.0, 3.0)));
    assert_eq!(
        (leaf.base_color, leaf.alpha_mode, leaf.normal_scale),
        (Vec4::ONE, AlphaMode::Mask { cutoff: 0.5 }, 0.5)
    );
    let usage = leaf.base_color_texture.unwrap();
    assert_eq!(*model.textures[usage.texture as usize].pixels, [10, 20, 30, 0, 10, 20, 30, 255]);
    let mesh = surface(&model);
    let uvs =
        corners(mesh, &mesh.uvs[0])[3..6].iter().map(|&uv| usage.transform.transform_point2(uv)).collect::<Vec<_>>();
    assert_eq!(uvs, [Vec2::new(0.0, 1.0), Vec2::new(2.0, 1.0), Vec2::new(0.0, -2.0)]);
    assert_eq!(corners(mesh, &mesh.tangents)[3], Vec4::new(1.0, 0.0, 0.0, 1.0));
}

#[test]
fn ply_faces_bring_their_own_colours_uvs_and_strips() {
    let with = |property: &str, first: &str, second: &str| {
        let text = ROOF_PLY.replace("end_header", &format!("{property}\nend_header"));
        text.replace("1 2 3\n", &format!("1 2 3 {first}\n")).replace("4 5\n", &format!("4 5 {second}\n"))
    };
    let colored =
        model("a.ply", with("property uchar red\nproperty uchar green\nproperty uchar blue", "255 0 0", "0 0 255"));
    let mesh = surface(&colored);
    assert_eq!(corners(mesh, &mesh.colors), [[Vec4::X + Vec4::W; 6], [Vec4::Z + Vec4::W; 6]].concat());

    let folder = Folder::new();
    folder.write("scan.jpg", picture(&[[9; 4]], ImageFormat::Jpeg));
    let text = with("property list uchar float texcoord\ncomment TextureFile scan.jpg", "8 0 0 1 0 1 1 0 1", "0");
    let textured = folder.read("a.ply", text).unwrap().model;
    assert_eq!(corners(surface(&textured), &surface(&textured).uvs[0])[..3], [Vec2::Y, Vec2::ONE, Vec2::X]);
    assert!(textured.materials[0].base_color_texture.is_some());

    let strips = ROOF_PLY.replace("face 2", "tristrips 1").replace("4 0 1 2 3\n4 3 2 4 5", "9 0 1 3 2 -1 3 2 5 4");
    assert_eq!(areas(surface(&model("a.ply", strips))), [Vec3::Z, Vec3::Z, Vec3::Y, Vec3::Y]);
}

#[test]
fn stl_facet_colours_are_read_in_both_conventions() {
    let mut bytes = binary_stl(&roof_triangles(), 0x801F);
    assert_eq!(surface(&model("a.stl", &bytes)).colors[0], Vec4::Z + Vec4::W);
    bytes[20..30].copy_from_slice(b"COLOR=\x00\xFF\x00\xFF");
    assert_eq!(surface(&model("a.stl", &bytes)).colors[0], Vec4::Y + Vec4::W);
}

#[test]
fn a_large_mesh_reads_the_same_in_every_format_and_on_any_number_of_threads() {
    const SIDE: u32 = 190;
    let position =
        |vertex: u32| [vertex % SIDE, vertex * vertex % 7 / 6, vertex / SIDE].map(|value| value as f32 * -0.5);
    let cells = (0..SIDE * (SIDE - 1)).filter(|cell| cell % SIDE != SIDE - 1);
    let faces = Vec::from_iter(cells.flat_map(|at| [[at, at + SIDE, at + 1], [at + 1, at + SIDE, at + SIDE + 1]]));
    let header = ROOF_PLY[..ROOF_PLY.find("0 0 0").unwrap()].replace("vertex 6", &format!("vertex {}", SIDE * SIDE));
    let mut text = header.replace("face 2", &format!("face {}", faces.len()));
    let mut binary = text.replace("ascii", "binary_little_endian").into_bytes();
    for [x, y, z] in (0..SIDE * SIDE).map(position) {
        writeln!(text, "{x} {y} {z}").unwrap();
        binary.extend(bytemuck::bytes_of(&[x, y, z]));
    }
    for face @ [a, b, c] in &faces {
        writeln!(text, "3 {a} {b} {c}").unwrap();
        binary.extend([3].iter().chain(bytemuck::bytes_of(face)));
    }
    // With zeros of both signs, which are the same place.
    let soup = Vec::from_iter(
        faces.iter().map(|face| face.map(|at| position(at).map(|x| if face[0] % 2 == 0 { x } else { x + 0.0 }))),
    );

    let mut seen = Vec::new();
    for (name, bytes) in [("a.ply", text.into_bytes()), ("a.ply", binary), ("a.stl", binary_stl(&soup, 0))] {
        let [one, many] = [1, 5].map(|threads| {
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| model(name, &bytes))
        });
        assert!(one == many, "{name}");
        let mesh = surface(&one);
        seen.push((mesh.positions.len(), corners(mesh, &mesh.positions), corners(mesh, &mesh.normals)));
    }
    assert!(seen[0].1 == bytemuck::cast_slice::<_, Vec3>(&soup) && seen[0] == seen[1] && seen[0] == seen[2]);
}
