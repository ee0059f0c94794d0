//! Mutations behind the checksums, as a faulty writer would make them: what is accepted must be safe to draw.

use glam::Vec3;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::{Index, Span, StoredMesh, Table, check, page};
use crate::model::{
    Animation, Attachment, Instance, Material, Model, ModelMesh, Node, Property, Texture, TextureRef, Track,
};
use crate::{BuildOptions, Mesh, Triangles, block};

const NOWHERE: Span = Span { offset: 0, size: 0, checksum: 0 };
const STORED: StoredMesh = StoredMesh { table: NOWHERE, material_slots: 2 };

fn mesh() -> Mesh {
    let positions: Vec<Vec3> =
        (0..144).map(|at| Vec3::new((at % 12) as f32, (at / 12) as f32, (at as f32).sin())).collect();
    let source = Triangles {
        indices: (0..131).flat_map(|at| [at, at + 1, at + 13, at, at + 13, at + 12]).collect(),
        normals: positions.clone(),
        uvs: [positions.iter().map(|position| position.truncate()).collect(), Vec::new()],
        materials: (0..262).map(|triangle| triangle / 131).collect(),
        positions,
        ..Triangles::default()
    };
    Mesh::build(&source, &BuildOptions::default()).unwrap()
}

/// Calls `accepts` on many small changes to `bytes`, and checks that some were accepted and some refused.
fn mutate(bytes: &[u8], accepts: impl Fn(&[u8]) -> bool) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let accepted = (0..4000).filter(|round| {
        let mut bytes = bytes.to_vec();
        for _ in 0..=round % 3 {
            let at = random.random_range(0..bytes.len());
            bytes[at] = [bytes[at] ^ 1 << random.random_range(0..8), 0, 255, random.random()][round / 3 % 4];
        }
        accepts(&bytes)
    });
    assert!((1..3900).contains(&accepted.count()));
}

#[test]
fn an_accepted_page_keeps_every_limit() {
    let mesh = mesh();
    let group = &mesh.groups()[1];
    mutate(&page::encode(&mesh.block(1).unwrap(), group), |bytes| {
        let Some(words) = page::decode(bytes, &mesh, group) else { return false };
        for index in 0..group.meshlet_count as usize {
            let meshlet = block::decode(&words, index, group, mesh.groups());
            assert!(meshlet.positions.len() <= 64 && meshlet.triangles.len() <= 124 && meshlet.material < 2);
            assert!(meshlet.triangles.as_flattened().iter().all(|&at| usize::from(at) < meshlet.positions.len()));
            assert!(meshlet.bounds.radius.is_finite() && meshlet.normals.iter().all(|normal| normal.is_finite()));
        }
        true
    });
}

#[test]
fn an_accepted_table_is_a_hierarchy() {
    let mesh = mesh();
    let table =
        Table { summary: mesh.summary(), groups: mesh.groups().to_vec(), pages: vec![NOWHERE; mesh.groups().len()] };
    mutate(&postcard::to_stdvec(&table).unwrap(), |bytes| {
        let parsed = postcard::from_bytes::<Table>(bytes).ok().filter(|table| check::table(table, &STORED).is_ok());
        let Some(table) = parsed else { return false };
        let mesh = Mesh::new(table.summary, table.groups, Box::new(Vec::new()));
        assert!(mesh.groups().iter().all(|group| group.is_root() == group.coarser.is_empty()));
        assert!(mesh.bounds().radius.is_finite());
        true
    });
}

#[test]
fn an_accepted_index_names_only_what_exists() {
    let (translation, rotation, scale) = (Property::Track(0), Property::Track(0), Property::Track(0));
    let node = Node { parent: None, base: Default::default(), translation, rotation, scale };
    let model = Model {
        meshes: vec![ModelMesh::new("a", STORED, vec![0, 0])],
        instances: vec![Instance::default()],
        materials: vec![Material { normal_texture: Some(TextureRef::new(0)), ..Material::default() }],
        textures: vec![Texture::default()],
        animation: Animation {
            nodes: vec![node, Node { parent: Some(0), ..node }],
            tracks: vec![Track {
                times: vec![0.0, 1.0],
                values: vec![glam::Vec4::W; 2],
                period: 1.0,
                ..Track::default()
            }],
            attachments: vec![Attachment { instance: 0, node: 1, offset: Default::default() }],
        },
        ..Model::default()
    };
    mutate(&postcard::to_stdvec(&Index { model, pixels: vec![NOWHERE] }).unwrap(), |bytes| {
        let parsed = postcard::from_bytes::<Index>(bytes).ok().filter(|index| check::model(&index.model).is_ok());
        let Some(Index { model, .. }) = parsed else { return false };
        for (instance, _) in model.animation.pose(0.5) {
            let mesh = &model.meshes[model.instances[instance as usize].mesh as usize];
            let textures = mesh.materials.iter().flat_map(|&material| model.materials[material as usize].textures());
            assert!(textures.flatten().all(|used| model.textures[used.texture as usize].width > 0));
        }
        true
    });
}
