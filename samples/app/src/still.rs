//! One picture, written to a file.

use std::path::Path;

use anyhow::Result;

use crate::{
    Content, Flags, files,
    stage::{STEP, Show, Stage},
};

/// Draws `--frames` frames, one by default, and writes the last to `out` as a PNG or a JPEG.
pub fn render(content: Content, flags: &Flags, out: &Path) -> Result<()> {
    files::picture_format(out)?;
    files::check([out])?;
    let mut stage = Stage::new(flags, &[])?;
    let content = stage.rehearse(content, flags)?;
    let mut show = Show::new(&stage, content, flags, stage.picture_size(flags), false)?;

    let (last, step) = (flags.frames.unwrap_or(1) - 1, f64::from(flags.step.unwrap_or(STEP)));
    for frame in 0..last {
        stage.draw_unseen(&mut show, f64::from(frame) * step)?;
    }
    show.seek(f64::from(last) * step)?;
    let capture = stage.capture(&mut show)?;

    files::picture(out, &capture)?;
    eprintln!("{} | {}", stage.gpu.name(), capture.stats);
    eprintln!("wrote {} ({}x{})", out.display(), capture.size.x, capture.size.y);
    stage.finish(show, flags, Some(capture))
}
