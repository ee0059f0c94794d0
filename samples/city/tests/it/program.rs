//! The program without a window.

use std::{path::Path, process::Output};

use serde_json::Value;
use tempfile::tempdir;

use crate::{city, read_json};

const SMALL: &str = "--size 65x37 --no-shadows --samples 1";

fn run(folder: &Path, arguments: &str) -> Output {
    let output = city(folder, &format!("{SMALL} {arguments}")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output
}

fn counts_add_up(stats: &Value) -> bool {
    let parts = ["visible_meshlets", "culled_by_frustum", "culled_by_backface", "culled_by_occlusion"];
    stats["visible_meshlets"] != 0
        && stats["total_meshlets"] == parts.map(|key| stats[key].as_u64().unwrap()).iter().sum::<u64>()
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_it_writes_a_picture_and_says_where() {
    let folder = tempdir().unwrap();
    let output = run(folder.path(), "");
    assert!(output.stdout.is_empty() && String::from_utf8_lossy(&output.stderr).contains("wrote city.png"));
    let picture = image::open(folder.path().join("city.png")).unwrap().into_rgb8();
    let ([_, sky_green, sky_blue], [_, _, ground_blue]) = (picture[(60, 1)].0, picture[(60, 28)].0);
    assert!(picture.dimensions() == (65, 37) && sky_blue > sky_green && sky_blue > ground_blue);
}

#[test]
fn the_reports_describe_the_last_frame_of_a_camera_path() {
    let folder = tempdir().unwrap();
    let file = |name| folder.path().join(name);
    // Straight down onto the middle of the street north of the park, which is at a height of 0.
    let key = |time, height| format!(r#"{{"time": {time}, "eye": [20, {height}, -53], "target": [20, 0, -53]}}"#);
    std::fs::write(file("path.json"), format!("[{}, {}]", key(0, 50), key(1, 30))).unwrap();
    let reports = "--depth d.exr --stats s.json --dump-graph g.dot";
    run(folder.path(), &format!("-o p.png --camera-path path.json --frames 3 --step 0.5 --path indirect {reports}"));

    let depth = image::open(file("d.exr")).unwrap().into_rgb32f();
    assert!((depth[(32, 18)][0] - 30.0).abs() < 0.02, "{:?}", depth[(32, 18)]);
    let stats = read_json(&file("s.json"));
    assert!(stats["path"] == "indirect" && counts_add_up(&stats), "{stats}");
    assert!(std::fs::read_to_string(file("g.dot")).unwrap().starts_with("digraph"));
}

#[test]
fn a_benchmark_prints_json_alone() {
    let output = run(tempdir().unwrap().path(), "--bench --json --frames 6");
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let [geometry, frame, cpu] = ["geometry_ms", "frame_ms", "cpu_ms"].map(|key| report[key].as_f64().unwrap());
    assert!(0.0 < geometry && geometry < frame && cpu > 0.0 && report["frames"] == 6, "{report}");
    let mut passes = report["passes"].as_array().unwrap().iter();
    assert!(passes.any(|pass| pass["name"] == "lighting") && report["device"].is_string());
    assert!(counts_add_up(&report["stats"]), "{report}");
}

#[test]
fn windows_are_lit_after_dark() {
    let folder = tempdir().unwrap();
    // The palace, seen from too near for any street lamp to be in the picture.
    let lit = |time| {
        let camera = "--blocks 2 --eye 28,12,-92 --target 28,12,-120 --fov 35";
        let arguments = format!("-o p.png --view emissive --time {time} {camera}");
        run(folder.path(), &arguments);
        let picture = image::open(folder.path().join("p.png")).unwrap().into_rgb8();
        picture.pixels().filter(|pixel| pixel[0] > 150 && pixel[0] > pixel[2]).count()
    };
    assert!(lit("12") == 0 && lit("19:30") > 20);
}

#[test]
fn a_mistake_gets_status_1_and_a_message_that_names_it_and_leaves_no_file() {
    let folder = tempdir().unwrap();
    for (arguments, cause) in [
        ("-o missing/p.png", "cannot write missing/p.png"),
        ("-o p.png --stats missing/s.json", "cannot write missing/s.json"),
        ("-o p.png --depth missing/d.exr", "cannot write missing/d.exr"),
        ("-o p.png --dump-graph missing/g.dot", "cannot write missing/g.dot"),
        ("--export missing/c.glb", "missing/c.glb"),
        ("-o p.gif", "p.gif: a picture is a .png or a .jpg"),
        ("-o p.png --camera cellar", r#"no camera "cellar""#),
        ("-o p.png --camera-path lost.json", "camera path lost.json"),
        ("-o p.png --environment lost.hdr", "cannot read lost.hdr"),
        ("-o p.png --gpu abacus", "abacus"),
    ] {
        let output = city(folder.path(), arguments).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && message.contains(cause), "{arguments}: {message}");
        assert_eq!(folder.path().read_dir().unwrap().count(), 0, "{arguments}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn an_export_to_a_full_disk_is_named_and_leaves_the_old_file() {
    let folder = tempdir().unwrap();
    std::fs::write(folder.path().join("c.glb"), "old").unwrap();
    let script = r#"trap "" XFSZ; ulimit -f 8; exec "$0" --blocks 1 --export c.glb"#;
    let mut shell = std::process::Command::new("sh");
    let output = shell.args(["-c", script, env!("CARGO_BIN_EXE_city")]).current_dir(&folder).output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && message.contains("c.glb: File too large"), "{message}");
    assert_eq!(std::fs::read(folder.path().join("c.glb")).unwrap(), b"old");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn the_park_camera_shows_grass_fur_and_water_unless_they_are_switched_off() {
    let folder = tempdir().unwrap();
    let counts = |flags| {
        run(folder.path(), &format!("-o p.png --camera park --stats s.json {flags}"));
        let stats = read_json(&folder.path().join("s.json"));
        ["grass_blades", "hair_strands", "particles"].map(|key| stats[key].as_u64().unwrap())
    };
    assert!(counts("").iter().all(|&count| count > 0));
    assert_eq!(counts("--no-grass --no-fur --no-fountains"), [0; 3]);
}
