//! The parts of glTF's JSON that are read. Transforms keep double precision, and nothing here is checked yet.

use std::collections::BTreeMap;

use glam::{DMat4, DQuat, DVec3, Vec2, Vec3, Vec4};
use serde::Deserialize;

use crate::{Cause, error::Result};

/// Follows an index from the file.
pub(super) fn item<'a, T>(list: &'a [T], kind: &str, index: usize) -> Result<&'a T> {
    list.get(index).ok_or_else(|| Cause::Malformed(format!("{kind} {index} is out of range: there are {}", list.len())))
}

/// Declares JSON objects with camel-case keys. Those marked `default` may leave out any key.
macro_rules! objects {
    ($($(#[$meta:meta])* $name:ident { $($(#[$key:meta])* $field:ident: $type:ty),* $(,)? })*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(rename_all = "camelCase")]
        $(#[$meta])*
        pub(super) struct $name { $($(#[$key])* pub(super) $field: $type),* }
    )*};
}

objects! {
    #[serde(default)]
    Document {
        asset: Asset,
        extensions_used: Vec<String>,
        extensions_required: Vec<String>,
        extensions: DocumentExtensions,
        scene: Option<usize>,
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        meshes: Vec<Mesh>,
        skins: Vec<Skin>,
        animations: Vec<Animation>,
        cameras: Vec<Camera>,
        materials: Vec<Material>,
        textures: Vec<Texture>,
        samplers: Vec<Sampler>,
        images: Vec<Image>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<View>,
        buffers: Vec<Buffer>,
    }
    // Read alone when the whole does not parse, to tell another version from a broken file.
    Versioned { asset: Asset }
    Asset { version: String, min_version: Option<String> }
    DocumentExtensions { #[serde(rename = "KHR_lights_punctual")] lights: Option<Lights> }

    Buffer { uri: Option<String>, byte_length: usize, #[serde(default)] extensions: BufferExtensions }
    BufferExtensions {
        #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")] meshopt: Option<Fallback>,
    }
    Fallback { #[serde(default)] fallback: bool }
    View {
        buffer: usize,
        #[serde(default)] byte_offset: usize,
        byte_length: usize,
        byte_stride: Option<usize>,
        #[serde(default)] extensions: ViewExtensions,
    }
    ViewExtensions {
        #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")] meshopt: Option<Box<Meshopt>>,
    }
    Meshopt {
        buffer: usize,
        #[serde(default)] byte_offset: usize,
        byte_length: usize,
        byte_stride: usize,
        count: usize,
        mode: String,
        filter: Option<String>,
    }
    Accessor {
        buffer_view: Option<usize>,
        #[serde(default)] byte_offset: usize,
        component_type: u32,
        #[serde(default)] normalized: bool,
        count: usize,
        #[serde(rename = "type")] shape: String,
        sparse: Option<Box<Sparse>>,
    }
    Sparse { count: usize, indices: SparseIndices, values: SparseValues }
    SparseIndices { buffer_view: usize, #[serde(default)] byte_offset: usize, component_type: u32 }
    SparseValues { buffer_view: usize, #[serde(default)] byte_offset: usize }

    #[serde(default)]
    Scene { nodes: Vec<usize> }
    #[serde(default)]
    Node {
        name: Option<String>,
        children: Vec<usize>,
        matrix: Option<Box<DMat4>>,
        translation: DVec3,
        rotation: DQuat,
        scale: Option<DVec3>,
        mesh: Option<usize>,
        skin: Option<usize>,
        weights: Vec<f32>,
        camera: Option<usize>,
        extensions: Option<Box<NodeExtensions>>,
    }
    NodeExtensions {
        #[serde(rename = "KHR_lights_punctual")] light: Option<LightRef>,
        #[serde(rename = "EXT_mesh_gpu_instancing")] instancing: Option<Instancing>,
        #[serde(rename = "KHR_node_visibility")] visibility: Option<Visibility>,
    }
    LightRef { light: usize }
    Instancing { attributes: Attributes }
    Visibility { visible: Option<bool> }
    Skin { inverse_bind_matrices: Option<usize>, joints: Vec<usize> }

    #[serde(default)]
    Mesh { name: Option<String>, primitives: Vec<Primitive>, weights: Vec<f32> }
    #[serde(default)]
    Primitive {
        attributes: Attributes,
        indices: Option<usize>,
        material: Option<usize>,
        mode: Option<u32>,
        targets: Vec<Attributes>,
        extensions: PrimitiveExtensions,
    }
    PrimitiveExtensions { #[serde(rename = "KHR_draco_mesh_compression")] draco: Option<Draco> }
    Draco { buffer_view: usize, attributes: Attributes }

    #[serde(default)]
    Animation { channels: Vec<Channel>, samplers: Vec<Curve> }
    Channel { sampler: usize, target: Target }
    Target { node: Option<usize>, path: String }
    Curve { input: usize, output: usize, interpolation: Option<String> }

    Camera { name: Option<String>, perspective: Option<Perspective>, orthographic: Option<Orthographic> }
    Perspective { yfov: f32, znear: f32 }
    Orthographic { ymag: f32, znear: f32, zfar: f32 }
    #[serde(default)]
    Lights { lights: Vec<Light> }
    Light {
        #[serde(rename = "type")] kind: String,
        color: Option<Vec3>,
        intensity: Option<f32>,
        range: Option<f32>,
        #[serde(default)] spot: Spot,
    }
    Spot { inner_cone_angle: Option<f32>, outer_cone_angle: Option<f32> }

    #[serde(default)]
    Material {
        name: Option<String>,
        pbr_metallic_roughness: MetalRough,
        normal_texture: Option<TextureInfo>,
        occlusion_texture: Option<TextureInfo>,
        emissive_texture: Option<TextureInfo>,
        emissive_factor: Vec3,
        alpha_mode: Option<String>,
        alpha_cutoff: Option<f32>,
        double_sided: bool,
        extensions: MaterialExtensions,
    }
    MetalRough {
        base_color_factor: Option<Vec4>,
        base_color_texture: Option<TextureInfo>,
        metallic_factor: Option<f32>,
        roughness_factor: Option<f32>,
        metallic_roughness_texture: Option<TextureInfo>,
    }
    MaterialExtensions {
        #[serde(rename = "KHR_materials_unlit")] unlit: Option<Unlit>,
        #[serde(rename = "KHR_materials_emissive_strength")] emission: Option<Emission>,
        #[serde(rename = "KHR_materials_transmission")] transmission: Option<Transmission>,
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")] specular_gloss: Option<SpecularGloss>,
    }
    Unlit {}
    Emission { emissive_strength: Option<f32> }
    #[serde(default)]
    Transmission { transmission_factor: f32, transmission_texture: Option<TextureInfo> }
    SpecularGloss {
        diffuse_factor: Option<Vec4>,
        diffuse_texture: Option<TextureInfo>,
        specular_factor: Option<Vec3>,
        glossiness_factor: Option<f32>,
        specular_glossiness_texture: Option<TextureInfo>,
    }
    TextureInfo {
        index: usize,
        #[serde(default)] tex_coord: usize,
        scale: Option<f32>,
        strength: Option<f32>,
        #[serde(default)] extensions: TextureInfoExtensions,
    }
    TextureInfoExtensions { #[serde(rename = "KHR_texture_transform")] transform: Option<UvTransform> }
    #[serde(default)]
    UvTransform { offset: Vec2, rotation: f32, scale: Option<Vec2>, tex_coord: Option<usize> }
    #[serde(default)]
    Texture { sampler: Option<usize>, source: Option<usize>, extensions: TextureExtensions }
    TextureExtensions {
        #[serde(rename = "EXT_texture_webp")] webp: Option<Source>,
        #[serde(rename = "KHR_texture_basisu")] basis: Option<Source>,
    }
    Source { source: Option<usize> }
    Sampler { mag_filter: Option<u32>, min_filter: Option<u32>, wrap_s: Option<u32>, wrap_t: Option<u32> }
    Image { uri: Option<String>, buffer_view: Option<usize>, mime_type: Option<String> }
}

/// From names such as `POSITION` to accessors.
pub(super) type Attributes = BTreeMap<String, usize>;
