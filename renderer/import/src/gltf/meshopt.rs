//! Buffer views compressed with meshoptimizer's codecs.

use meshopt::ffi;

use super::schema::Meshopt;
use crate::{
    Cause,
    error::{Result, ensure},
};

/// The vertex codec spends at least two bits on 256 bytes, and the index codecs more.
const MAX_RATIO: usize = 1024;

/// Decodes a view, once `admit` has agreed to its size.
pub(super) fn decode(view: &Meshopt, packed: &[u8], admit: impl Fn(usize) -> Result<()>) -> Result<Vec<u8>> {
    let (count, stride, mode) = (view.count, view.byte_stride, view.mode.as_str());
    let is_index = stride == 2 || stride == 4;
    let (codec, fits): (unsafe extern "C" fn(_, _, _, _, _) -> _, _) = match mode {
        "ATTRIBUTES" => (ffi::meshopt_decodeVertexBuffer, (4..=256).contains(&stride) && stride.is_multiple_of(4)),
        "TRIANGLES" => (ffi::meshopt_decodeIndexBuffer, is_index && count.is_multiple_of(3)),
        "INDICES" => (ffi::meshopt_decodeIndexSequence, is_index),
        _ => return Err(Cause::Unsupported(format!("meshopt mode {mode:?}"))),
    };
    ensure!(fits, "meshopt mode {mode} cannot hold {count} elements of {stride} bytes");
    let size = count.saturating_mul(stride);
    ensure!(size / MAX_RATIO <= packed.len(), "{} compressed bytes cannot hold {count} elements", packed.len());
    admit(size)?;

    // Words, since the codecs and filters need the alignment.
    let mut words = vec![0u32; size.div_ceil(4)];
    // SAFETY: `words` has room for `count` elements of `stride` bytes, both meet what the codec asserts (checked
    // above), and the codecs are specified to stay within `packed` whatever it holds. The crate's safe wrappers need
    // the stride at compile time.
    let status = unsafe { codec(words.as_mut_ptr().cast(), count, stride, packed.as_ptr(), packed.len()) };
    ensure!(status == 0, "its meshopt data is broken");

    use bytemuck::cast_slice_mut as cast;
    match (view.filter.as_deref().unwrap_or("NONE"), mode, stride) {
        ("NONE", ..) => {}
        ("OCTAHEDRAL", "ATTRIBUTES", 4) => meshopt::decode_filter_oct::<i8>(cast(&mut words)),
        ("OCTAHEDRAL", "ATTRIBUTES", 8) => meshopt::decode_filter_oct::<i16>(cast(&mut words)),
        ("QUATERNION", "ATTRIBUTES", 8) => meshopt::decode_filter_quat(cast(&mut words)),
        ("EXPONENTIAL", "ATTRIBUTES", _) => meshopt::decode_filter_exp::<1>(cast(&mut words)),
        ("COLOR", "ATTRIBUTES", 4) => meshopt::decode_filter_color::<i8>(cast(&mut words)),
        ("COLOR", "ATTRIBUTES", 8) => meshopt::decode_filter_color::<i16>(cast(&mut words)),
        (filter, ..) => return Err(Cause::Unsupported(format!("meshopt filter {filter:?} on {stride}-byte {mode}"))),
    }
    Ok(bytemuck::cast_slice(&words)[..size].to_vec())
}
