//! Each fault gets one line that names the file and the cause.

use glam::Vec3;
use image::ImageFormat;
use serde_json::{Value, json};

use crate::fixtures::*;

#[track_caller]
fn refused(name: &str, bytes: impl AsRef<[u8]>, cause: &str) {
    let message = Folder::new().read(name, bytes).expect_err(cause).to_string();
    assert!(message.contains(name) && message.contains(cause) && !message.contains('\n'), "{message}");
}

#[test]
fn faults_in_a_gltf_document_are_named() {
    let zeros = json!({"componentType": FLOAT, "type": "VEC3", "count": 50_000_000});
    let cases: [(&str, Value, &str); 13] = [
        ("/nodes", json!([{"children": [1]}, {"children": [0]}]), "cycle"),
        ("/nodes", json!([{"children": [1]}, {"children": [1]}]), "cycle"),
        ("/nodes", json!([{"children": [9]}]), "child node 9 is out of range"),
        ("/nodes", json!([{"mesh": 0, "scale": [1e300, 1, 1]}]), "node 0: its transform is not finite"),
        ("/nodes/0/mesh", json!(1), "mesh 1 is out of range"),
        ("/nodes/0/mesh", json!(-1), "not valid glTF JSON"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(7), "accessor 7 is out of range"),
        ("/accessors/0/count", json!(4), "accessor 0: 48 bytes at offset 0 are out of range"),
        ("/accessors/0/count", json!(u64::MAX), "out of range"),
        ("/accessors/0/type", json!("VEC2"), "does not suit its use"),
        ("/accessors/0", zeros, "too small for 50000000 elements"),
        ("/bufferViews/0/byteOffset", json!(u64::MAX), "buffer view 0"),
        ("/asset/version", json!("1.0"), "glTF version \"1.0\" is not supported"),
    ];
    for (pointer, value, cause) in cases {
        let mut gltf = Gltf::new(&TRIANGLE);
        *gltf.json.pointer_mut(pointer).unwrap() = value;
        refused("bad.glb", gltf.glb(), cause);
    }
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.json["extensionsRequired"] = json!(["ACME_new\nline"]);
    refused("bad.glb", gltf.glb(), "required extension \"ACME_new\\nline\"");
}

#[test]
fn faults_in_gltf_data_are_named() {
    refused("bad.glb", Gltf::new(&[Vec3::ZERO, Vec3::NAN, Vec3::Y]).glb(), "vertex 1 are not finite");
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.primitive()["indices"] = gltf.accessor(&[0u8, 1, 3], 5121, "SCALAR").into();
    refused("bad.glb", gltf.glb(), "index 3 is out of range for 3 vertices");
    gltf.json["accessors"][1]["count"] = 3_000_000_000u64.into();
    gltf.compress(1, "TRIANGLES", 4, &[0; 20]);
    refused("bad.glb", gltf.glb(), "20 compressed bytes cannot hold 3000000000 elements");
}

#[test]
fn an_image_size_that_the_file_cannot_back_is_refused() {
    for (side, cause) in [(16_000u16, "cannot hold 16000x16000 texels"), (60_000, "the limit is 16384")] {
        let (folder, mut tga) = (Folder::new(), picture(&[[0; 4]], ImageFormat::Tga));
        tga[12..16].copy_from_slice([side.to_le_bytes(); 2].as_flattened());
        folder.write("huge.tga", tga);
        folder.write("a.mtl", "newmtl m\nmap_Kd huge.tga");
        let message = folder.read("a.obj", format!("mtllib a.mtl\nusemtl m\n{ROOF_OBJ}")).unwrap_err().to_string();
        assert!(message.contains("huge.tga") && message.contains(cause), "{message}");
    }
}

#[test]
fn a_file_that_is_cut_short_anywhere_is_refused() {
    let gltf = Gltf::new(&TRIANGLE);
    let files = [
        ("cut.glb", gltf.glb(), 4, 0),
        ("cut.gltf", gltf.text().into(), 1, 0),
        ("cut.ply", ROOF_PLY.into(), 3, 10),
        ("cut.ply", roof_binary_ply(false), 3, 0),
        ("cut.stl", roof_text_stl().into(), 1, 8),
        ("cut.stl", binary_stl(&roof_triangles(), 0), 1, 0),
    ];
    for (name, bytes, signature, last_words) in files {
        (signature..bytes.len() - last_words).for_each(|length| {
            let result = Folder::new().read(name, &bytes[..length]);
            assert!(result.is_err(), "{name} at {length}");
        });
        refused(name, &bytes[..bytes.len() - 25], "truncated");
    }
}

#[test]
fn faults_in_plain_files_are_named() {
    refused("bad.obj", ROOF_OBJ.replace("5 6", "5 7"), "line 9: index 7 is out of range for 6 vertices");
    refused("bad.obj", ROOF_OBJ.replace("f 1", "f -7"), "line 8: index -7 is out of range");
    refused("bad.obj", ROOF_OBJ.replace("f 1", "f 0"), "line 8: index 0 is out of range");
    refused("bad.obj", ROOF_OBJ.replace("v 1 0 0", "v nan 0 0"), "line 3: \"NaN\" is not a finite number");
    refused(
        "bad.obj",
        ROOF_OBJ.replace("v 1 0 0", "v 1,5 0 0"),
        "line 3: \"1,5\" is not a number: decimals need a point",
    );
    refused("bad.obj", "<html>Not found</html>", "no geometry");
    refused("bad.obj", "", "empty");
    refused("bad.ply", ROOF_PLY.replace("4 5", "4 6"), "face 1: index 6 is out of range for 6 vertices");
    refused("bad.ply", ROOF_PLY.replace("1 0 0", "1 inf 0"), "vertex 1: \"inf\" is not a finite number");
    refused("bad.ply", ROOF_PLY.replace("vertex 6", "vertex 99999999999999"), "truncated");
    refused("bad.ply", ROOF_PLY.replace("float z", "quad z"), "line 7: \"property quad z\" is not a PLY header line");
    refused("bad.stl", binary_stl(&[[[f32::NAN; 3]; 3]], 0), "facet 0 are not finite");
    refused("bad.stl", roof_text_stl().replacen("vertex", "", 1), "4 facets have 11 vertices");
    refused("bad.fbx", "x", "unknown kind of file");
}
