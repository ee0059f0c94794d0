//! Draws a mesh of your own to `first_picture.png`.

use cairn_renderer::glam::{DAffine3, DVec3, dvec3, uvec2, vec3, vec4};
use cairn_renderer::model::{Material, Projection};
use cairn_renderer::{BuildOptions, Camera, Gpu, GpuDesc, Instance, Mesh, Renderer, Scene, Triangles, View};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let positions = vec![vec3(0., 1., 0.), vec3(-1., -1., 1.), vec3(1., -1., 1.), vec3(0., -1., -1.)];
    let indices = vec![0, 1, 2, 0, 2, 3, 0, 3, 1, 1, 3, 2];
    let mesh = Mesh::build(&Triangles { positions, indices, ..Triangles::default() }, &BuildOptions::default())?;

    let mut scene = Scene::new();
    let orange = scene.add_material(&Material { base_color: vec4(0.9, 0.3, 0.05, 1.), ..Material::default() })?;
    let mesh = scene.add_mesh(&mesh, &[orange])?;
    scene.add_instance(&Instance::new(mesh, DAffine3::IDENTITY))?;

    let mut gpu = Gpu::new(&GpuDesc::default())?;
    let mut renderer = Renderer::new(gpu.graph.device(), gpu.features())?;
    renderer.calibrate(&mut gpu.graph)?;
    let camera = Camera::looking_at(dvec3(3., 1., 3.), DVec3::ZERO, Projection::default());
    let picture = renderer.capture(&mut gpu.graph, &mut scene, &mut View::new(camera, uvec2(640, 480)))?;

    let mut png = png::Encoder::new(std::fs::File::create("first_picture.png")?, picture.size.x, picture.size.y);
    png.set_color(png::ColorType::Rgba);
    Ok(png.write_header()?.write_image_data(&picture.pixels)?)
}
