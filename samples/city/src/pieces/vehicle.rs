//! Cars, buses and boats, all heading +z.

use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, Quat, Vec2, Vec3, vec3};

use crate::{
    palette::{IRON, Paint, Surface, matte},
    shape::{Shape, circle, spaced},
};

const BODY: Paint = Paint::new(Surface::Lacquer, 0xffffff).smoothed();
const GLASS: Paint = Paint::new(Surface::Glass, 0x9aa0a4).smoothed();

/// A hull of rounded-square sections, each given as z, half width, bottom and top. `taper` narrows it upwards.
fn hull(shape: &mut Shape, paint: Paint, taper: f32, sections: &[[f32; 4]]) {
    let ring = |&[z, half, bottom, top]: &[f32; 4]| {
        circle(1.0, 24).map(move |p| {
            let p = p.signum() * p.abs().powf(0.35);
            let up = p.y * 0.5 + 0.5;
            vec3(p.x * half * (1.0 - taper * up), bottom + (top - bottom) * up, z)
        })
    };
    shape.loft(paint, 24, sections.iter().flat_map(ring));
}

fn running_gear(shape: &mut Shape, size: Vec2, wheel: f32, lights: f32) {
    for side in [-1.0, 1.0] {
        for z in [-0.6 * size.y, 0.62 * size.y] {
            let axle = Quat::from_rotation_z(-side * FRAC_PI_2);
            let frame =
                Affine3A::from_scale_rotation_translation(Vec3::splat(wheel), axle, vec3(side * size.x, wheel, z));
            shape.within(frame, |shape| {
                let tyre = [[0.9, -0.6], [1.0, -0.5], [1.0, 0.0], [0.9, 0.1], [0.68, 0.1], [0.62, 0.02]];
                shape.lathe(matte(0x1c1c1e).smoothed(), [0.0; 3], 18, &tyre);
                shape.around(5, |shape| {
                    shape.prism(matte(0xc0c2c4), &[[0.0, 0.0], [0.66, 0.0], [0.66, 0.07], [0.0, 0.12]], -0.1, 0.1)
                });
            });
        }
        for (surface, z) in [(Surface::Lamp, size.y - 0.1), (Surface::RedLight, 0.08 - size.y)] {
            let centre = vec3(side * size.x * 0.6, lights, z);
            shape.ball(Paint::new(surface, 0xffffff).smoothed(), centre, vec3(0.2, 0.07, 0.12), 8);
        }
    }
    shape.block(IRON, [0.0, lights - 0.26, 0.0], [size.x, 0.16, 2.0 * size.y + 0.03]);
}

