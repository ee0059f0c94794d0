//! `cairn info`, and how every command takes bad input.

use serde_json::json;

use crate::fixtures::{Folder, SQUARE};

#[test]
fn json_stands_alone_on_standard_output_while_warnings_go_to_standard_error() {
    let folder = Folder::with("Würfel.OBJ", format!("mtllib gone.mtl\n{SQUARE}"));
    let info = folder.json("info Würfel.OBJ --json");
    assert_eq!((&info["triangles"], &info["instances"]), (&json!(2), &json!(1)));
    assert_eq!(info["bbox"], json!({"min": [0.0, 0.0, 3.0], "max": [1.0, 2.0, 3.0]}));

    let output = folder.succeed("info Würfel.OBJ");
    let [table, warnings] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(table.contains("2 placed"), "{table}");
    assert!(warnings.lines().count() == 1 && warnings.contains("gone.mtl"), "{warnings}");
}

#[test]
fn up_z_stands_a_model_up_whether_it_is_baked_or_not() {
    let folder = Folder::with("a.obj", SQUARE);
    folder.succeed("bake a.obj -o flat.cairn");
    folder.succeed("bake a.obj -o upright.cairn --up z");
    for line in ["info a.obj --json --up z", "info flat.cairn --json --up Z", "info upright.cairn --json"] {
        assert_eq!(folder.json(line)["bbox"], json!({"min": [0.0, 3.0, -2.0], "max": [1.0, 3.0, 0.0]}), "{line}");
    }
}

#[test]
fn bad_input_gives_status_1_one_message_and_no_output() {
    let folder = Folder::with("index.obj", format!("mtllib gone.mtl\n{SQUARE}f 1 2 9"));
    folder.write("cut.glb", b"glTF\x02\0\0\0\xFF\0\0\0");
    folder.write("text.cairn", SQUARE);
    folder.write("a.fbx", SQUARE);
    std::fs::create_dir(folder.path("folder.gltf")).unwrap();
    let faults = [
        ("index.obj", "index 9 is out of range"),
        ("cut.glb", "truncated"),
        ("text.cairn", "not a .cairn file"),
        ("a.fbx", "unknown kind of file"),
        ("folder.gltf", "not a regular file"),
        ("absent.stl", "os error 2"),
        ("absent.cairn", "os error 2"),
    ];
    for (file, cause) in faults {
        for command in ["info --json", "bake -o out.cairn", "render -o out.png", "bench --json"] {
            folder.fail(&format!("{command} {file}"), &[file, cause]);
        }
    }
}
