//! What stops a model from being read, and what merely spoils it.

use std::{fmt::Display, io, path::PathBuf, sync::Arc};

use rayon::iter::ParallelIterator;

/// A file that could not be read or written. Prints as one line that names the file and the cause.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct Error {
    /// The model's file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub cause: Cause,
}

/// What is wrong with a file.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The system refused.
    #[error("{0}")]
    Io(Arc<io::Error>),
    /// It is a folder, a pipe or a device.
    #[error("not a regular file")]
    NotRegular,
    /// Its extension is not one of [`EXTENSIONS`](crate::EXTENSIONS).
    #[error("unknown kind of file: a model's name ends in .gltf, .glb, .obj, .ply or .stl")]
    UnknownFormat,
    /// It breaks the rules of its format, as the text says.
    #[error("{0}")]
    Malformed(String),
    /// It needs the named feature, which is not implemented.
    #[error("{0} is not supported")]
    Unsupported(String),
    /// It is past one of the size limits, as the text says.
    #[error("too large: {0}")]
    TooLarge(String),
    /// It names a buffer outside its own folder and [`Options::root`](crate::Options::root).
    #[error("it lies outside the model's folder; name a wider root (--root) to allow that")]
    Outside,
    /// It names a buffer on another machine.
    #[error("it is not a local file, and nothing is fetched from the network")]
    Remote,
    /// The fault lies in one part of the file.
    #[error("{part}: {cause}")]
    In {
        /// Such as `mesh 3` or `line 12`.
        part: String,
        /// What is wrong there.
        cause: Box<Cause>,
    },
}

impl Cause {
    /// The cause itself, without the parts that lead to it.
    pub fn innermost(&self) -> &Self {
        if let Self::In { cause, .. } = self { cause.innermost() } else { self }
    }

    /// Takes over another library's message, on one line.
    pub(crate) fn malformed(message: impl Display) -> Self {
        let message = message.to_string().replace(char::is_control, " ");
        Self::Malformed(message.split_whitespace().collect::<Vec<_>>().join(" "))
    }
}

impl From<io::Error> for Cause {
    fn from(error: io::Error) -> Self {
        Self::Io(Arc::new(error))
    }
}

/// Something that the model is shown without. Names from the file are printed quoted and escaped.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[non_exhaustive]
pub enum Warning {
    /// A texture or a material library could not be opened.
    #[error("{name:?} is left out: {reason}")]
    LeftOut {
        /// As the model names it.
        name: String,
        /// Such as that it was not found.
        reason: String,
    },
    /// An OBJ file uses a material that none of its libraries has.
    #[error("material {0:?} is not defined")]
    UndefinedMaterial(String),
    /// Some of the file's normals are zero or not numbers.
    #[error("some normals are zero or not finite, and have been made anew")]
    BadNormals,
    /// An optional glTF extension has no effect.
    #[error("extension {0:?} is not drawn")]
    NotDrawn(String),
    /// A glTF extension is mapped onto the nearest thing that is drawn.
    #[error("extension {0:?} is only approximated")]
    Approximated(String),
    /// A material's textures use three or more UV sets, and those past the second are left out.
    #[error("material {0:?} uses more than two UV sets")]
    TooManyUvSets(String),
    /// The file animates skins or morph targets.
    #[error("skins and morph targets are shown in their default pose, although the file animates them")]
    DefaultPose,
}

pub(crate) type Result<T, E = Cause> = std::result::Result<T, E>;

/// Returns [`Cause::Malformed`] with the formatted message, unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Cause::Malformed(format!($($message)+)));
        }
    };
}
pub(crate) use ensure;

pub(crate) trait Within<T> {
    /// Says in which part of the file an error lies.
    fn within(self, kind: &str, name: impl Display) -> Result<T>;
}

impl<T> Within<T> for Result<T> {
    fn within(self, kind: &str, name: impl Display) -> Result<T> {
        self.map_err(|cause| Cause::In { part: format!("{kind} {name}"), cause: Box::new(cause) })
    }
}

/// Collects parallel results, with the first error in order rather than the first in time.
pub(crate) fn in_order<T: Send, E: Send>(results: impl ParallelIterator<Item = Result<T, E>>) -> Result<Vec<T>, E> {
    results.collect::<Vec<_>>().into_iter().collect()
}
