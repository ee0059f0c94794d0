//! How a view draws.

use serde::Serialize;

use super::Picture;

/// How triangles reach the hardware rasterizer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Path {
    /// Mesh shaders where the device has them.
    #[default]
    Auto,
    /// Task shaders test meshlets, and mesh shaders emit them. An error on a device without them.
    Mesh,
    /// Compute passes test meshlets and triangles, and an indirect draw follows.
    Indirect,
}

/// Whether a compute pass rasterizes small triangles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ComputeRaster {
    /// Up to the size where [`Renderer::calibrate`](crate::Renderer::calibrate) found it to be faster, if at all.
    #[default]
    Auto,
    /// Even where it is slower. An error on a device without 64-bit atomics.
    On,
    /// For triangles whose typical edge is up to this many pixels, as if calibration had found that. At `u32::MAX`
    /// it draws every opaque triangle. An error on a device without 64-bit atomics.
    UpTo(u32),
    /// Never.
    Off,
}

/// Which tests remove what cannot be seen. The picture is the same with any of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Culling {
    /// Of what is outside the view, or falls between the centres of its pixels.
    pub frustum: bool,
    /// Of meshlets whose triangles all face away.
    pub backface: bool,
    /// Of what is behind something else.
    pub occlusion: bool,
}

impl Culling {
    /// Every test.
    pub const ALL: Self = Self { frustum: true, backface: true, occlusion: true };
    /// No test.
    pub const NONE: Self = Self { frustum: false, backface: false, occlusion: false };
}

/// The most that a view's lists may grow to. Past these it draws less detail, and its statistics say so.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ListLimits {
    /// Meshlets in the selected groups. Visibility IDs allow about 33 million, or 16 million of over 128 triangles.
    pub meshlets: u32,
    /// Single triangles listed for the hardware, at 52 bytes each. The rest are drawn as whole meshlets, which is only slower.
    pub triangles: u32,
    /// Fragments of blended surfaces and particles, at 21 bytes each. With more, they are drawn in blocks of pixels.
    pub translucent_fragments: u32,
}

/// How a view draws. Any field may change between frames.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// Mesh shaders or indirect draws.
    pub path: Path,
    /// The rasterizer of small triangles.
    pub compute_raster: ComputeRaster,
    /// The geometric error allowed, in pixels. 0 is full detail.
    pub lod_error: f32,
    /// The tests to run.
    pub culling: Culling,
    /// Keeps culling and choosing detail for the camera as it was, to show from elsewhere what that leaves.
    pub freeze_culling: bool,
    /// Bounds on memory.
    pub limits: ListLimits,
    /// Shadows, ambient occlusion, anti-aliasing, exposure and tone mapping.
    pub picture: Picture,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            path: Path::Auto,
            compute_raster: ComputeRaster::Auto,
            lod_error: 1.0,
            culling: Culling::ALL,
            freeze_culling: false,
            limits: ListLimits { meshlets: u32::MAX, triangles: 1 << 23, translucent_fragments: 1 << 26 },
            picture: Picture::default(),
        }
    }
}
