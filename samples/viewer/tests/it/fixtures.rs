//! A folder to run the command in, and models to give it.

use std::{
    fmt::Write,
    fs,
    path::PathBuf,
    process::{Command, Output},
};

use serde_json::Value;

/// A square in the plane z = 3, from (0, 0) to (1, 2).
pub(crate) const SQUARE: &str = "v 0 0 3\nv 1 0 3\nv 1 2 3\nv 0 2 3\nf 1 2 3 4\n";

/// `2 * side * side` triangles.
pub(crate) fn hills(side: usize) -> String {
    let mut text = String::new();
    for vertex in 0..(side + 1) * (side + 1) {
        let (x, z) = ((vertex % (side + 1)) as f32, (vertex / (side + 1)) as f32);
        writeln!(text, "v {x} {} {z}", (x * 0.2).sin() * (z * 0.1).sin() * 4.0).unwrap();
    }
    for first in (0..side * side).map(|cell| 1 + cell + cell / side) {
        writeln!(text, "f {first} {} {} {}", first + side + 1, first + side + 2, first + 1).unwrap();
    }
    text
}

pub(crate) struct Folder(tempfile::TempDir);

impl Folder {
    pub(crate) fn with(name: &str, content: impl AsRef<[u8]>) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write(name, content);
        folder
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// The names of the files in it, sorted.
    pub(crate) fn names(&self) -> Vec<String> {
        let entries = self.0.path().read_dir().unwrap();
        let mut names = Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
        names.sort();
        names
    }

    pub(crate) fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cairn"));
        command.args(line.split(' ')).current_dir(self.0.path());
        command
    }

    #[track_caller]
    pub(crate) fn succeed(&self, line: &str) -> Output {
        let output = self.command(line).output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        output
    }

    /// Standard output, which must be one JSON value and nothing else.
    #[track_caller]
    pub(crate) fn json(&self, line: &str) -> Value {
        serde_json::from_slice(&self.succeed(line).stdout).unwrap()
    }

    /// Expects status 1, one line that holds all of `words`, and no new file.
    #[track_caller]
    pub(crate) fn fail(&self, line: &str, words: &[&str]) {
        let before = self.names();
        let output = self.command(line).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!((output.status.code(), message.lines().count()), (Some(1), 1), "{line}: {message}");
        assert!(words.iter().all(|word| message.contains(word)), "{line}: {message}");
        assert_eq!((output.stdout, self.names()), (vec![], before), "{line}");
    }
}