/// A saloon, hatchback, estate, off-roader or van.
pub(super) fn car(shape: &mut Shape, variant: usize) {
    // Half the length, the heights of waist and roof, and where the rear window and the windscreen start and end.
    let (half, waist, roof, [tail, back, front, nose]) = [
        (2.3, 0.92, 1.42, [-1.65, -0.9, 0.3, 1.15]),
        (1.95, 0.93, 1.47, [-1.85, -1.35, 0.25, 1.1]),
        (2.35, 0.92, 1.45, [-2.22, -1.75, 0.35, 1.2]),
        (2.25, 1.12, 1.72, [-2.15, -1.85, 0.45, 1.1]),
        (2.45, 1.2, 2.05, [-2.36, -2.3, 1.05, 1.75]),
    ][variant % 5];
    let width = 0.9;
    let body = [
        [-half, 0.7, 0.4, waist - 0.14],
        [0.1 - half, 0.84, 0.28, waist - 0.03],
        [0.6 - half, width, 0.2, waist],
        [0.0, width, 0.2, waist],
        [nose, width, 0.2, waist],
        [half - 0.45, 0.88, 0.2, waist - 0.1],
        [half - 0.12, 0.8, 0.24, waist - 0.18],
        [half, 0.62, 0.34, waist - 0.3],
    ];
    hull(shape, BODY, 0.04, &body);
    let low = waist - 0.2;
    let cabin = [
        [tail, 0.76, low, waist],
        [back, 0.86, low, roof - 0.04],
        [front, 0.86, low, roof - 0.04],
        [nose, 0.78, low, waist - 0.02],
    ];
    hull(shape, GLASS, 0.2, &cabin);
    let lid = |z, drop: f32| [z, 0.66, roof - 0.13, roof - drop];
    hull(
        shape,
        BODY,
        0.04,
        &[lid(back - 0.08, 0.05), lid(back + 0.3, 0.0), lid(front - 0.3, 0.0), lid(front + 0.08, 0.05)],
    );
    if variant % 5 == 4 {
        hull(
            shape,
            BODY,
            0.14,
            &[[tail - 0.03, 0.86, low, roof], [back + 0.1, 0.91, low, roof + 0.03], [0.3, 0.91, low, roof + 0.03]],
        );
    }
    for side in [-1.0, 1.0] {
        for (foot, head) in [(tail + 0.1, back), (-0.25, -0.3), (nose - 0.1, front)] {
            let out = if foot == -0.25 { 0.05 } else { 0.0 };
            shape.tube(
                BODY,
                5,
                &[
                    (vec3(side * (0.75 + out), waist - 0.06, foot), 0.05),
                    (vec3(side * (0.61 + out), roof - 0.09, head), 0.045),
                ],
            );
        }
        shape.ball(BODY, vec3(side * 0.94, waist + 0.06, nose - 0.35), vec3(0.11, 0.065, 0.05), 6);
    }
    running_gear(shape, Vec2::new(width, half), 0.2 + waist * 0.13, waist - 0.28);
}

pub(super) fn bus(shape: &mut Shape) {
    let deck = |bottom, top, out: f32| {
        [(-5.2, 1.05), (-5.05, 1.22), (0.0, 1.22), (5.0, 1.22), (5.2, 1.05)]
            .map(|(z, half): (f32, f32)| [z + out * z.signum(), half + out, bottom, top])
    };
    hull(shape, BODY, 0.0, &deck(0.3, 1.5, 0.0));
    hull(shape, Paint { surface: Surface::CoolWindow, ..GLASS }, 0.0, &deck(1.0, 2.9, -0.05));
    hull(shape, BODY, 0.0, &deck(2.5, 3.05, 0.01));
    for (z, x) in spaced(11.0, 1.4).flat_map(|z| [(z, -1.16), (z, 1.16)]) {
        shape.block(IRON, [x, 1.3, z], [0.08, 1.4, 0.14]);
    }
    shape.block(matte(0xd8d8d4), [0.0, 3.0, -1.0], [1.5, 0.25, 3.0]);
    running_gear(shape, Vec2::new(1.2, 5.2), 0.48, 0.8);
}

/// A sightseeing boat, with its waterline at y = 0.
pub(super) fn boat(shape: &mut Shape) {
    let sections = [
        [-9.0, 1.5, -0.4, 0.9],
        [-7.5, 1.9, -0.6, 0.9],
        [4.0, 1.9, -0.6, 0.9],
        [7.0, 1.3, -0.5, 1.05],
        [9.2, 0.1, 0.0, 1.3],
    ];
    hull(shape, BODY, -0.15, &sections);
    shape.block(Paint::new(Surface::WarmWindow, 0xffffff), [0.0, 0.8, -1.5], [3.0, 1.4, 11.0]);
    shape.block(matte(0xe4e2da), [0.0, 2.2, -1.7], [3.4, 0.14, 12.0]);
    shape.block(matte(0xe4e2da), [0.0, 0.8, -1.5], [3.16, 0.5, 11.16]);
    for z in spaced(12.1, 1.1) {
        shape.block(matte(0xe4e2da), [0.0, 0.85, z - 1.5], [3.08, 1.36, 0.14]);
    }
    shape.lathe(IRON, [0.0, 2.3, -4.0], 10, &[[0.3, 0.0], [0.3, 1.0]]);
}
