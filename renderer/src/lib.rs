//! A GPU-driven Vulkan renderer for scenes of billions of triangles.
//!
//! A [`Scene`] holds meshes, materials and instances. A [`View`] holds a camera and what it remembers from frame to
//! frame. A [`Renderer`] adds the passes that draw one through the other to a frame of the [`framegraph`], on a
//! device that is yours or that [`Gpu`] makes.

mod bindless;
mod cached;
mod calibrate;
mod capture;
mod error;
mod frame;
mod gpu;
mod passes;
mod pipelines;
mod renderer;
mod samplers;
mod scene;
mod view;

pub use cairn_framegraph as framegraph;
pub use cairn_meshlet::{BuildOptions, Mesh, Triangles, model};
pub use cairn_profiling as profiling;
pub use cairn_shaders::Generator;
pub use cairn_shaders::layout::resolve::DebugView;
pub use glam;

pub use capture::Capture;
pub use error::{Error, Result};
pub use frame::Outputs;
pub use gpu::{FeatureRequest, Features, Gpu, GpuDesc, ValidationLog};
pub use renderer::Renderer;
pub use scene::procedural::{Emitter, Grass, Hair, ParticleShape, Points, ProceduralId, Site, Surface};
pub use scene::{Environment, LightId, Panorama, Residency, Sky, Weather};
pub use scene::{Instance, InstanceId, MaterialId, MeshId, ModelIds, Scene, TextureId};
pub use view::{Camera, ComputeRaster, Culling, ListLimits, MeshletCounts, Path, Pick, Settings, Stats, View};
pub use view::{Exposure, Picture, Shadows, ToneCurve};
