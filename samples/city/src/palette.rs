//! The city's few materials. Vertex colours and instance tints give the variety.

use cairn_meshlet::model::Material;
use glam::{Vec3, vec3};

use crate::dice::Dice;

/// A material, by its index in the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Surface {
    /// Rough and tinted.
    Wall,
    Matte,
    Glass,
    /// Glass with a light behind it after dark.
    WarmWindow,
    CoolWindow,
    CurtainedWindow,
    /// Tinted curtain-wall glass.
    Mirror,
    LitMirror,
    Metal,
    /// Tinted car paint.
    Lacquer,
    /// Tinted and double-sided.
    Foliage,
    Water,
    Lamp,
    RedLight,
}

/// The materials in the order of [`Surface`], with the lights turned up by `darkness`, from 0 to 1.
pub(crate) fn materials(darkness: f32) -> Vec<Material> {
    let plain = |name: &str, color: Vec3, metallic, roughness| Material {
        name: name.into(),
        base_color: color.extend(1.0),
        metallic,
        roughness,
        ..Material::default()
    };
    let tinted = |material| Material { tinted: true, ..material };
    let lit = |material, color: Vec3| Material { emissive: color * darkness, ..material };
    let glass = |name| plain(name, vec3(0.11, 0.135, 0.16), 0.9, 0.08);
    let mirror = |name| tinted(plain(name, Vec3::ONE, 0.9, 0.1));
    vec![
        tinted(plain("wall", Vec3::ONE, 0.0, 0.9)),
        plain("matte", Vec3::ONE, 0.0, 0.8),
        glass("glass"),
        lit(glass("warm window"), vec3(0.8, 0.44, 0.16)),
        lit(glass("cool window"), vec3(0.5, 0.5, 0.44)),
        lit(glass("curtained window"), vec3(0.3, 0.13, 0.04)),
        mirror("mirror"),
        lit(mirror("lit mirror"), vec3(0.5, 0.38, 0.22)),
        plain("metal", Vec3::ONE, 0.85, 0.42),
        tinted(plain("lacquer", Vec3::ONE, 0.2, 0.25)),
        Material { double_sided: true, ..tinted(plain("foliage", Vec3::ONE, 0.0, 0.75)) },
        plain("water", Vec3::ONE, 0.0, 0.1),
        lit(plain("lamp", Vec3::ONE, 0.0, 0.3), vec3(6.0, 4.2, 2.2)),
        lit(plain("red light", vec3(0.35, 0.01, 0.01), 0.0, 0.3), vec3(3.0, 0.08, 0.04)),
    ]
}

/// How a part is finished.
#[derive(Clone, Copy)]
pub(crate) struct Paint {
    pub(crate) surface: Surface,
    /// Linear.
    pub(crate) color: Vec3,
    /// Whether normals are averaged across edges.
    pub(crate) smooth: bool,
}

impl Paint {
    pub(crate) const fn new(surface: Surface, hex: u32) -> Self {
        Self { surface, color: srgb(hex), smooth: false }
    }

    pub(crate) fn shaded(self, factor: f32) -> Self {
        Self { color: self.color * factor, ..self }
    }

    pub(crate) const fn smoothed(self) -> Self {
        Self { smooth: true, ..self }
    }
}

pub(crate) const WALL: Paint = Paint::new(Surface::Wall, 0xf4f4f4);
pub(crate) const WATER: Paint = Paint::new(Surface::Water, 0x27484a);
pub(crate) const GOLD: Paint = Paint::new(Surface::Metal, 0xe8bc5c);
pub(crate) const IRON: Paint = matte(0x26292b);
pub(crate) const ZINC: Paint = matte(0x858c92);
pub(crate) const COPPER: Paint = matte(0x5c8878);

pub(crate) const fn matte(hex: u32) -> Paint {
    Paint::new(Surface::Matte, hex)
}

/// A pane of a home, which may be lit after dark.
pub(crate) fn window(dice: &mut Dice) -> Paint {
    let surface = match dice.unit() {
        ..0.26 => Surface::WarmWindow,
        ..0.46 => Surface::CurtainedWindow,
        _ => Surface::Glass,
    };
    Paint::new(surface, 0xffffff).shaded(dice.within(0.45..1.0))
}

/// Decodes `0xRRGGBB`, by a cubic that fits the sRGB curve closely and can run in constants.
pub(crate) const fn srgb(hex: u32) -> Vec3 {
    const fn channel(byte: u8) -> f32 {
        let c = byte as f32 / 255.0;
        c * (c * (c * 0.305 + 0.682) + 0.013)
    }
    let [_, red, green, blue] = hex.to_be_bytes();
    vec3(channel(red), channel(green), channel(blue))
}
