//! The `cairn` command: views, renders, describes, bakes and times a model.

mod info;
mod open;

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
    sync::Arc,
};

use anyhow::{Context, Result, ensure};
use cairn_app::Flags;
use cairn_meshlet::{AtomicFile, BuildOptions};
use clap::Parser;

use open::{Input, Opened};

/// Shows models of any size: glTF, GLB, OBJ, PLY, STL, and its own baked .cairn files.
#[derive(Parser)]
#[command(name = "cairn", version)]
enum Command {
    /// Open a window. Drop another file on it to see that one
    View {
        #[command(flatten)]
        input: Input,
        #[command(flatten)]
        flags: Flags,
    },
    /// Write a picture, with no window
    Render {
        #[command(flatten)]
        input: Input,
        /// A PNG or a JPEG
        #[arg(short, long, value_name = "OUT.png")]
        output: PathBuf,
        #[command(flatten)]
        flags: Flags,
    },
    /// Print what a model holds
    Info {
        #[command(flatten)]
        input: Input,
        /// Print it as JSON
        #[arg(long)]
        json: bool,
    },
    /// Build the meshlets once, and store them in a file that opens at once
    Bake {
        #[command(flatten)]
        input: Input,
        /// The baked file
        #[arg(short, long, value_name = "OUT.cairn")]
        output: PathBuf,
    },
    /// Print how long a frame takes
    Bench {
        #[command(flatten)]
        input: Input,
        /// Print the timings as JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        flags: Flags,
    },
}

fn main() -> ExitCode {
    cairn_app::exit(run(Command::parse()))
}

fn run(command: Command) -> Result<()> {
    if let Command::View { flags, .. } | Command::Render { flags, .. } | Command::Bench { flags, .. } = &command {
        flags.start_tracy()?;
    }
    match command {
        Command::View { input, flags } => {
            ensure!(cairn_app::has_display(), "there is no display for a window; `cairn render` writes a picture");
            let content = input.content()?;
            cairn_app::view(content, &flags, Some(Arc::new(move |file: &Path| input.with_file(file).content())))
        }
        Command::Render { input, output, flags } => input.show(|content| cairn_app::render(content, &flags, &output)),
        Command::Info { input, json } => info::print(&input, json),
        Command::Bake { input, output } => bake(&input, &output),
        Command::Bench { input, json, flags } => input.show(|content| cairn_app::bench(content, &flags, json)),
    }
}

fn bake(input: &Input, output: &Path) -> Result<()> {
    let cannot_write = || format!("cannot write {}", output.display());
    // This also keeps a slip of the hand from replacing the source.
    ensure!(open::is_baked(output), "{}: a baked file's name ends in .cairn", cannot_write());
    // Finds out before the long work, and leaves no trace.
    AtomicFile::create(output).with_context(cannot_write)?;
    match input.open()? {
        Opened::Source(model) => model.bake(output, &BuildOptions::default(), cairn_app::progress("baking")),
        Opened::Baked(model) => {
            input.verify(&model)?;
            model.save(output)
        }
    }
    .with_context(cannot_write)?;
    eprintln!("wrote {} ({})", output.display(), indicatif::HumanBytes(output.metadata()?.len()));
    Ok(())
}
