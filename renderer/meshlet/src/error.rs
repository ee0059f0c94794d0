//! What can go wrong while building, writing or reading geometry.

/// Why a mesh could not be built, or a baked file could not be written or read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The indices do not make whole triangles.
    #[error("{0} indices do not make whole triangles")]
    PartialTriangle(usize),
    /// An index names a vertex that does not exist.
    #[error("index {index} is out of range for {vertices} vertices")]
    IndexOutOfRange {
        /// The offending index.
        index: u32,
        /// How many vertices there are.
        vertices: usize,
    },
    /// An optional array is neither empty nor complete.
    #[error("expected {expected} {array}, found {found}")]
    WrongLength {
        /// The array's name.
        array: &'static str,
        /// One for each vertex, or for each triangle.
        expected: usize,
        /// Its length.
        found: usize,
    },
    /// A value is NaN or infinite.
    #[error("the {array} of vertex {vertex} are not finite")]
    NotFinite {
        /// The array's name.
        array: &'static str,
        /// The first such vertex.
        vertex: usize,
    },
    /// The meshlet limits cannot be met.
    #[error("a meshlet holds 3 to 256 vertices and 1 to 256 triangles, not {vertices} and {triangles}")]
    ImpossibleLimits {
        /// The vertex limit that was asked for.
        vertices: u32,
        /// The triangle limit that was asked for.
        triangles: u32,
    },
    /// The mesh has more vertices or indices than 32 bits can count.
    #[error("a mesh holds at most {} triangles and three times as many vertices", crate::Triangles::LIMIT)]
    TooLarge,
    /// One mesh of a model is at fault.
    #[error("mesh {index} ({name:?}): {cause}")]
    InMesh {
        /// Its place among the model's meshes.
        index: usize,
        /// Its name.
        name: String,
        /// What is wrong with it.
        cause: Box<Error>,
    },
    /// The system could not read or write the file.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The path names a folder, a device or a pipe.
    #[error("not a regular file")]
    NotAFile,
    /// The file is of some other kind.
    #[error("not a .cairn file")]
    NotCairn,
    /// The file is in a version of the format that this one cannot read.
    #[error("baked in version {0} of the format, which this program cannot read: bake it again")]
    Version(u32),
    /// The file ends before its content does.
    #[error("the file is truncated")]
    Truncated,
    /// A checksum is wrong.
    #[error("the file is damaged, or has changed since it was opened")]
    Damaged,
    /// A model, in a file or on its way to one, contradicts itself.
    #[error("the model is inconsistent: {0}")]
    Inconsistent(&'static str),
}
