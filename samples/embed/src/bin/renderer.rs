//! The whole renderer between passes of the engine's own: Cairn draws a ball, and the engine a triangle through it.

use std::f32::consts::{PI, TAU};

use anyhow::Result;
use ash::vk;
use cairn_embed::{DeviceRecipe, Flags, Pipeline, Program, Vertex};
use cairn_framegraph::{self as graph, BufferDesc, DepthLoad, Device, Frame, ImageHandle, Load};
use cairn_renderer::{
    BuildOptions, Camera, ComputeRaster, Features, Instance, Mesh, Renderer, Scene, Triangles, View,
    model::{Material, Projection},
};
use clap::Parser;
use glam::{DAffine3, DQuat, DVec3, UVec2, Vec3};

/// The ball has radius 1 and sits at the origin.
const EYE: DVec3 = DVec3::new(0.0, 0.0, 4.0);
const CORNERS: [DVec3; 3] = [DVec3::new(-1.6, -1.0, -0.6), DVec3::new(1.6, -0.9, 1.3), DVec3::new(0.2, 1.3, 0.9)];
/// An alpha of 0 asks Cairn's post-processing to show the colour as it is.
const MAGENTA: [f32; 4] = [1.0, 0.0, 1.0, 0.0];

#[derive(Parser)]
struct Setup {
    #[command(flatten)]
    engine: Flags,
    /// Force the compute rasterizer on or off
    #[arg(long)]
    compute_raster: Option<bool>,
}

struct Hybrid {
    renderer: Renderer,
    scene: Scene,
    view: View,
    triangle: Pipeline,
}

fn ball() -> Triangles {
    const RINGS: u32 = 64;
    const SLICES: u32 = 128;
    let point = |index: u32| {
        let (down, around) =
            (PI * (index / SLICES) as f32 / RINGS as f32, TAU * (index % SLICES) as f32 / SLICES as f32);
        Vec3::new(down.sin() * around.sin(), down.cos(), down.sin() * around.cos())
    };
    let quad = |here: u32| {
        let next = here - here % SLICES + (here + 1) % SLICES;
        [here, here + SLICES, next, next, here + SLICES, next + SLICES]
    };
    let positions: Vec<_> = (0..(RINGS + 1) * SLICES).map(point).collect();
    let indices = (0..RINGS * SLICES).flat_map(quad).collect();
    Triangles { normals: positions.clone(), positions, indices, ..Triangles::default() }
}

impl Program for Hybrid {
    type Setup = (ComputeRaster, Features);

    fn create_device(
        (_, features): &mut Self::Setup,
        recipe: DeviceRecipe<'_>,
    ) -> Result<(ash::Device, graph::Features)> {
        *features = Features::supported(recipe.entry, recipe.instance, recipe.physical)?;
        let mut request = features.request();
        request.extensions.extend(recipe.extensions);
        // SAFETY: the device supports what the renderer asks for.
        let device = unsafe { request.create_device(recipe.instance, recipe.physical, recipe.info) }?;
        Ok((device, graph::Features { device_address: true, mesh_shader: features.mesh_shaders, ..Default::default() }))
    }

    fn new((compute_raster, features): Self::Setup, device: &Device) -> Result<Self> {
        let mut scene = Scene::new();
        let material = scene.add_material(&Material { metallic: 0.0, roughness: 0.4, ..Material::default() })?;
        let mesh = scene.add_mesh(&Mesh::build(&ball(), &BuildOptions::default())?, &[material])?;
        scene.add_instance(&Instance::new(mesh, DAffine3::IDENTITY))?;

        let camera = Camera::looking_at(EYE, DVec3::ZERO, Projection::Perspective { fov_y: 0.8, near: 0.1 });
        let mut view = View::new(camera, UVec2::ONE);
        view.settings.compute_raster = compute_raster;
        view.settings.lod_error = 0.1;
        // An engine that draws on top does its own anti-aliasing afterwards, with `Camera::jitter`.
        view.settings.picture.antialiasing = false;
        let triangle = Pipeline::triangles(device, vk::Format::R16G16B16A16_SFLOAT, vk::SampleCountFlags::TYPE_1)?;
        Ok(Self { renderer: Renderer::new(device, features)?, scene, view, triangle })
    }

    fn draw<'a>(&'a mut self, frame: &mut Frame<'a>, target: &mut ImageHandle, seconds: f32) -> Result<()> {
        let Self { renderer, scene, view, triangle } = self;
        let extent = frame.image_desc(target)?.extent;
        view.size = UVec2::new(extent.width, extent.height);

        let clip_from_world = view.camera.clip_from_world(view.size, DVec3::ZERO);
        let place = |corner: DVec3| clip_from_world * (DQuat::from_rotation_y(seconds.into()) * corner).extend(1.0);
        let corners = CORNERS.map(|corner| Vertex { clip: place(corner).as_vec4().into(), color: MAGENTA });
        let mut vertices = frame.buffer("triangle", BufferDesc::array::<Vertex>(3));
        frame.upload(&mut vertices, 0, bytemuck::bytes_of(&corners))?;

        let mut drawn = renderer.draw(frame, scene, view)?;

        let mut pass = frame.pass("triangle");
        let vertices = pass.read(&vertices, graph::Vertex);
        pass.color(&mut drawn.color, Load::Keep);
        pass.depth(&mut drawn.depth, DepthLoad::Keep);
        pass.record(move |cx| triangle.draw(cx, vertices));

        Ok(renderer.post_process(frame, view, &drawn.color, target)?)
    }
}

impl Drop for Hybrid {
    fn drop(&mut self) {
        if let Ok(stats) = self.view.wait_for_stats() {
            let edge = stats.compute_raster_edge;
            eprintln!("Cairn drew {} triangles, those of up to {edge} pixels in compute", stats.drawn_triangles);
        }
    }
}

fn main() -> Result<()> {
    let Setup { engine, compute_raster } = Setup::parse();
    let compute_raster =
        compute_raster.map_or(ComputeRaster::Auto, |on| if on { ComputeRaster::On } else { ComputeRaster::Off });
    cairn_embed::run::<Hybrid>(&engine, (compute_raster, Features::default()))
}
