//! The sRGB transfer function. Alpha is always linear.

use glam::Vec4;

pub(crate) fn linear_from_srgb(color: Vec4) -> Vec4 {
    let decode = |c: f32| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) };
    color.truncate().map(decode).extend(color.w)
}

pub(crate) fn srgb_bytes_from_linear(color: Vec4) -> [u8; 4] {
    let encode = |c: f32| if c <= 0.003_130_8 { c * 12.92 } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 };
    color.truncate().map(encode).extend(color.w).to_array().map(|c| (c * 255.0 + 0.5) as u8)
}

pub(crate) fn linear_from_srgb_bytes(color: [u8; 4]) -> Vec4 {
    linear_from_srgb(Vec4::from(color.map(f32::from)) / 255.0)
}
