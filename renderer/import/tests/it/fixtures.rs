//! Small files, and a folder to read them from.

use std::{fs, io::Cursor, path::PathBuf};

use base64::{Engine, engine::general_purpose::STANDARD};
use bytemuck::Pod;
use cairn_import::{Error, Imported, Options};
use cairn_meshlet::{Triangles, model::Model};
use glam::Vec3;
use image::{ImageFormat, RgbaImage};
use serde_json::{Value, json};

pub(crate) struct Folder(tempfile::TempDir);

impl Folder {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    pub(crate) fn read(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<Imported, Error> {
        cairn_import::read(self.write(name, bytes), &Options::default())
    }
}

/// Reads a file that must give no warning.
pub(crate) fn model(name: &str, bytes: impl AsRef<[u8]>) -> Model<Triangles> {
    let imported = Folder::new().read(name, bytes).unwrap();
    assert_eq!(imported.warnings, []);
    imported.model
}

pub(crate) fn surface(model: &Model<Triangles>) -> &Triangles {
    model.meshes[0].surface.as_ref().unwrap()
}

/// One value for each corner.
pub(crate) fn corners<T: Copy>(mesh: &Triangles, attribute: &[T]) -> Vec<T> {
    mesh.indices.iter().map(|&index| attribute[index as usize]).collect()
}

/// A picture one texel high.
pub(crate) fn picture(texels: &[[u8; 4]], format: ImageFormat) -> Vec<u8> {
    let image = RgbaImage::from_raw(texels.len() as u32, 1, texels.concat()).unwrap();
    let mut bytes = Cursor::new(Vec::new());
    image::DynamicImage::from(image).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

pub(crate) const TRIANGLE: [Vec3; 3] = [Vec3::ZERO, Vec3::X, Vec3::Y];
pub(crate) const FLOAT: u32 = 5126;

/// A glTF document and its one buffer.
pub(crate) struct Gltf {
    pub(crate) json: Value,
    pub(crate) buffer: Vec<u8>,
}

impl Gltf {
    /// One node with one primitive, which has these positions as accessor 0.
    pub(crate) fn new(positions: &[Vec3]) -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [],
            "bufferViews": [],
        });
        let mut gltf = Self { json, buffer: Vec::new() };
        gltf.accessor(positions, FLOAT, "VEC3");
        gltf
    }

    fn push(&mut self, list: &str, value: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(value);
        list.len() - 1
    }

    pub(crate) fn view<T: Pod>(&mut self, values: &[T]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": size_of_val(values)});
        self.buffer.extend(bytemuck::cast_slice(values));
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    pub(crate) fn accessor<T: Pod>(&mut self, values: &[T], component: u32, shape: &str) -> usize {
        let view = self.view(values);
        self.push(
            "accessors",
            json!({"bufferView": view, "componentType": component, "type": shape, "count": values.len()}),
        )
    }

    pub(crate) fn attribute<T: Pod>(&mut self, name: &str, values: &[T], component: u32, shape: &str) -> usize {
        let accessor = self.accessor(values, component, shape);
        self.primitive()["attributes"][name] = accessor.into();
        accessor
    }

    pub(crate) fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// Gives the primitive a material, whose texture 0 is this image.
    pub(crate) fn material(&mut self, material: Value, image: Value) {
        self.primitive()["material"] = 0.into();
        self.json["materials"] = json!([material]);
        self.json["textures"] = json!([{"source": 0}]);
        self.json["images"] = json!([image]);
    }

    pub(crate) fn embed(&mut self, texels: &[[u8; 4]], format: ImageFormat) -> Value {
        json!({"bufferView": self.view(&picture(texels, format)), "mimeType": format.to_mime_type()})
    }

    pub(crate) fn with_buffer_at(&self, uri: Option<&str>) -> String {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.buffer.len()}]);
        if let Some(uri) = uri {
            json["buffers"][0]["uri"] = uri.into();
        }
        json.to_string()
    }

    pub(crate) fn text(&self) -> String {
        self.with_buffer_at(Some(&format!("data:application/octet-stream;base64,{}", STANDARD.encode(&self.buffer))))
    }

    pub(crate) fn glb(&self) -> Vec<u8> {
        let mut json = self.with_buffer_at(None).into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let word = |size: usize| (size as u32).to_le_bytes();
        let header = [*b"glTF", word(2), word(28 + json.len() + self.buffer.len()), word(json.len()), *b"JSON"];
        [header.as_flattened(), &json, &word(self.buffer.len()), b"BIN\0", &self.buffer].concat()
    }

    pub(crate) fn model(&self) -> Model<Triangles> {
        model("a.glb", self.glb())
    }

    /// A file with a little of everything.
    pub(crate) fn rich() -> Self {
        let mut gltf = Self::new(&[Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::ONE]);
        gltf.attribute("TEXCOORD_0", &[[0f32, 1.0], [1.0, 1.0], [0.0, 0.0], [1.0, 0.0]], FLOAT, "VEC2");
        gltf.attribute("COLOR_0", &[[1f32, 0.5, 0.0]; 4], FLOAT, "VEC3");
        gltf.attribute("JOINTS_0", &[[0u8, 1, 0, 0]; 4], 5121, "VEC4");
        gltf.attribute("WEIGHTS_0", &[[0.5f32, 0.5, 0.0, 0.0]; 4], FLOAT, "VEC4");
        let indices = gltf.accessor(&[0u16, 1, 2, 2, 1, 3], 5123, "SCALAR");
        gltf.compress(indices, "TRIANGLES", 2, &meshopt::encode_index_buffer(&[0, 1, 2, 2, 1, 3], 4).unwrap());
        let offsets = gltf.accessor(&[Vec3::Z; 4], FLOAT, "VEC3");
        gltf.compress(offsets, "ATTRIBUTES", 12, &meshopt::encode_vertex_buffer(&[Vec3::Z; 4]).unwrap());
        let (places, values) = (gltf.view(&[3u8]), gltf.view(&[Vec3::X]));
        gltf.json["accessors"][offsets]["sparse"] = json!({"count": 1, "indices": {"bufferView": places, "componentType": 5121}, "values": {"bufferView": values}});
        let times = gltf.accessor(&[0f32, 1.0, 2.0, 3.0], FLOAT, "SCALAR");
        gltf.primitive()["indices"] = indices.into();
        gltf.primitive()["targets"] = json!([{"POSITION": offsets}]);
        let image = gltf.embed(&[[128, 128, 255, 255], [9, 99, 199, 0]], ImageFormat::Png);
        let turned = json!({"index": 0, "extensions": {"KHR_texture_transform": {"rotation": 0.5, "scale": [2, 3]}}});
        let material = json!({
            "pbrMetallicRoughness": {"baseColorTexture": turned, "metallicFactor": 0.25},
            "normalTexture": {"index": 0, "scale": 2},
            "emissiveFactor": [1, 0.5, 0],
            "alphaMode": "MASK",
            "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 4}},
        });
        gltf.material(material, image);
        gltf.json["textures"][0]["sampler"] = 0.into();
        gltf.json["samplers"] = json!([{"magFilter": 9728, "minFilter": 9985, "wrapS": 33071, "wrapT": 33648}]);
        let outline = json!({"attributes": {"POSITION": 0}, "mode": 2});
        gltf.json["meshes"][0]["primitives"].as_array_mut().unwrap().push(outline);
        gltf.json["nodes"] = json!([
            {"children": [1, 2, 3], "translation": [1, 2, 3]},
            {"mesh": 0, "skin": 0, "weights": [0.5]},
            {"mesh": 0, "scale": [1, -2, 1], "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}}},
            {"camera": 0, "rotation": [0, 1, 0, 0], "extensions": {"KHR_lights_punctual": {"light": 0}}},
        ]);
        gltf.json["skins"] = json!([{"joints": [0, 3]}]);
        gltf.json["cameras"] = json!([{"name": "side", "perspective": {"yfov": 1, "znear": 0.5}}]);
        gltf.json["extensions"] =
            json!({"KHR_lights_punctual": {"lights": [{"type": "spot", "intensity": 7, "range": 9}]}});
        gltf.json["animations"] = json!([{
            "channels": [{"sampler": 0, "target": {"node": 2, "path": "translation"}}],
            "samplers": [{"input": times, "output": 0}],
        }]);
        gltf
    }

    /// Moves an accessor to a view that decodes from `packed`.
    pub(crate) fn compress(&mut self, accessor: usize, mode: &str, stride: usize, packed: &[u8]) {
        let view = self.view(packed);
        let mut extension = self.json["bufferViews"][view].clone();
        extension["mode"] = mode.into();
        extension["byteStride"] = stride.into();
        extension["count"] = self.json["accessors"][accessor]["count"].clone();
        self.json["bufferViews"][view]["extensions"] = json!({"EXT_meshopt_compression": extension});
        self.json["accessors"][accessor]["bufferView"] = view.into();
    }
}

