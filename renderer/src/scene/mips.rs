//! Mip chains, filtered as the texture's use demands.

use std::sync::LazyLock;

use cairn_meshlet::model::Texture;
use glam::{UVec2, Vec2, Vec4};
use rayon::prelude::*;

/// What a texture's bytes mean to a material.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Content {
    /// Four linear numbers.
    Data,
    /// sRGB, whatever the alpha.
    Color,
    /// sRGB that counts as much as its alpha.
    Blended,
    /// The same, and texels show from this alpha up.
    Masked(u8),
}

/// Some levels of a texture, finest first.
pub(super) struct Mips {
    /// Of the first.
    pub size: UVec2,
    /// Packed one after another.
    pub texels: Vec<Texel>,
    /// The last of them in which a mask covers as much as it does at full size.
    pub last_faithful: u32,
}

type Texel = [u8; 4];

/// How far a level's coverage may be from that of the full size, as a share of it or of what it leaves open.
const COVERAGE_TOLERANCE: f32 = 0.04;
/// Steps in the table from linear values to sRGB: five to each step of sRGB, even near black.
const LINEAR_STEPS: f32 = 16383.0;

static LINEAR_FROM_SRGB: LazyLock<[f32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|byte| match byte as f32 / 255.0 {
        srgb @ ..=0.04045 => srgb / 12.92,
        srgb => ((srgb + 0.055) / 1.055).powf(2.4),
    })
});

static SRGB_FROM_LINEAR: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let borders: Vec<f32> = LINEAR_FROM_SRGB.windows(2).map(|pair| (pair[0] + pair[1]) / 2.0 * LINEAR_STEPS).collect();
    (0..=LINEAR_STEPS as u32).map(|step| borders.partition_point(|&border| border < step as f32) as u8).collect()
});

/// The size of each level, down to one texel.
pub(super) fn level_sizes(texture: &Texture) -> impl Iterator<Item = UVec2> + use<> {
    let halve = |&size: &UVec2| (size != UVec2::ONE).then(|| (size / 2).max(UVec2::ONE));
    std::iter::successors(Some(UVec2::new(texture.width, texture.height)), halve)
}

impl Mips {
    /// Every level after the first `dropped`.
    pub(super) fn new(texture: &Texture, content: Content, dropped: u32) -> Self {
        let sizes: Vec<UVec2> = level_sizes(texture).collect();
        let full: &[Texel] = texture.pixels.as_chunks().0;
        let (coarser, last_faithful) = match content {
            Content::Masked(cutoff) => masked_levels(full, &sizes, cutoff),
            _ => (coarser_levels(full, &sizes, content), sizes.len() as u32 - 1),
        };
        let levels: Vec<&[Texel]> = std::iter::once(full).chain(coarser.iter().map(Vec::as_slice)).collect();
        Self {
            size: sizes[dropped as usize],
            texels: levels[dropped as usize..].concat(),
            last_faithful: last_faithful.saturating_sub(dropped),
        }
    }
}

fn coarser_levels(full: &[Texel], sizes: &[UVec2], content: Content) -> Vec<Vec<Texel>> {
    let mut levels: Vec<Vec<Texel>> = Vec::new();
    for pair in sizes.windows(2) {
        levels.push(shrink(levels.last().map_or(full, Vec::as_slice), pair[0], pair[1], content));
    }
    levels
}

/// The coarser levels of a mask, and the last faithful one. Their alpha starts as the share of texels that show, so no
/// scale can reveal a region that is just under the cutoff.
fn masked_levels(full: &[Texel], sizes: &[UVec2], cutoff: u8) -> (Vec<Vec<Texel>>, u32) {
    let shown: Vec<Texel> = full.iter().map(|&[r, g, b, a]| [r, g, b, if a >= cutoff { 255 } else { 0 }]).collect();
    let (mut levels, means) =
        rayon::join(|| coarser_levels(&shown, sizes, Content::Blended), || coarser_levels(full, sizes, Content::Data));
    let wanted = Probes::new(full, full, sizes[0]).coverage(1.0, cutoff);
    let each = levels.par_iter_mut().zip(means).zip(&sizes[1..]);
    let kept: Vec<bool> =
        each.map(|((texels, means), &size)| keep_coverage(texels, &means, size, cutoff, wanted)).collect();
    (levels, kept.iter().take_while(|&&kept| kept).count() as u32)
}

