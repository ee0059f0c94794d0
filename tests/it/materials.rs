//! glTF's material model, and the life of materials and textures.

use cairn_renderer::DebugView::{self, BaseColor};
use cairn_renderer::model::{Filter, Material, ModelMesh, Sampler, Texture, TextureRef, Wrap};
use cairn_renderer::{Error, Scene, Triangles};
use cairn_tests::swatch::{self, painted, square, srgb};
use cairn_tests::{Stage, rig, scenes, view};
use glam::{Affine2, DAffine3, Vec2, Vec3, Vec4};

const QUARTERS: [[u8; 4]; 4] = [[200, 10, 10, 255], [10, 200, 10, 255], [10, 10, 200, 255], [90, 90, 90, 255]];

fn quarters() -> Texture {
    painted(2, |x, y| QUARTERS[(2 * y + x) as usize])
}

fn quarter(index: usize) -> Vec3 {
    Vec4::from(QUARTERS[index].map(f32::from)).truncate()
}

fn blocky(texture: TextureRef) -> TextureRef {
    TextureRef { sampler: Sampler { mag_filter: Filter::Nearest, ..texture.sampler }, ..texture }
}

fn colored_by(texture: TextureRef) -> Material {
    Material { base_color_texture: Some(texture), ..Material::default() }
}

fn checker(side: u32) -> Texture {
    painted(side, |x, y| [[0, 0, 0, 255], [255; 4]][((x ^ y) & 1) as usize])
}

#[test]
fn the_base_colour_is_the_product_of_factor_texture_vertex_colour_and_tint() {
    let mut mesh = square(1);
    mesh.colors = vec![Vec4::new(1.0, 0.25, 1.0, 1.0); 4];
    let material =
        Material { base_color: Vec4::new(0.5, 1.0, 1.0, 1.0), tinted: true, ..colored_by(TextureRef::new(0)) };
    let mut model = swatch::stage(mesh, material, [painted(1, |_, _| [188, 188, 188, 0])]).model;
    model.instances[0].tint = [255, 255, 99, 255];
    // 188 and 99 are the sRGB of a half and an eighth.
    rig().inspect(&mut Stage::new(model), BaseColor, 4).assert(1, 1, srgb([0.25, 0.125, 0.0625]));
}

#[test]
fn one_texture_is_srgb_as_a_colour_and_linear_as_data() {
    let texture = Some(TextureRef::new(0));
    let material = Material {
        metallic: 0.5,
        roughness: 1.0,
        metallic_roughness_texture: texture,
        occlusion_texture: texture,
        occlusion_strength: 0.5,
        emissive: Vec3::ONE,
        emissive_texture: texture,
        ..colored_by(TextureRef::new(0))
    };
    let (mut rig, mut stage) = (rig(), swatch::stage(square(1), material, [painted(1, |_, _| [55, 120, 200, 255])]));
    for (debug, expected) in [
        (BaseColor, [55.0, 120.0, 200.0]),
        (DebugView::Emissive, [55.0, 120.0, 200.0]),
        (DebugView::Occlusion, [155.0; 3]),
        (DebugView::Roughness, [120.0; 3]),
        (DebugView::Metallic, [100.0; 3]),
    ] {
        rig.inspect(&mut stage, debug, 4).assert(2, 2, expected);
    }
}

#[test]
fn an_unlit_material_shows_its_colour_in_the_lit_picture() {
    let mut stage =
        swatch::stage(square(1), Material { unlit: true, ..colored_by(blocky(TextureRef::new(0))) }, [quarters()]);
    let shown = rig().inspect(&mut stage, DebugView::Shaded, 2);
    (0..4).for_each(|index| shown.assert(index % 2, index / 2, quarter(index as usize)));
}

