//! Writes a model as one GLB file, in plain glTF that any renderer loads.

mod looks;

use std::{
    borrow::Cow,
    collections::BTreeMap,
    io::{self, Write},
    path::Path,
};

use bytemuck::Pod;
use cairn_meshlet::{
    AtomicFile, Triangles,
    model::{Instance, Model, ModelMesh, Point},
};
use glam::{DAffine3, DMat4, DQuat, DVec3, Vec3, Vec4};
use serde::Serialize;
use serde_json::{Value, json};

use crate::{
    Cause, Error,
    color::linear_from_srgb_bytes,
    error::{Result, Within, ensure},
};
use looks::Looks;

/// Writes `model` at rest, without its animation. The file at `path` is replaced only once the new one is whole.
///
/// glTF has no colour for an instance, so the tinted materials of each mesh take the mean tint of its instances.
pub fn write_glb(model: &Model<Triangles>, path: impl AsRef<Path>) -> Result<(), Error> {
    let path = path.as_ref();
    write(model, path).map_err(|cause| Error { path: path.to_owned(), cause })
}

fn write(model: &Model<Triangles>, path: &Path) -> Result<()> {
    let mut file = AtomicFile::create(path)?;
    let mut binary = Binary::default();
    let mut looks = Looks::new(model)?;
    let (mut meshes, mut written_as) = (Vec::new(), Vec::new());
    for (index, mesh) in model.meshes.iter().enumerate() {
        let primitives =
            primitives(mesh, &mut binary, |material| looks.material(index, material)).within("mesh", index)?;
        written_as.push((!primitives.is_empty()).then_some(meshes.len()));
        meshes.extend((!primitives.is_empty()).then(|| json!({"name": mesh.name, "primitives": primitives})));
    }
    let placed = |instance: &Instance| Some(Node::new(written_as[instance.mesh as usize]?, instance.transform));
    let mut nodes: Vec<Node> = model.instances.iter().filter_map(placed).collect();
    let mut rest = looks.finish(&mut binary, &mut nodes)?;

    rest["asset"] = json!({"version": "2.0", "generator": concat!("Cairn ", env!("CARGO_PKG_VERSION"))});
    rest["meshes"] = meshes.into();
    rest["accessors"] = binary.accessors.into();
    rest["bufferViews"] = binary.views.into();
    rest["buffers"] = Vec::from_iter((binary.length > 0).then(|| json!({"byteLength": binary.length}))).into();
    if let Value::Object(members) = &mut rest {
        members.retain(|_, list| list.as_array().is_none_or(|list| !list.is_empty()));
    }
    let scenes = [Scene { nodes: (0..nodes.len()).collect() }];
    let mut json = serde_json::to_vec(&Document { rest, scene: 0, scenes, nodes }).map_err(io::Error::from)?;
    json.resize(json.len().next_multiple_of(4), b' ');

    let length = 20 + json.len() + if binary.length > 0 { 8 + binary.length } else { 0 };
    let length = u32::try_from(length).map_err(|_| Cause::TooLarge(format!("{length} bytes, and GLB holds 4 GiB")))?;
    let word = |size: usize| (size as u32).to_le_bytes();
    file.write_all([*b"glTF", word(2), length.to_le_bytes(), word(json.len()), *b"JSON"].as_flattened())?;
    file.write_all(&json)?;
    if binary.length > 0 {
        file.write_all([word(binary.length), *b"BIN\0"].as_flattened())?;
    }
    for part in &binary.parts {
        file.write_all(part)?;
        file.write_all(&[0; 3][..part.len().wrapping_neg() % 4])?;
    }
    Ok(file.commit()?)
}

/// The lists that can be millions long are typed, which takes a tenth of the memory of a JSON tree.
#[derive(Serialize)]
struct Document {
    #[serde(flatten)]
    rest: Value,
    scene: usize,
    scenes: [Scene; 1],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    nodes: Vec<Node>,
}

