//! The few facts about formats that the graph needs.

use ash::vk::{self, Format as F, ImageAspectFlags as Aspect};

pub(crate) fn aspects(format: F) -> Aspect {
    match format {
        F::D16_UNORM | F::X8_D24_UNORM_PACK32 | F::D32_SFLOAT => Aspect::DEPTH,
        F::D16_UNORM_S8_UINT | F::D24_UNORM_S8_UINT | F::D32_SFLOAT_S8_UINT => Aspect::DEPTH | Aspect::STENCIL,
        F::S8_UINT => Aspect::STENCIL,
        _ => Aspect::COLOR,
    }
}

/// The one aspect that views and copies see: depth, where there is also stencil.
pub(crate) fn main_aspect(format: F) -> Aspect {
    let all = aspects(format);
    if all.contains(Aspect::DEPTH) { Aspect::DEPTH } else { all }
}

/// Averaging is defined only for colour that is not integer.
pub(crate) fn resolve_mode(format: F) -> vk::ResolveModeFlags {
    #[rustfmt::skip]
    const UINT: [F; 21] = [
        F::R8_UINT, F::R8G8_UINT, F::R8G8B8_UINT, F::B8G8R8_UINT, F::R8G8B8A8_UINT, F::B8G8R8A8_UINT,
        F::A8B8G8R8_UINT_PACK32, F::A2R10G10B10_UINT_PACK32, F::A2B10G10R10_UINT_PACK32,
        F::R16_UINT, F::R16G16_UINT, F::R16G16B16_UINT, F::R16G16B16A16_UINT,
        F::R32_UINT, F::R32G32_UINT, F::R32G32B32_UINT, F::R32G32B32A32_UINT,
        F::R64_UINT, F::R64G64_UINT, F::R64G64B64_UINT, F::R64G64B64A64_UINT,
    ];
    // Each signed format is numbered right after its unsigned twin.
    let integer = UINT.iter().any(|uint| (0..2).contains(&(format.as_raw() - uint.as_raw())));
    if integer || aspects(format) != Aspect::COLOR {
        vk::ResolveModeFlags::SAMPLE_ZERO
    } else {
        vk::ResolveModeFlags::AVERAGE
    }
}

/// The last core format of each run whose texel blocks are alike: (format, bytes, width, height).
#[rustfmt::skip]
const BLOCKS: [(F, u8, u8, u8); 49] = [
    (F::R4G4_UNORM_PACK8, 1, 1, 1), (F::A1R5G5B5_UNORM_PACK16, 2, 1, 1),
    (F::R8_SRGB, 1, 1, 1), (F::R8G8_SRGB, 2, 1, 1), (F::B8G8R8_SRGB, 3, 1, 1), (F::A2B10G10R10_SINT_PACK32, 4, 1, 1),
    (F::R16_SFLOAT, 2, 1, 1), (F::R16G16_SFLOAT, 4, 1, 1), (F::R16G16B16_SFLOAT, 6, 1, 1),
    (F::R16G16B16A16_SFLOAT, 8, 1, 1),
    (F::R32_SFLOAT, 4, 1, 1), (F::R32G32_SFLOAT, 8, 1, 1), (F::R32G32B32_SFLOAT, 12, 1, 1),
    (F::R32G32B32A32_SFLOAT, 16, 1, 1),
    (F::R64_SFLOAT, 8, 1, 1), (F::R64G64_SFLOAT, 16, 1, 1), (F::R64G64B64_SFLOAT, 24, 1, 1),
    (F::R64G64B64A64_SFLOAT, 32, 1, 1),
    (F::E5B9G9R9_UFLOAT_PACK32, 4, 1, 1),
    (F::D16_UNORM, 2, 1, 1), (F::D32_SFLOAT, 4, 1, 1), (F::S8_UINT, 1, 1, 1), (F::D16_UNORM_S8_UINT, 2, 1, 1),
    (F::D24_UNORM_S8_UINT, 4, 1, 1), (F::D32_SFLOAT_S8_UINT, 4, 1, 1),
    (F::BC1_RGBA_SRGB_BLOCK, 8, 4, 4), (F::BC3_SRGB_BLOCK, 16, 4, 4), (F::BC4_SNORM_BLOCK, 8, 4, 4),
    (F::BC5_SNORM_BLOCK, 16, 4, 4), (F::BC6H_SFLOAT_BLOCK, 16, 4, 4), (F::BC7_SRGB_BLOCK, 16, 4, 4),
    (F::ETC2_R8G8B8A1_SRGB_BLOCK, 8, 4, 4), (F::ETC2_R8G8B8A8_SRGB_BLOCK, 16, 4, 4),
    (F::EAC_R11_SNORM_BLOCK, 8, 4, 4), (F::EAC_R11G11_SNORM_BLOCK, 16, 4, 4),
    (F::ASTC_4X4_SRGB_BLOCK, 16, 4, 4), (F::ASTC_5X4_SRGB_BLOCK, 16, 5, 4), (F::ASTC_5X5_SRGB_BLOCK, 16, 5, 5),
    (F::ASTC_6X5_SRGB_BLOCK, 16, 6, 5), (F::ASTC_6X6_SRGB_BLOCK, 16, 6, 6), (F::ASTC_8X5_SRGB_BLOCK, 16, 8, 5),
    (F::ASTC_8X6_SRGB_BLOCK, 16, 8, 6), (F::ASTC_8X8_SRGB_BLOCK, 16, 8, 8), (F::ASTC_10X5_SRGB_BLOCK, 16, 10, 5),
    (F::ASTC_10X6_SRGB_BLOCK, 16, 10, 6), (F::ASTC_10X8_SRGB_BLOCK, 16, 10, 8),
    (F::ASTC_10X10_SRGB_BLOCK, 16, 10, 10), (F::ASTC_12X10_SRGB_BLOCK, 16, 12, 10),
    (F::ASTC_12X12_SRGB_BLOCK, 16, 12, 12),
];

/// The bytes that `extent` texels of the main aspect take in a buffer, tightly packed. `None` outside Vulkan 1.0's formats.
pub(crate) fn packed_size(format: F, extent: vk::Extent3D) -> Option<u64> {
    let &(_, bytes, width, height) = BLOCKS.iter().find(|block| format <= block.0)?;
    let (columns, rows) = (extent.width.div_ceil(width.into()), extent.height.div_ceil(height.into()));
    [columns, rows, extent.depth].into_iter().try_fold(u64::from(bytes), |size, count| size.checked_mul(count.into()))
}
