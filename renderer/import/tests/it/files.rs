//! Where a model's companions are found, and what it may not open.

use cairn_import::{Cause, Options, Warning};
use image::ImageFormat;
use serde_json::json;

use crate::fixtures::{Folder, Gltf, ROOF_OBJ, TRIANGLE, picture};

fn textured(uri: &str) -> Vec<u8> {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.material(json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}), json!({"uri": uri}));
    gltf.glb()
}

#[test]
fn textures_are_found_however_their_paths_are_spelled() {
    let folder = Folder::new();
    folder.write("textures/Böden 100%25.png", picture(&[[1, 2, 3, 4]], ImageFormat::Png));
    for uri in [
        "../textures/B%C3%B6den%20100%2525.png",
        "../textures/Böden 100%25.png",
        "..\\Textures\\BÖDEN 100%25.PNG",
        "C:\\Users\\artist\\Böden 100%25.png",
    ] {
        let imported = folder.read("source/a.glb", textured(uri)).unwrap();
        assert_eq!((imported.warnings, &**imported.model.textures[0].pixels), (vec![], &[1, 2, 3, 4][..]), "{uri}");
    }
}

#[test]
fn a_missing_texture_or_library_is_one_warning_that_names_it() {
    let folder = Folder::new();
    folder.write("a.mtl", "newmtl m\nmap_Kd gone.png\n");
    let obj = |library: &str| format!("mtllib {library}\nusemtl m\n{ROOF_OBJ}").into_bytes();
    for (file, bytes, missing) in [
        ("a.glb", textured("gone.png"), "gone.png"),
        ("a.obj", obj("a.mtl"), "gone.png"),
        ("a.obj", obj("gone.mtl"), "gone.mtl"),
    ] {
        let imported = folder.read(file, bytes).unwrap();
        assert!(matches!(&imported.warnings[..], [Warning::LeftOut { name, .. }] if name == missing));
        assert!(imported.model.materials[0].base_color_texture.is_none());
    }
}

#[test]
fn buffers_come_only_from_the_models_folder_or_a_named_root() {
    let (folder, gltf) = (Folder::new(), Gltf::new(&TRIANGLE));
    let outside = folder.write("data.bin", &gltf.buffer);
    folder.write("model/parts/data.bin", &gltf.buffer);
    assert!(folder.read("model/a.gltf", gltf.with_buffer_at(Some("parts\\data.bin"))).is_ok());

    let mut uris = vec!["../data.bin", "parts/%2E%2E/%2E%2E/data.bin", outside.to_str().unwrap()];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, folder.path("model/link.bin")).unwrap();
        uris.push("link.bin");
    }
    for uri in uris {
        let path = folder.write("model/a.gltf", gltf.with_buffer_at(Some(uri)));
        let error = cairn_import::read(&path, &Options::default()).unwrap_err();
        assert!(matches!(error.cause.innermost(), Cause::Outside), "{uri}: {error}");
        assert!(cairn_import::read(&path, &Options { root: Some(folder.path("")) }).is_ok(), "{uri}");
    }
}

#[cfg(unix)]
#[test]
fn a_url_is_never_followed() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let (folder, address) = (Folder::new(), listener.local_addr().unwrap());
    for uri in [format!("http://{address}/a.png"), format!("//{address}/a.png"), format!("\\\\{address}\\a.png")] {
        let error = folder.read("a.gltf", Gltf::new(&TRIANGLE).with_buffer_at(Some(&uri))).unwrap_err();
        assert!(matches!(error.cause.innermost(), Cause::Remote), "{error}");
        let warnings = folder.read("a.glb", textured(&uri)).unwrap().warnings;
        assert_eq!(warnings, [Warning::LeftOut { name: uri, reason: Cause::Remote.to_string() }]);
    }
    assert_eq!(listener.accept().unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
}

#[cfg(unix)]
#[test]
fn a_pipe_is_refused_without_waiting_for_it() {
    let folder = Folder::new();
    assert!(std::process::Command::new("mkfifo").arg(folder.path("pipe.obj")).status().unwrap().success());
    let as_model = cairn_import::read(folder.path("pipe.obj"), &Options::default());
    let as_buffer = folder.read("a.gltf", Gltf::new(&TRIANGLE).with_buffer_at(Some("pipe.obj")));
    for result in [as_model, as_buffer] {
        assert!(matches!(result.unwrap_err().cause.innermost(), Cause::NotRegular));
    }
    let as_library = folder.read("a.obj", format!("mtllib pipe.obj\n{ROOF_OBJ}"));
    for result in [as_library, folder.read("a.glb", textured("pipe.obj"))] {
        assert_eq!(
            result.unwrap().warnings,
            [Warning::LeftOut { name: "pipe.obj".into(), reason: "not a regular file".into() }]
        );
    }
}