#[derive(Serialize)]
struct Scene {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    nodes: Vec<usize>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Node {
    Parts { mesh: usize, translation: DVec3, rotation: glam::Quat, scale: Vec3 },
    Other(Value),
}

impl Node {
    /// Not every renderer reads a matrix, so one is written only where the transform shears.
    fn new(mesh: usize, transform: DAffine3) -> Self {
        if transform.matrix3.determinant() != 0.0 {
            let (scale, rotation, translation) = transform.to_scale_rotation_translation();
            let rotation: DQuat = rotation.normalize();
            let rebuilt = DAffine3::from_scale_rotation_translation(scale, rotation, translation);
            if rebuilt.abs_diff_eq(transform, 1e-6 * scale.abs().max_element()) {
                return Self::Parts { mesh, translation, rotation: rotation.as_quat(), scale: scale.as_vec3() };
            }
        }
        Self::Other(json!({"mesh": mesh, "matrix": DMat4::from(transform)}))
    }
}

/// The binary chunk, as parts that are borrowed where they can be.
#[derive(Default)]
struct Binary<'a> {
    parts: Vec<Cow<'a, [u8]>>,
    length: usize,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl<'a> Binary<'a> {
    fn view(&mut self, bytes: Cow<'a, [u8]>) -> usize {
        self.views.push(json!({"buffer": 0, "byteOffset": self.length, "byteLength": bytes.len()}));
        self.length += bytes.len().next_multiple_of(4);
        self.parts.push(bytes);
        self.views.len() - 1
    }

    /// Adds indices, or vectors of floats.
    fn accessor<T: Pod>(&mut self, values: impl Into<Cow<'a, [T]>>) -> usize {
        let values = values.into();
        let count = values.len();
        let view = self.view(match values {
            Cow::Borrowed(values) => bytemuck::cast_slice(values).into(),
            Cow::Owned(values) => bytemuck::cast_slice(&values).to_vec().into(),
        });
        let (component, shape, target) = match size_of::<T>() / 4 {
            1 => (5125, "SCALAR".to_owned(), 34963),
            width => (5126, format!("VEC{width}"), 34962),
        };
        self.views[view]["target"] = target.into();
        self.accessors.push(json!({"bufferView": view, "componentType": component, "type": shape, "count": count}));
        self.accessors.len() - 1
    }

    fn positions(&mut self, positions: Cow<'a, [Vec3]>) -> usize {
        let [min, max] = [Vec3::min, Vec3::max].map(|pick| positions.iter().copied().reduce(pick));
        let accessor = self.accessor(positions);
        self.accessors[accessor]["min"] = json!(min);
        self.accessors[accessor]["max"] = json!(max);
        accessor
    }
}

/// `material` gives the file's index for one of the model's materials, or for that of points and lines.
fn primitives<'a>(
    mesh: &'a ModelMesh<Triangles>,
    binary: &mut Binary<'a>,
    mut material: impl FnMut(Option<u32>) -> Result<usize>,
) -> Result<Vec<Value>> {
    let mut primitives = Vec::new();
    if let Some(surface) = mesh.surface.as_ref().filter(|surface| !surface.indices.is_empty()) {
        surface.validate().map_err(Cause::malformed)?;
        let mut attributes = json!({"POSITION": binary.positions((&surface.positions).into())});
        if !surface.normals.is_empty() {
            let normals = surface.normals.iter().map(|normal| normal.normalize_or(Vec3::Z));
            attributes["NORMAL"] = binary.accessor(Vec::from_iter(normals)).into();
        }
        if !surface.tangents.is_empty() {
            let unit = |tangent: &Vec4| tangent.truncate().normalize_or(Vec3::X).extend(tangent.w.signum());
            attributes["TANGENT"] = binary.accessor(Vec::from_iter(surface.tangents.iter().map(unit))).into();
        }
        // The sets must be numbered without gaps.
        let sets = surface.uvs.iter().rposition(|uvs| !uvs.is_empty()).map_or(0, |last| last + 1);
        for (set, uvs) in surface.uvs[..sets].iter().enumerate() {
            let uvs =
                if uvs.is_empty() { vec![glam::Vec2::ZERO; surface.positions.len()].into() } else { Cow::from(uvs) };
            attributes[format!("TEXCOORD_{set}")] = binary.accessor(uvs).into();
        }
        if !surface.colors.is_empty() {
            attributes["COLOR_0"] = binary.accessor(&surface.colors).into();
        }
        let mut by_slot = BTreeMap::<u16, Vec<u32>>::new();
        for (triangle, corners) in surface.indices.chunks(3).enumerate() {
            by_slot.entry(surface.materials.get(triangle).copied().unwrap_or(0)).or_default().extend(corners);
        }
        for (slot, indices) in by_slot {
            ensure!(usize::from(slot) < mesh.materials.len(), "it has no material for slot {slot}");
            let material = material(Some(mesh.materials[usize::from(slot)]))?;
            primitives
                .push(json!({"attributes": attributes, "indices": binary.accessor(indices), "material": material}));
        }
    }
    for (mode, points) in [&mesh.points[..], mesh.lines.as_flattened()].into_iter().enumerate() {
        if !points.is_empty() {
            let colors = points.iter().map(|point: &Point| linear_from_srgb_bytes(point.color));
            let attributes = json!({
                "POSITION": binary.positions(points.iter().map(|point| point.position).collect()),
                "COLOR_0": binary.accessor(Vec::from_iter(colors)),
            });
            primitives.push(json!({"attributes": attributes, "mode": mode, "material": material(None)?}));
        }
    }
    Ok(primitives)
}
