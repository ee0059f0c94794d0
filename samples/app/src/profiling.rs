//! The flags for Tracy, the overlay and hot reload.

use std::{thread::sleep, time::Duration};

use anyhow::Result;
use cairn_profiling::tracy;
use clap::Args;

/// For each release of `tracy-client`, the newest Tracy that it can speak to, which is the one that Cargo chooses.
const TRACY_VERSIONS: [(&str, &str); 2] = [("0.19.0", "0.14.1"), ("0.19.1", "0.15.0")];

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Profiling")]
pub(crate) struct ProfilingFlags {
    /// Let Tracy connect from this machine, on TRACY_PORT or the first free port from 8086
    #[arg(long)]
    tracy: bool,
    /// The same, and wait until it has connected, so that it sees the loading too
    #[arg(long)]
    wait_for_tracy: bool,
    /// Have each pass count its shader invocations, for --stats and the overlay
    #[arg(long)]
    pub(crate) pipeline_statistics: bool,
    /// In a benchmark, time the same frames at each level of profiling instead
    #[arg(long)]
    pub(crate) profiling_cost: bool,
    /// In a window, start with the overlay hidden
    #[arg(long)]
    pub(crate) no_overlay: bool,
    /// In a window, recompile shaders as they are saved, in this folder or the one that they were built from
    #[cfg(feature = "hot-reload")]
    #[arg(long, value_name = "FOLDER", require_equals = true)]
    pub(crate) hot_reload: Option<Option<std::path::PathBuf>>,
}

impl crate::Flags {
    /// Lets Tracy connect, if the flags ask for it. Call it before loading anything.
    pub fn start_tracy(&self) -> Result<()> {
        let ProfilingFlags { tracy, wait_for_tracy, .. } = self.profiling;
        if tracy || wait_for_tracy {
            eprintln!("Tracy {} can connect to {}", tracy_version(), tracy::start()?);
        }
        while wait_for_tracy && !tracy::is_connected() {
            sleep(Duration::from_millis(10));
        }
        Ok(())
    }
}

/// Gives the client's thread time to send the last frames. Stopping it instead would race with every other thread.
pub(crate) fn let_tracy_catch_up() {
    if tracy::is_connected() {
        sleep(Duration::from_millis(500));
    }
}

/// The client cannot be asked, so this goes by the exact version that the manifest requires.
fn tracy_version() -> &'static str {
    let requirement =
        include_str!("../Cargo.toml").split("tracy-client").nth(1).and_then(|rest| rest.split('"').nth(1));
    let client = requirement.unwrap_or_default().trim_start_matches('=');
    TRACY_VERSIONS.iter().find(|known| known.0 == client).map_or("of an unlisted version", |known| known.1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lock_file_has_one_client_and_it_is_the_one_printed() {
        let lock = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../Cargo.lock")).unwrap();
        let entries = lock.split("name = \"tracy-client-sys\"").skip(1);
        let locked: Vec<_> = entries.filter_map(|entry| Some(entry.split('"').nth(1)?.rsplit_once('.')?.0)).collect();
        // From the table in that crate's README.
        let known = [("0.30", "0.14.1"), ("0.31", "0.15.0")];
        assert!(locked.len() == 1 && known.contains(&(locked[0], tracy_version())), "{locked:?}");
    }
}
