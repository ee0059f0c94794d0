//! A generator of your own: grows flowers in a lawn, and writes `flowers.png`.

use std::error::Error;
use std::fs::File;

use cairn_renderer::glam::{DAffine3, DVec3, UVec2, Vec3, vec3};
use cairn_renderer::model::{Material, Projection};
use cairn_renderer::*;

/// As in `flowers.glsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Flowers {
    color: Vec3,
    density: f32,
    height: f32,
}

fn meadow(size: UVec2) -> Result<(Scene, View), Box<dyn Error>> {
    let positions = vec![vec3(-5.0, 0.0, 5.0), vec3(5.0, 0.0, 5.0), vec3(5.0, 0.0, -5.0), vec3(-5.0, 0.0, -5.0)];
    let square = Triangles { positions, indices: vec![0, 1, 2, 0, 2, 3], ..Triangles::default() };
    let mut scene = Scene::new();
    let soil = scene.add_material(&Material { base_color: [0.06, 0.11, 0.03, 1.0].into(), ..Material::default() })?;
    let mesh = scene.add_mesh(&Mesh::build(&square, &BuildOptions::default())?, &[soil])?;
    let ground = [scene.add_instance(&Instance::new(mesh, DAffine3::IDENTITY))?];
    scene.add_grass(&Grass::default(), &ground)?;

    let generator = Generator::compile("flowers.glsl", include_str!("flowers.glsl"), false)?;
    let flowers = Flowers { color: vec3(0.8, 0.03, 0.02), density: 12.0, height: 0.4 };
    let surface = Surface { instances: &ground, material_slot: None, density: flowers.density, reach: flowers.height };
    // SAFETY: the generator reads a `Flowers`, and grows on a surface.
    unsafe { scene.add_procedural(&generator, &flowers, &Site::Surface(surface)) }?;

    let camera = Camera::looking_at(DVec3::new(0.0, 0.9, 4.5), DVec3::new(0.0, 0.0, 1.5), Projection::default());
    Ok((scene, View::new(camera, size)))
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut gpu = Gpu::new(&GpuDesc::default())?;
    let (mut scene, mut view) = meadow(UVec2::new(960, 540))?;
    let renderer = Renderer::new(gpu.graph.device(), gpu.features())?;
    let capture = renderer.capture(&mut gpu.graph, &mut scene, &mut view)?;

    let mut file = png::Encoder::new(File::create("flowers.png")?, capture.size.x, capture.size.y);
    file.set_color(png::ColorType::Rgba);
    file.write_header()?.write_image_data(&capture.pixels)?;
    println!("flowers.png: {} flowers", capture.stats.other_strips);
    Ok(())
}

#[test]
fn both_paths_grow_the_same_flowers() -> Result<(), Box<dyn Error>> {
    let mut gpu = Gpu::new(&GpuDesc { validate: true, ..GpuDesc::default() })?;
    let (mut scene, mut view) = meadow(UVec2::new(96, 54))?;
    let renderer = Renderer::new(gpu.graph.device(), gpu.features())?;
    let [mesh, indirect] = [Path::Mesh, Path::Indirect].map(|path| {
        (view.settings.path, view.settings.picture) = (path, Picture::PLAIN);
        renderer.capture(&mut gpu.graph, &mut scene, &mut view).unwrap()
    });
    let red = |capture: &Capture| capture.pixels.chunks(4).filter(|pixel| pixel[0] / 2 > pixel[1]).count();
    assert!(red(&mesh) > 20 && red(&mesh).abs_diff(red(&indirect)) <= 1, "{} and {}", red(&mesh), red(&indirect));
    assert!(mesh.stats.other_strips > 500 && mesh.stats.other_strips == indirect.stats.other_strips);
    assert_eq!(gpu.validation_log().take(), [""; 0]);
    Ok(())
}
