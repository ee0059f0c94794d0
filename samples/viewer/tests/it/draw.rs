//! `cairn render`, `bench` and `view`, on a device.

use crate::fixtures::{Folder, SQUARE, hills};

/// Each pixel's distance.
fn depth(folder: &Folder, name: &str) -> Vec<f32> {
    image::open(folder.path(name)).unwrap().into_rgb32f().pixels().map(|pixel| pixel[0]).collect()
}

#[test]
fn a_square_is_drawn_at_its_distance_from_either_side_on_both_paths() {
    let folder = Folder::with("a.obj", SQUARE);
    for (path, z, distance) in [("mesh", 7, 4.0), ("indirect", -2, 5.0)] {
        let camera = format!("--eye 0.5,1,{z} --target 0.5,1,3");
        folder.succeed(&format!("render a.obj -o a.png --depth a.exr --size 33x33 --validate --path {path} {camera}"));
        let depth = depth(&folder, "a.exr");
        assert!(depth[0] == 0.0 && (depth[depth.len() / 2] - distance).abs() < 1e-3, "{path}");
        let picture = image::open(folder.path("a.png")).unwrap().into_rgb8();
        assert!(picture.dimensions() == (33, 33) && picture[(16, 16)] != picture[(0, 16)], "{path}");
    }
}

#[test]
fn a_baked_file_draws_exactly_as_its_source() {
    let folder = Folder::with("a.obj", hills(40));
    folder.succeed("bake a.obj -o a.cairn");
    for kind in ["obj", "cairn"] {
        folder.succeed(&format!(
            "render a.{kind} -o {kind}.png --depth {kind}.exr --size 64x48 --compute-raster off --validate"
        ));
    }
    assert!(depth(&folder, "obj.exr").iter().any(|&distance| distance > 0.0));
    assert!(
        depth(&folder, "obj.exr") == depth(&folder, "cairn.exr") && folder.read("obj.png") == folder.read("cairn.png")
    );
}

#[test]
fn any_model_is_framed_whole_whatever_its_scale_and_place() {
    let folder = Folder::with("a.obj", "");
    let covered = |scale: f64, offset: f64| {
        let corner = |[x, y, z]: [f64; 3]| format!("v {} {} {}\n", x * scale + offset, y * scale, z * scale - offset);
        let corners = [[0., 0., 0.], [1., 0., 0.], [0., 1., 0.], [0., 0., 1.]].map(corner).concat();
        folder.write("a.obj", corners + "f 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
        folder.succeed("render a.obj -o a.png --depth a.exr --size 48x48 --validate");
        let depth = depth(&folder, "a.exr");
        let is_border = |pixel: usize| [pixel % 48, pixel / 48].iter().any(|&side| side == 0 || side == 47);
        assert!((0..depth.len()).all(|pixel| depth[pixel] == 0.0 || !is_border(pixel)));
        depth.iter().filter(|&&distance| distance > 0.0).count()
    };
    let usual = covered(1.0, 0.0);
    assert!(usual > 100, "{usual}");
    for (scale, offset) in [(1e-6, 0.0), (1e7, 0.0), (0.01, 6e6)] {
        assert!(covered(scale, offset).abs_diff(usual) <= 4, "{scale} at {offset}");
    }
}

#[test]
fn bench_prints_json_alone() {
    let report = Folder::with("a.obj", hills(10)).json("bench a.obj --json --size 32x32 --frames 3 --validate");
    assert!(report["geometry_ms"].as_f64().unwrap() > 0.0 && report["device"].is_string(), "{report}");
    assert_eq!(report["stats"]["total_triangles"], 200);
}

#[test]
fn a_picture_that_cannot_be_written_is_named() {
    let folder = Folder::with("a.obj", SQUARE);
    for output in ["absent/a.png", "a.obj"] {
        folder.fail(&format!("render a.obj --size 8x8 -o {output}"), &["cannot write", output]);
    }
    assert_eq!(folder.read("a.obj"), SQUARE.as_bytes());
}