#[test]
fn textures_follow_their_uv_set_transform_and_wrap_modes() {
    let mut mesh = square(1);
    mesh.uvs[1] = mesh.uvs[0].iter().map(|uv| Vec2::new(uv.y, uv.x)).collect();
    let mut stage = swatch::stage(mesh, Material::default(), [quarters()]);
    let plain = blocky(stage.ids.textures[0].into());
    let twice = |wrap| TextureRef {
        transform: Affine2::from_scale(Vec2::new(2.0, 1.0)),
        sampler: Sampler { wrap: [wrap, Wrap::Repeat], ..plain.sampler },
        ..plain
    };
    let turned = Affine2::from_cols(Vec2::Y, Vec2::NEG_X, Vec2::X);
    let mut rig = rig();
    // The quarters that show along the top of the picture.
    for (texture, top_row) in [
        (plain, [0, 0, 1, 1]),
        (TextureRef { uv_set: 1, ..plain }, [0, 0, 2, 2]),
        (TextureRef { transform: turned, ..plain }, [1, 1, 3, 3]),
        (twice(Wrap::Repeat), [0, 1, 0, 1]),
        (twice(Wrap::Mirror), [0, 1, 1, 0]),
        (twice(Wrap::Clamp), [0, 1, 1, 1]),
    ] {
        stage.scene.set_material(stage.ids.materials[0], &colored_by(texture)).unwrap();
        let shown = rig.inspect(&mut stage, BaseColor, 16);
        (0..4).for_each(|column| shown.assert(4 * column + 2, 1, quarter(top_row[column as usize])));
    }
}

#[test]
fn derivatives_choose_the_mip_whose_texels_match_the_pixels() {
    let mut rig = rig();
    // Triangles of any size give the same derivatives, up to their very edges.
    for cells in [1, 64] {
        let mut stage = swatch::stage(square(cells), colored_by(TextureRef::new(0)), [checker(32)]);
        let (sharp, blurred) = (rig.inspect(&mut stage, BaseColor, 32), rig.inspect(&mut stage, BaseColor, 11));
        for (x, y) in (0..11).flat_map(|x| (0..11).map(move |y| (x, y))) {
            assert_eq!(sharp.at(x, y).x > 240.0, (x ^ y) & 1 == 1, "{cells} cells, at {x},{y}");
            assert_eq!(sharp.at(x, y).x < 60.0, (x ^ y) & 1 == 0, "{cells} cells, at {x},{y}");
            blurred.assert(x, y, [188.0; 3]);
        }
    }
}

#[test]
fn a_seam_between_parts_of_an_atlas_smears_nothing() {
    // The two triangles show the middles of two quarters, squeezed along one axis.
    let whole = square(1);
    let corner = |at: usize| whole.indices[at] as usize;
    let uv = |at: usize| whole.uvs[0][corner(at)] * Vec2::new(0.25, 0.1) + if at < 3 { 0.125 } else { 0.625 };
    let mesh = Triangles {
        positions: (0..6).map(|at| whole.positions[corner(at)]).collect(),
        indices: (0..6).collect(),
        uvs: [(0..6).map(uv).collect(), vec![]],
        ..Triangles::default()
    };
    let atlas = painted(256, |x, y| QUARTERS[(y / 128 * 2 + x / 128) as usize]);
    let shown = rig().inspect(&mut swatch::stage(mesh, colored_by(TextureRef::new(0)), [atlas]), BaseColor, 16);
    for (x, y) in (0..16).flat_map(|x| (0..16).map(move |y| (x, y))).filter(|(x, y)| x + y != 15) {
        shown.assert(x, y, quarter(if x + y > 15 { 0 } else { 3 }));
    }
}

#[test]
fn past_the_budget_the_largest_textures_lose_their_finest_mips_until_it_rises() {
    let material = Material {
        emissive: Vec3::ONE,
        emissive_texture: Some(blocky(TextureRef::new(1))),
        ..colored_by(blocky(TextureRef::new(0)))
    };
    let (mut rig, mut stage) = (rig(), swatch::stage(square(1), material, [checker(16), checker(4)]));
    let whole = 4 * (256 + 64 + 16 + 4 + 1) + 4 * (16 + 4 + 1);
    for (budget, bytes, corner) in
        [(Some(whole), whole, 0.0), (Some(whole - 1), whole - 1024, 188.0), (None, whole, 0.0)]
    {
        stage.scene.set_texture_budget(budget);
        rig.inspect(&mut stage, BaseColor, 32).assert(0, 0, [corner; 3]);
        rig.inspect(&mut stage, DebugView::Emissive, 32).assert(0, 0, [0.0; 3]);
        assert_eq!(stage.scene.texture_bytes(), bytes);
    }
}

