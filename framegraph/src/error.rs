//! What can go wrong, and where it was declared.

use std::{fmt, panic::Location};

use ash::vk;

/// The result of a frame graph operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A pass or resource, and the source line that declared it.
#[derive(Clone, Debug)]
pub struct Site {
    /// The name that it was given.
    pub name: String,
    /// Where it was declared. For a pass with a faulty access, where that access was.
    pub location: &'static Location<'static>,
}

impl Site {
    pub(crate) fn new(name: &str, location: &'static Location<'static>) -> Self {
        Self { name: name.to_owned(), location }
    }

    pub(crate) fn invalid(self, reason: impl Into<String>) -> Error {
        Error::Invalid { subject: self, reason: reason.into() }
    }

    /// The error for a failure to create this resource.
    pub(crate) fn failed(self, result: vk::Result) -> Error {
        match result {
            vk::Result::ERROR_OUT_OF_DEVICE_MEMORY | vk::Result::ERROR_OUT_OF_HOST_MEMORY => {
                Error::OutOfMemory { resource: self }
            }
            other => Error::Vulkan(other),
        }
    }
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` ({}:{})", self.name, self.location.file(), self.location.line())
    }
}

/// Why a frame or a resource could not be made. After any of these but a lost device, the next frame works.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says what its fields are")]
pub enum Error {
    /// A pass needs contents that no earlier pass wrote.
    #[error("pass {pass} reads {resource} before anything has written it")]
    ReadBeforeWrite { pass: Site, resource: Site },
    /// A pass uses a resource in a way that its description, or the pass's other accesses, rule out.
    #[error("pass {pass} cannot use {resource}: {reason}")]
    Conflict { pass: Site, resource: Site, reason: String },
    /// A handle outlived its frame.
    #[error("{pass} uses a handle from another frame, declared at {}:{}", declared.file(), declared.line())]
    StaleHandle { pass: Site, declared: &'static Location<'static> },
    /// A body used a reference that another pass declared.
    #[error("the body of pass {pass} uses an access that the pass did not declare")]
    UndeclaredAccess { pass: Site },
    /// A description or an argument is impossible.
    #[error("{subject}: {reason}")]
    Invalid { subject: Site, reason: String },
    /// Device or host memory ran out. For transient memory, the resource is the largest one in it.
    #[error("out of memory for {resource}")]
    OutOfMemory { resource: Site },
    /// A pass body returned an error.
    #[error("pass {pass} failed")]
    Pass { pass: Site, source: Box<dyn std::error::Error + Send + Sync> },
    /// The frame that was waited for has not been submitted.
    #[error("frame {frame} was not submitted")]
    NotSubmitted { frame: u64 },
    /// Any other failure of a Vulkan call, such as a lost device or surface.
    #[error("{}", describe(*.0))]
    Vulkan(vk::Result),
}

impl From<vk::Result> for Error {
    fn from(result: vk::Result) -> Self {
        Self::Vulkan(result)
    }
}

fn describe(result: vk::Result) -> String {
    match result {
        vk::Result::ERROR_DEVICE_LOST => "the GPU was lost: it hung, or was reset or removed".into(),
        vk::Result::ERROR_SURFACE_LOST_KHR => "the window's surface was lost".into(),
        other => format!("Vulkan call failed: {other}"),
    }
}