/// The texels along one axis that a texel of the next level covers, and the share of each. An odd size takes three.
fn taps(index: u32, from: u32, to: u32) -> impl Iterator<Item = (usize, f32)> + Clone {
    let (count, weights) = match from - to {
        0 => (1, [1.0; 3]),
        half if half == to => (2, [0.5; 3]),
        _ => (3, [to - index, to, index + 1].map(|share| share as f32 / from as f32)),
    };
    (2 * index as usize..).zip(weights).take(count)
}

fn shrink(texels: &[Texel], from: UVec2, to: UVec2, content: Content) -> Vec<Texel> {
    let (linear, srgb) = (&*LINEAR_FROM_SRGB, &*SRGB_FROM_LINEAR);
    let mut shrunk = vec![[0; 4]; to.element_product() as usize];
    shrunk.par_chunks_mut(to.x as usize).enumerate().with_min_len(32).for_each(|(y, row)| {
        let rows = taps(y as u32, from.y, to.y);
        for (x, target) in (0..).zip(row) {
            let (mut sum, mut total) = (Vec4::ZERO, Vec4::ZERO);
            for (row, height) in rows.clone() {
                for (column, width) in taps(x, from.x, to.x) {
                    let texel = texels[row * from.x as usize + column];
                    let [r, g, b] = [0, 1, 2].map(|channel| linear[usize::from(texel[channel])]);
                    let alpha = f32::from(texel[3]);
                    let (value, weight) = match content {
                        Content::Data => (Vec4::from(texel.map(f32::from)), Vec4::ONE),
                        Content::Color => (Vec4::new(r, g, b, alpha), Vec4::ONE),
                        // What cannot be seen lends its colour only where nothing can.
                        _ => (Vec4::new(r, g, b, alpha), Vec4::splat(alpha + 0.01).with_w(1.0)),
                    };
                    sum += value * weight * (width * height);
                    total += weight * (width * height);
                }
            }
            let mean = sum / total;
            *target = mean.to_array().map(|value| (value + 0.5) as u8);
            if content != Content::Data {
                (0..3).for_each(|channel| target[channel] = srgb[(mean[channel] * LINEAR_STEPS + 0.5) as usize]);
            }
        }
    });
    shrunk
}

/// The most alpha that scaling may give a texel. One that shows all over keeps its mean, which vertex alpha may fade.
fn ceiling(share: Texel, mean: Texel) -> f32 {
    f32::from(if share[3] == 255 { mean[3] } else { 255 })
}

/// Scales a level's alpha so that about `wanted` of it passes `cutoff`, and says whether that could be done.
fn keep_coverage(texels: &mut [Texel], means: &[Texel], size: UVec2, cutoff: u8, wanted: f32) -> bool {
    let probes = Probes::new(texels, means, size);
    // A bisection of the scale's logarithm, which remembers the best that it met.
    let (mut exponent, mut step) = (0.0f32, 3.0);
    let (mut best, mut least_error) = (1.0, f32::INFINITY);
    for _ in 0..10 {
        let excess = probes.coverage(exponent.exp2(), cutoff) - wanted;
        if excess.abs() < least_error {
            (best, least_error) = (exponent.exp2(), excess.abs());
        }
        exponent -= step * excess.signum();
        step /= 2.0;
    }
    for (texel, &mean) in texels.iter_mut().zip(means) {
        texel[3] = (f32::from(texel[3]) * best + 0.5).min(ceiling(*texel, mean)) as u8;
    }
    least_error <= COVERAGE_TOLERANCE * wanted.min(1.0 - wanted)
}

/// Evenly spread points of a level: the four alphas around each, their ceilings, and their bilinear weights.
struct Probes(Vec<[Vec4; 3]>);

