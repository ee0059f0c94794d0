//! `cairn bake` gives the same whole file every time, or leaves things as they were.

use std::{process::Stdio, thread, time::Instant};

use crate::fixtures::{Folder, SQUARE, hills};

#[test]
fn baking_gives_the_same_bytes_on_any_number_of_threads_and_from_a_baked_file() {
    let folder = Folder::with("a.obj", hills(70));
    for threads in ["1", "5"] {
        let mut command = folder.command(&format!("bake a.obj -o {threads}.cairn"));
        assert!(command.env("RAYON_NUM_THREADS", threads).output().unwrap().status.success());
    }
    assert!(folder.read("1.cairn") == folder.read("5.cairn"));
    folder.succeed("bake 5.cairn -o 5.cairn");
    assert!(folder.read("1.cairn") == folder.read("5.cairn"));

    let info = folder.json("info 1.cairn --json");
    assert_eq!(info["triangles"], 9800);
    assert!(info["coarsest_triangles"].as_u64().unwrap() <= 124, "{info}");
}

#[test]
fn an_output_that_cannot_be_written_is_named() {
    let folder = Folder::with("a.obj", SQUARE);
    std::fs::create_dir(folder.path("taken.cairn")).unwrap();
    for output in ["absent/a.cairn", "taken.cairn", "a.obj/a.cairn", "a.obj"] {
        folder.fail(&format!("bake a.obj -o {output}"), &["cannot write", output]);
    }
    assert_eq!(folder.read("a.obj"), SQUARE.as_bytes());
}

#[test]
fn two_bakes_at_once_leave_one_whole_file() {
    let folder = Folder::with("a.obj", hills(60));
    folder.write("b.obj", hills(61));
    let start = |name| folder.command(&format!("bake {name} -o out.cairn")).stderr(Stdio::null()).spawn().unwrap();
    for mut bake in ["a.obj", "b.obj"].map(start) {
        assert!(bake.wait().unwrap().success());
    }
    assert_eq!(folder.names(), ["a.obj", "b.obj", "out.cairn"]);
    assert!([7200, 7442].contains(&folder.json("info out.cairn --json")["triangles"].as_u64().unwrap()));
}

#[test]
fn a_killed_bake_leaves_the_old_file_or_the_whole_new_one() {
    let folder = Folder::with("a.obj", hills(120));
    let start = Instant::now();
    folder.succeed("bake a.obj -o out.cairn");
    let (duration, whole) = (start.elapsed(), folder.read("out.cairn"));
    let mut interrupted = 0;
    for eighths in 0..8 {
        folder.write("out.cairn", "old");
        let mut bake = folder.command("bake a.obj -o out.cairn").stderr(Stdio::null()).spawn().unwrap();
        thread::sleep(duration * eighths / 8);
        bake.kill().unwrap();
        bake.wait().unwrap();
        let found = folder.read("out.cairn");
        assert!(found == b"old" || found == whole);
        assert_eq!(folder.names(), ["a.obj", "out.cairn"]);
        interrupted += usize::from(found == b"old");
    }
    assert!(interrupted > 0);
}

#[test]
fn damage_anywhere_in_a_baked_file_is_reported_by_every_command() {
    let folder = Folder::with("a.obj", hills(20));
    folder.succeed("bake a.obj -o a.cairn");
    let whole = folder.read("a.cairn");
    for at in [9, whole.len() / 3, whole.len() - 1] {
        let mut damaged = whole.clone();
        damaged[at] ^= 4;
        folder.write("bad.cairn", damaged);
        for command in ["info", "bake -o out.cairn", "render -o out.png"] {
            folder.fail(&format!("{command} bad.cairn"), &["bad.cairn"]);
        }
    }
}
