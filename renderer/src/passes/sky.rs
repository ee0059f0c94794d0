//! Turns a scene's sky into what lighting reads: a reflection map and spherical harmonics. Runs when the sky changes.

use ash::vk;
use cairn_framegraph::{
    Buffer, BufferDesc, BufferHandle, COMPUTE, Device, Frame, Image, ImageDesc, ImageHandle, Part, Sampled, Storage,
};
use cairn_shaders::layout::lighting::{self as layout, Ambient, REFLECTION_LEVELS, SkyPush, TILE};
use cairn_shaders::{AMBIENT_COMP, CLEAR_SKY_COMP, REFLECTIONS_COMP, SCATTERING_COMP, Shader};

use super::lighting::COLOR_FORMAT;
use crate::cached::Cached;
use crate::{Environment, Error, Renderer, Result, Sky};

const USAGE: vk::ImageUsageFlags =
    vk::ImageUsageFlags::from_raw(vk::ImageUsageFlags::SAMPLED.as_raw() | vk::ImageUsageFlags::STORAGE.as_raw());
const REFLECTIONS: ImageDesc = ImageDesc::d2(COLOR_FORMAT, 512, 256).mips(REFLECTION_LEVELS).usage(USAGE);
const CLEAR_SKY: ImageDesc = ImageDesc::d2(COLOR_FORMAT, 64, 64).usage(USAGE);
const SCATTERING: ImageDesc = ImageDesc::d2(COLOR_FORMAT, 64, 8);
/// The mip of the reflection map that diffuse light is summed from.
const AMBIENT_LEVEL: u32 = 2;

/// What a scene keeps of its sky.
pub(crate) struct SkyCache {
    ambient: Cached<Buffer, Environment>,
    reflections: Image,
    image: Option<Image>,
}

/// The same within a frame.
pub(crate) struct SkyMaps {
    pub sky: layout::Sky,
    pub ambient: BufferHandle,
    pub reflections: ImageHandle,
    /// What [`layout::Sky::image`] names, for the kinds that have one.
    pub image: Option<ImageHandle>,
}

impl SkyCache {
    fn new(device: &Device) -> Result<Self> {
        let ambient = Cached::new(device.create_buffer("ambient light", BufferDesc::array::<Ambient>(1))?);
        Ok(Self { ambient, reflections: device.create_image("reflections", REFLECTIONS)?, image: None })
    }
}

pub(crate) fn add<'a>(
    renderer: &'a Renderer,
    frame: &mut Frame<'a>,
    environment: &Environment,
    cache: &mut Option<SkyCache>,
) -> Result<SkyMaps> {
    let cache = match cache {
        Some(cache) => cache,
        none => none.insert(SkyCache::new(frame.device())?),
    };
    let held = cache.ambient.key(frame);
    let is_same_sky = held.is_some_and(|held| held.sky == environment.sky);
    let is_current =
        is_same_sky && held.is_some_and(|held| (held.to_sun, held.sun) == (environment.to_sun, environment.sun));
    if !is_same_sky {
        let image = image_desc(renderer, &environment.sky)?.map(|desc| frame.device().create_image("sky", desc));
        cache.image = image.transpose()?;
    }
    let mut maps = SkyMaps {
        sky: environment.layout(),
        ambient: frame.import(&cache.ambient.resource),
        reflections: frame.import(&cache.reflections),
        image: cache.image.as_ref().map(|image| frame.import(image)),
    };
    if is_current {
        return Ok(maps);
    }

    let frame = &mut frame.scope("sky");
    let mut passes = Passes { renderer, frame, sky: maps.sky };
    match (&environment.sky, &mut maps.image) {
        (Sky::Panorama(panorama), Some(image)) if !is_same_sky => {
            passes.frame.upload_image(image, bytemuck::cast_slice(&panorama.texels))?;
        }
        (Sky::Atmosphere(_), Some(image)) => {
            let mut scattering = passes.frame.image("scattering", SCATTERING);
            passes.fill("scattering", &SCATTERING_COMP, None, &mut scattering, 0);
            passes.fill("clear sky", &CLEAR_SKY_COMP, Some(scattering.part()), image, 0);
        }
        _ => {}
    }
    let finer = passes.frame.import(&cache.reflections);
    for level in 0..REFLECTION_LEVELS {
        let source = if level == 0 { maps.image.as_ref().map(ImageHandle::part) } else { Some(finer.mip(level - 1)) };
        passes.fill("reflections", &REFLECTIONS_COMP, source, &mut maps.reflections, level);
    }
    passes.sum_ambient(&maps.reflections, &mut maps.ambient);
    cache.ambient.set_key(frame, environment.clone());
    Ok(maps)
}

fn image_desc(renderer: &Renderer, sky: &Sky) -> Result<Option<ImageDesc>> {
    let largest = renderer.properties.limits.max_image_dimension2_d;
    match sky {
        Sky::Panorama(panorama) if panorama.size.max_element() > largest => {
            Err(Error::Invalid(format!("the panorama is wider than the {largest} texels that this device can sample")))
        }
        Sky::Panorama(panorama) => {
            let desc = ImageDesc::d2(vk::Format::E5B9G9R9_UFLOAT_PACK32, panorama.size.x, panorama.size.y);
            Ok(Some(desc.usage(vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_DST)))
        }
        Sky::Atmosphere(_) => Ok(Some(CLEAR_SKY)),
        Sky::Studio | Sky::Uniform(_) => Ok(None),
    }
}

struct Passes<'f, 'a> {
    renderer: &'a Renderer,
    frame: &'f mut Frame<'a>,
    sky: layout::Sky,
}

impl Passes<'_, '_> {
    /// Runs `shader` for each texel of one mip. `source` also stands in for the sky's image.
    fn fill(
        &mut self,
        name: &str,
        shader: &'static Shader,
        source: Option<Part<&ImageHandle>>,
        target: &mut ImageHandle,
        level: u32,
    ) {
        let (pipelines, sky) = (&self.renderer.pipelines, self.sky);
        let pipeline = pipelines.compute(shader, &[]);
        let mut pass = self.frame.pass(name);
        let source = source.map(|source| pass.read(source, Sampled(COMPUTE)));
        let target = pass.overwrite(target.mip_mut(level), Storage(COMPUTE));
        pass.record(move |cx| {
            let source = source.map_or(Ok(0), |source| pipelines.bindless.sampled(cx, source))?;
            let (sky, extent) = (layout::Sky { image: source, ..sky }, cx.extent(target));
            let push =
                SkyPush { sky, source, target: pipelines.bindless.storage(cx, target)?, level, ..Default::default() };
            pipeline.dispatch(cx, &push, [extent.width / TILE, extent.height / TILE])
        });
    }

    fn sum_ambient(&mut self, reflections: &ImageHandle, ambient: &mut BufferHandle) {
        let (pipelines, sky) = (&self.renderer.pipelines, self.sky);
        let pipeline = pipelines.compute(&AMBIENT_COMP, &[]);
        let mut pass = self.frame.pass("ambient");
        let source = pass.read(reflections.mip(AMBIENT_LEVEL), Sampled(COMPUTE));
        let ambient = pass.overwrite(ambient, Storage(COMPUTE));
        pass.record(move |cx| {
            let (source, ambient) = (pipelines.bindless.sampled(cx, source)?, cx.address(ambient).into());
            pipeline.dispatch(cx, &SkyPush { sky, source, ambient, ..Default::default() }, [1, 1])
        });
    }
}
