//! Writes pictures and reports. A file is replaced only once the new one is whole.

use std::{
    io::{Cursor, Write},
    path::Path,
};

use anyhow::{Context, Result, bail};
use cairn_framegraph::Graph;
use cairn_meshlet::AtomicFile;
use cairn_renderer::{Capture, Stats};
use image::{ExtendedColorType, ImageFormat, codecs::jpeg::JpegEncoder};

/// The format that a picture's name asks for.
pub(crate) fn picture_format(path: &Path) -> Result<ImageFormat> {
    match ImageFormat::from_path(path) {
        Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg)) => Ok(format),
        _ if path.extension().is_none() => Ok(ImageFormat::Png),
        _ => bail!("cannot write {}: a picture is a .png or a .jpg", path.display()),
    }
}

pub(crate) fn picture(path: &Path, capture: &Capture) -> Result<()> {
    let (format, [width, height]) = (picture_format(path)?, capture.size.to_array());
    let rgb: Vec<u8> = capture.pixels.chunks(4).flat_map(|pixel| &pixel[..3]).copied().collect();
    write(path, |out| match format {
        ImageFormat::Jpeg => {
            Ok(JpegEncoder::new_with_quality(out, 90).encode(&rgb, width, height, ExtendedColorType::Rgb8)?)
        }
        _ => Ok(image::write_buffer_with_format(out, &rgb, width, height, ExtendedColorType::Rgb8, format)?),
    })
}

/// OpenEXR, with the distance in each of R, G and B, which every reader understands.
pub(crate) fn depth(path: &Path, capture: &Capture) -> Result<()> {
    let rgb = capture.distances.iter().flat_map(|&distance| [distance; 3]).collect();
    let image = image::Rgb32FImage::from_raw(capture.size.x, capture.size.y, rgb).context("the depth is incomplete")?;
    write(path, |out| Ok(image.write_to(out, ImageFormat::OpenExr)?))
}

pub(crate) fn stats(path: &Path, stats: &Stats) -> Result<()> {
    write(path, |out| Ok(writeln!(out, "{}", serde_json::to_string_pretty(stats)?)?))
}

pub(crate) fn graph(path: &Path, graph: &Graph) -> Result<()> {
    let plan = graph.last_plan().context("no frame was drawn")?;
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    write(path, |out| Ok(out.write_all(if extension == "json" { plan.to_json() } else { plan.to_dot() }.as_bytes())?))
}

/// Encodes in memory first, since an encoder may finish as it is dropped, and then cannot report a full disk.
fn write(path: &Path, encode: impl FnOnce(&mut Cursor<Vec<u8>>) -> Result<()>) -> Result<()> {
    let write = || -> Result<()> {
        let (mut file, mut bytes) = (AtomicFile::create(path)?, Cursor::default());
        encode(&mut bytes)?;
        file.write_all(bytes.get_ref())?;
        Ok(file.commit()?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Fails now if any of the files could not be written later.
pub(crate) fn check<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Result<()> {
    paths.into_iter().try_for_each(|path| {
        AtomicFile::create(path).map(drop).with_context(|| format!("cannot write {}", path.display()))
    })
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    /// A limit on the size of files stands in for a full disk. Lavapipe cannot start under one, so the test runs
    /// itself again in place of a program.
    #[test]
    fn a_file_that_finds_no_room_is_named_and_left_as_it_was() {
        if std::env::var_os("HAS_NO_ROOM").is_some() {
            for size in [1 << 10, 1 << 20] {
                let error = write(Path::new("out"), |out| Ok(out.write_all(&vec![0; size])?)).unwrap_err();
                assert!(format!("{error:#}").starts_with("cannot write out: File too large"), "{error:#}");
            }
            return;
        }
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("out"), "old").unwrap();
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", r#"trap "" XFSZ; ulimit -f 1; HAS_NO_ROOM=1 exec "$0" finds_no_room"#]);
        let said = shell.arg(std::env::current_exe().unwrap()).current_dir(&folder).output().unwrap().stdout;
        assert!(String::from_utf8_lossy(&said).contains("ok. 1 passed"), "{}", String::from_utf8_lossy(&said));
        assert_eq!(std::fs::read(folder.path().join("out")).unwrap(), b"old");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
}
