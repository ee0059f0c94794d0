//! Shader hot reload.

use std::fs;
use std::path::Path;

use cairn_renderer::{DebugView, Features};
use cairn_shaders::watcher::Watcher;
use cairn_tests::{Rig, Stage, scenes};

fn copy_tree(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        if entry.path().is_dir() {
            copy_tree(&entry.path(), &to.join(entry.file_name()));
        } else {
            fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
        }
    }
}

#[test]
fn an_edit_to_an_include_changes_the_picture_and_a_faulty_one_names_its_line() {
    let folder = tempfile::tempdir().unwrap();
    copy_tree(Path::new(Watcher::SOURCE_FOLDER), folder.path());
    let mut watcher = Watcher::new(folder.path()).unwrap();
    let file = folder.path().join("shading/inspect.glsl");
    let source = fs::read_to_string(&file).unwrap();
    let (before, after) = source.split_at(source.find("vec3 debug_color(").unwrap());
    let edit =
        |line: &str| fs::write(&file, before.to_owned() + &after.replacen('{', &format!("{{ {line}"), 1)).unwrap();

    let (mut rig, mut stage) = (Rig::new(Features::default(), false), Stage::new(scenes::clutter(1)));
    let mut view = cairn_tests::view(&stage.camera, [48, 32]);
    view.debug = DebugView::Normals;
    let mut magenta_pixels = |rig: &mut Rig| {
        let capture = rig.renderer.capture(&mut rig.gpu.graph, &mut stage.scene, &mut view).unwrap();
        let magenta = capture.pixels.chunks(4).filter(|pixel| pixel[..3] == [255, 0, 255]).count();
        (magenta, capture.distances.iter().filter(|&&distance| distance > 0.0).count())
    };
    let (magenta, covered) = magenta_pixels(&mut rig);
    assert!(magenta == 0 && covered > 100);

    // What editors leave beside a file is no change.
    fs::write(folder.path().join("shading/.inspect.glsl.swp"), [0xff, 0xfe]).unwrap();
    fs::write(folder.path().join("shading/resolve.comp~"), "half a line").unwrap();
    assert!(watcher.poll().unwrap().is_none());

    edit("return no_such_name;");
    let message = watcher.poll().unwrap_err().to_string();
    assert!(message.contains(&format!("shading/inspect.glsl:{}: ", before.lines().count() + 1)), "{message}");
    assert!(watcher.poll().unwrap().is_none());

    edit("if (view != 0u) return vec3(1.0, 0.0, 1.0);");
    let code = watcher.poll().unwrap().unwrap();
    assert!(code.contains_key("shading/resolve.comp") && !code.contains_key("geometry/pyramid.comp"));
    // SAFETY: the edit touches no resource.
    unsafe { rig.renderer.replace_shaders(code) }.unwrap();
    assert_eq!(magenta_pixels(&mut rig), (covered, covered));

    drop((stage, view));
    rig.close();
}