/// A roof: two squares that meet at a right angle.
pub(crate) const ROOF_OBJ: &str = "\
# a roof
v 0 0 0
v 1 0 0
v 1 1 0
v 0 1 0
v 1 1 -1
v 0 1 -1
f 1 2 3 4
f 4 3 5 6
";

pub(crate) const ROOF_PLY: &str = "\
ply
format ascii 1.0
comment a roof
element vertex 6
property float x
property float y
property float z
element face 2
property list uchar int vertex_indices
end_header
0 0 0
1 0 0
1 1 0
0 1 0
1 1 -1
0 1 -1
4 0 1 2 3
4 3 2 4 5
";

const ROOF: [[f32; 3]; 6] = [[0., 0., 0.], [1., 0., 0.], [1., 1., 0.], [0., 1., 0.], [1., 1., -1.], [0., 1., -1.]];

pub(crate) fn roof_triangles() -> [[[f32; 3]; 3]; 4] {
    [[0, 1, 2], [0, 2, 3], [3, 2, 4], [3, 4, 5]].map(|triangle| triangle.map(|vertex| ROOF[vertex]))
}

pub(crate) fn roof_binary_ply(big_endian: bool) -> Vec<u8> {
    let word = |word: u32| if big_endian { word.to_be_bytes() } else { word.to_le_bytes() };
    let format = if big_endian { "binary_big_endian" } else { "binary_little_endian" };
    let mut bytes = ROOF_PLY[..ROOF_PLY.find("0 0 0").unwrap()].replace("ascii", format).into_bytes();
    bytes.extend(ROOF.as_flattened().iter().flat_map(|value| word(value.to_bits())));
    for face in [[0, 1, 2, 3], [3, 2, 4, 5]] {
        bytes.push(4);
        bytes.extend(face.into_iter().flat_map(word));
    }
    bytes
}

pub(crate) fn roof_text_stl() -> String {
    let facet = |corners: [[f32; 3]; 3]| {
        let corners = corners.map(|[x, y, z]| format!("  vertex {x:e} {y:e} {z:e}\n")).concat();
        format!("facet normal 0 0 0\n outer loop\n{corners} endloop\nendfacet\n")
    };
    format!("solid a roof\n{}endsolid a roof\n", roof_triangles().map(facet).concat())
}

/// The header begins with `solid`, as those of many CAD programs do.
pub(crate) fn binary_stl(triangles: &[[[f32; 3]; 3]], spare: u16) -> Vec<u8> {
    let mut bytes = format!("{:80}", "solid part").into_bytes();
    bytes.extend((triangles.len() as u32).to_le_bytes());
    for triangle in triangles {
        bytes.extend([&[0; 12], bytemuck::bytes_of(triangle), &spare.to_le_bytes()].concat());
    }
    bytes
}
