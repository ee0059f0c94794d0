//! Image files to RGBA8, with their sizes checked before anything is allocated.

use std::{
    collections::BTreeMap,
    io::Cursor,
    path::Path,
    sync::atomic::{AtomicU64, Ordering},
};

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use cairn_meshlet::model::Texture;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use rayon::prelude::*;

use crate::{
    Cause,
    error::{Result, Within, ensure, in_order},
    files::{self, Files},
};

const MAX_SIDE: u32 = 16384;
const MAX_TOTAL_TEXELS: u64 = 1 << 32;
/// A few dozen bytes of WebP can fill any size with one colour, so this much is believed of any file.
const FREE_TEXELS: u64 = 4096 * 4096;
/// Deflate packs no more than this many one-bit texels into a byte.
const MAX_TEXELS_PER_BYTE: u64 = 8 * 1032;
const KTX2_MAGIC: &[u8] = b"\xABKTX 20\xBB";

/// Decodes the images of one model. One that is absent or of an unknown kind is a warning, and a broken one an error.
pub(crate) struct Decoder<'a> {
    files: &'a Files<'a>,
    texels: AtomicU64,
}

impl<'a> Decoder<'a> {
    pub(crate) fn new(files: &'a Files<'a>) -> Self {
        Self { files, texels: AtomicU64::new(0) }
    }

    /// Decodes the files that have these names in the model. Returns the paths of those that can be had, in order.
    pub(crate) fn files<'p>(&self, names: BTreeMap<&'p Path, &str>) -> Result<(Vec<&'p Path>, Vec<Texture>)> {
        let decode = |(path, name)| self.file(name, path).map(|texture| Some((path, texture?)));
        Ok(in_order(names.into_par_iter().map(decode))?.into_iter().flatten().unzip())
    }

    /// Decodes the file at `path`, which the model calls `name`.
    pub(crate) fn file(&self, name: &str, path: &Path) -> Result<Option<Texture>> {
        match files::read(path) {
            Ok(bytes) => self.bytes(name, &bytes),
            Err(reason) => {
                self.files.leave_out(name, &reason);
                Ok(None)
            }
        }
    }

    pub(crate) fn bytes(&self, name: &str, bytes: &[u8]) -> Result<Option<Texture>> {
        let decoded = if bytes.starts_with(KTX2_MAGIC) { self.basis(bytes) } else { self.plain(name, bytes) };
        if let Err(reason @ Cause::Unsupported(_)) = &decoded {
            self.files.leave_out(name, reason);
            return Ok(None);
        }
        decoded.map(Some).within("texture", format_args!("{name:?}"))
    }

    fn plain(&self, name: &str, bytes: &[u8]) -> Result<Texture> {
        // TGA has no signature, so the name has to tell.
        let format = image::guess_format(bytes).or_else(|_| ImageFormat::from_path(name)).ok();
        let format = format.filter(|&format| format.reading_enabled() && format != ImageFormat::OpenExr);
        let format = format.ok_or_else(|| Cause::Unsupported("its image format".into()))?;
        let decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(Cause::malformed)?;
        let (width, height) = decoder.dimensions();
        self.admit(width, height, bytes)?;
        let image = DynamicImage::from_decoder(decoder).map_err(Cause::malformed)?;
        Ok(Texture::new(width, height, image.into_rgba8().into_raw()))
    }

    fn basis(&self, bytes: &[u8]) -> Result<Texture> {
        let explain = |error| match error {
            basisu::Error::Truncated => Cause::malformed("the KTX2 data is truncated"),
            basisu::Error::Unsupported { .. } | basisu::Error::UnsupportedFeature(_) => {
                Cause::Unsupported("this kind of KTX2 image".into())
            }
            _ => Cause::malformed("the KTX2 data is not a valid Basis Universal image"),
        };
        let transcoder = Transcoder::new(bytes).map_err(explain)?;
        let (width, height) = transcoder.base_dimensions();
        self.admit(width, height, bytes)?;
        let pixels = transcoder.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(explain)?;
        ensure!(pixels.len() == width as usize * height as usize * 4, "the KTX2 data does not fill the image");
        Ok(Texture::new(width, height, pixels))
    }

    fn admit(&self, width: u32, height: u32, bytes: &[u8]) -> Result<()> {
        let texels = u64::from(width) * u64::from(height);
        if width.max(height) > MAX_SIDE {
            return Err(Cause::TooLarge(format!("{width}x{height} texels, and the limit is {MAX_SIDE} a side")));
        }
        let backed = FREE_TEXELS.max(bytes.len() as u64 * MAX_TEXELS_PER_BYTE);
        ensure!((1..=backed).contains(&texels), "{} bytes cannot hold {width}x{height} texels", bytes.len());
        self.charge(width, height)
    }

    /// Accounts for a texture before it is allocated.
    pub(crate) fn charge(&self, width: u32, height: u32) -> Result<()> {
        let texels = u64::from(width) * u64::from(height);
        if self.texels.fetch_add(texels, Ordering::Relaxed) + texels > MAX_TOTAL_TEXELS {
            return Err(Cause::TooLarge("the model's textures decode to more than 16 GiB".into()));
        }
        Ok(())
    }
}
