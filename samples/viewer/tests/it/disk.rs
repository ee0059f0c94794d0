//! A disk that fills up, and Ctrl-C, leave each file whole or as it was, and no other behind.

use std::{
    fs::File,
    process::{Command, Stdio},
};

use crate::fixtures::{Folder, hills};

#[test]
fn a_bake_that_finds_no_room_is_named_and_leaves_the_old_file() {
    let folder = Folder::with("a.obj", hills(20));
    folder.write("out.cairn", "old");
    // A write past 512 bytes fails, as one to a full disk does.
    let script = r#"trap "" XFSZ; ulimit -f 1; exec "$0" bake a.obj -o out.cairn"#;
    let mut shell = Command::new("sh");
    let output = shell.args(["-c", script, env!("CARGO_BIN_EXE_cairn")]).current_dir(folder.path("")).output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(message.starts_with("error: cannot write out.cairn") && message.contains("File too large"), "{message}");
    assert_eq!((output.status.code(), folder.read("out.cairn")), (Some(1), b"old".into()));
    assert_eq!(folder.names(), ["a.obj", "out.cairn"]);
}

#[test]
fn a_full_standard_output_is_an_error_and_no_panic() {
    let folder = Folder::with("a.obj", hills(2));
    for line in ["info a.obj", "info a.obj --json", "bench a.obj --size 8x8 --frames 1 --json"] {
        let output = folder.command(line).stdout(File::create("/dev/full").unwrap()).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(1) && message.contains("No space left"), "{line}: {message}");
    }
}

#[test]
fn a_bake_shows_no_file_but_its_whole_result_so_ctrl_c_leaves_nothing() {
    let folder = Folder::with("a.obj", hills(150));
    // Whatever is seen in the folder is what an interruption at that moment would leave.
    let mut bake = folder.command("bake a.obj -o out.cairn").stderr(Stdio::null()).spawn().unwrap();
    while bake.try_wait().unwrap().is_none() {
        let names = folder.names();
        assert!(names == ["a.obj"] || names == ["a.obj", "out.cairn"], "{names:?}");
        std::thread::yield_now();
    }
    assert_eq!(folder.json("info out.cairn --json")["triangles"], 45_000);
}