impl Probes {
    fn new(texels: &[Texel], means: &[Texel], size: UVec2) -> Self {
        let probe = |index: u32| {
            // Multiples of the plastic number's reciprocal and its square fall in step with no pattern.
            let spot = UVec2::new(0xc13f_a9a9, 0x91e1_0da5).wrapping_mul(UVec2::splat(index));
            let point = (spot >> 8u32).as_vec2() / (1 << 24) as f32 * size.as_vec2();
            let (Vec2 { x, y }, first) = (point.fract(), point.as_uvec2());
            let around = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|corner| {
                let texel = (first + corner) % size;
                texel.y as usize * size.x as usize + texel.x as usize
            });
            [
                around.map(|at| f32::from(texels[at][3])).into(),
                around.map(|at| ceiling(texels[at], means[at])).into(),
                Vec4::new(1.0 - x, x, 1.0 - x, x) * Vec4::new(1.0 - y, 1.0 - y, y, y),
            ]
        };
        Self((0..(4 * texels.len()).clamp(1 << 10, 1 << 15) as u32).map(probe).collect())
    }

    /// The share that passes `cutoff` once the alphas are scaled and stored as bytes.
    fn coverage(&self, scale: f32, cutoff: u8) -> f32 {
        let passes = |&&[alphas, ceilings, weights]: &&[Vec4; 3]| {
            (alphas * scale).round().min(ceilings).dot(weights) >= f32::from(cutoff) - 0.01
        };
        self.0.iter().filter(passes).count() as f32 / self.0.len() as f32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn painted(width: u32, height: u32, paint: impl Fn(u32, u32) -> Texel) -> Texture {
        Texture::new(width, height, (0..width * height).flat_map(|index| paint(index % width, index / width)).collect())
    }

    fn last_texel(texture: &Texture, content: Content) -> Texel {
        *Mips::new(texture, content, 0).texels.last().unwrap()
    }

    #[test]
    fn black_and_white_average_to_half_the_light_in_srgb_and_half_the_number_in_data() {
        let checker = painted(8, 8, |x, y| [[0, 0, 0, 255], [255; 4]][((x ^ y) & 1) as usize]);
        assert_eq!(last_texel(&checker, Content::Color), [188, 188, 188, 255]);
        assert_eq!(last_texel(&checker, Content::Data), [128, 128, 128, 255]);
    }

    #[test]
    fn a_flat_colour_stays_exactly_itself() {
        for byte in 0..=255 {
            assert_eq!(last_texel(&painted(7, 5, |_, _| [byte; 4]), Content::Blended), [byte; 4]);
        }
    }

    #[test]
    fn odd_sizes_lose_no_texel() {
        for lit in 0..5 {
            let line = painted(5, 1, |x, _| [if x == lit { 250 } else { 0 }; 4]);
            assert_eq!(last_texel(&line, Content::Data), [50; 4]);
        }
    }

    #[test]
    fn hidden_texels_lend_their_colour_only_to_opaque_materials() {
        let half_hidden = painted(2, 1, |x, _| [[255, 0, 0, 255], [0, 255, 0, 0]][x as usize]);
        assert_eq!(last_texel(&half_hidden, Content::Blended), [255, 0, 0, 128]);
        assert_eq!(last_texel(&half_hidden, Content::Color), [188, 188, 0, 128]);
    }

    #[test]
    fn regions_just_over_and_under_the_cutoff_stay_on_their_sides() {
        // Beside them are thin lines, whose coverage needs the alpha scaled up.
        let alpha = |x: u32| {
            [127, 129, 0, 0].map(|flat| if x >= 32 && x.is_multiple_of(8) { 255 } else { flat })[x as usize / 16]
        };
        let level = Mips::new(&painted(64, 64, |x, _| [255, 255, 255, alpha(x)]), Content::Masked(128), 2);
        assert_eq!([1, 5].map(|x| level.texels[x][3]), [0, 129]);
        assert!(level.texels[10][3] >= 128);
    }

    #[test]
    fn a_mask_is_trusted_only_while_its_pattern_survives() {
        let bars = painted(64, 64, |x, _| [255, 255, 255, if x % 16 < 4 { 255 } else { 0 }]);
        // Level 3 has two texels to each bar and gap, and level 4 is flat.
        assert_eq!(Mips::new(&bars, Content::Masked(128), 0).last_faithful, 3);
        assert_eq!(Mips::new(&bars, Content::Masked(128), 2).last_faithful, 1);
    }
}