#[test]
fn textures_and_materials_change_between_frames_and_free_their_memory() {
    let (mut rig, mut stage) = (rig(), swatch::stage(square(1), colored_by(TextureRef::new(0)), [checker(64)]));
    let (texture, material) = (stage.ids.textures[0], stage.ids.materials[0]);
    rig.inspect(&mut stage, BaseColor, 4).assert(0, 0, [188.0; 3]);

    stage.scene.set_texture(texture, &painted(3, |_, _| QUARTERS[1])).unwrap();
    // What an abandoned frame was to upload still arrives.
    let cairn_tests::Rig { renderer, gpu } = &mut *rig;
    renderer.draw(&mut gpu.graph.begin_frame().unwrap(), &mut stage.scene, &mut view(&stage.camera, [4, 4])).unwrap();
    rig.inspect(&mut stage, BaseColor, 4).assert(0, 0, quarter(1));
    assert_eq!(stage.scene.texture_bytes(), 4 * (9 + 1));

    assert!(matches!(stage.scene.remove_texture(texture), Err(Error::InUse("texture"))));
    stage.scene.set_material(material, &Material::default()).unwrap();
    stage.scene.remove_texture(texture).unwrap();
    rig.inspect(&mut stage, BaseColor, 4).assert(0, 0, [255.0; 3]);
    assert_eq!(stage.scene.texture_bytes(), 0);

    assert!(matches!(stage.scene.remove_material(material), Err(Error::InUse("material"))));
    stage.remove(0);
    stage.scene.remove_mesh(stage.ids.meshes[0]).unwrap();
    stage.scene.remove_material(material).unwrap();
}

#[test]
fn stale_handles_and_senseless_values_are_refused() {
    let mut scene = Scene::new();
    let (texture, material) =
        (scene.add_texture(&quarters()).unwrap(), scene.add_material(&Material::default()).unwrap());
    scene.remove_texture(texture).unwrap();
    scene.remove_material(material).unwrap();
    let (successor, _) = (scene.add_texture(&quarters()).unwrap(), scene.add_material(&Material::default()).unwrap());

    assert!(matches!(scene.add_material(&colored_by(texture.into())), Err(Error::NotInScene("texture"))));
    assert!(matches!(scene.set_material(material, &Material::default()), Err(Error::NotInScene("material"))));
    for broken in
        [Texture::new(0, 0, vec![]), Texture::new(2, 2, vec![0; 15]), Texture::new(1 << 31, 1 << 31, vec![0; 4])]
    {
        assert!(matches!(scene.add_texture(&broken), Err(Error::Invalid(_))));
    }
    for broken in [
        Material { roughness: f32::NAN, ..Material::default() },
        colored_by(TextureRef { uv_set: 2, ..successor.into() }),
    ] {
        assert!(matches!(scene.add_material(&broken), Err(Error::Invalid(_))));
    }
}

#[test]
fn each_of_thousands_of_materials_shows_its_own_texture() {
    const SIDE: u32 = 48;
    let color = |index: u32| [(index % SIDE * 5) as u8, (index / SIDE * 5) as u8, 77, 255];
    let mut mesh = square(SIDE);
    mesh.materials = (0..2 * SIDE * SIDE).map(|triangle| (triangle / 2) as u16).collect();
    let mut model = scenes::model([], [(0, DAffine3::IDENTITY)], swatch::facing(5.0));
    model.meshes = vec![ModelMesh::new("", mesh, (0..SIDE * SIDE).collect())];
    model.textures = (0..SIDE * SIDE).map(|index| painted(1, |_, _| color(index))).collect();
    model.materials = (0..SIDE * SIDE).map(|index| colored_by(TextureRef::new(index))).collect();

    let shown = rig().inspect(&mut Stage::new(model), BaseColor, SIDE);
    for index in 0..SIDE * SIDE {
        shown.assert(index % SIDE, SIDE - 1 - index / SIDE, Vec4::from(color(index).map(f32::from)).truncate());
    }
}
