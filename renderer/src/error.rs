//! What can go wrong.

use ash::vk;

/// A result of the renderer.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why the renderer could not do something.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The Vulkan loader or every driver is missing.
    #[error("no Vulkan driver is installed ({0})")]
    NoDriver(String),
    /// No driver has an instance extension that this kind of window needs.
    #[error("no Vulkan driver can draw in this kind of window: none has {0}")]
    NoSurfaceExtension(String),
    /// No device is the one asked for.
    #[error("no GPU matches \"{wanted}\"; there are: {}", found.join(", "))]
    NoSuchDevice {
        /// The name or index asked for.
        wanted: String,
        /// The index and name of each device.
        found: Vec<String>,
    },
    /// The device cannot do something that the renderer, or a view's settings, need.
    #[error("{device} lacks {feature}")]
    MissingFeature {
        /// The device's name.
        device: String,
        /// What it lacks.
        feature: &'static str,
    },
    /// One of the device's limits is too low for the renderer.
    #[error("{device} has a {limit} of {found}, and the renderer needs {needed}")]
    LowLimit {
        /// The device's name.
        device: String,
        /// The limit's name, as `ash` spells it.
        limit: &'static str,
        /// Its value.
        found: u32,
        /// The least that would do.
        needed: u32,
    },
    /// Validation was asked for, and the layer is missing.
    #[error("the Vulkan validation layer is not installed")]
    NoValidationLayer,
    /// A handle's mesh, material or instance was removed, or never was in this scene.
    #[error("the scene has no such {0}")]
    NotInScene(&'static str),
    /// A mesh or a material cannot be removed while something uses it.
    #[error("the {0} is still in use")]
    InUse(&'static str),
    /// An argument makes no sense, or is past a limit.
    #[error("{0}")]
    Invalid(String),
    /// The geometry budget cannot hold what must always be resident.
    #[error("a geometry budget of {budget} bytes is too small: the coarsest levels alone take {needed}")]
    OverBudget {
        /// The bytes in the coarsest level of every mesh.
        needed: u64,
        /// The budget.
        budget: u64,
    },
    /// A mesh's data could not be read.
    #[error(transparent)]
    Mesh(#[from] cairn_meshlet::Error),
    /// The frame graph failed.
    #[error(transparent)]
    Graph(#[from] cairn_framegraph::Error),
    /// A Vulkan call failed.
    #[error("{}", cairn_framegraph::Error::Vulkan(*.0))]
    Vulkan(vk::Result),
}

impl From<vk::Result> for Error {
    fn from(result: vk::Result) -> Self {
        Self::Vulkan(result)
    }
}
