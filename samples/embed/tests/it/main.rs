//! Both programs, run as a user runs them, under the validation layer.

use std::process::Command;

use glam::{DVec2, DVec3};
use image::RgbaImage;

const GRAPH: &str = env!("CARGO_BIN_EXE_embed-graph");
const RENDERER: &str = env!("CARGO_BIN_EXE_embed-renderer");
const SIZE: [u32; 2] = [160, 120];

/// Returns what the program wrote to standard error. The layer writes to standard output.
fn run(command: &mut Command) -> String {
    command.args(["--validate", "--frames", "3", "--width", &SIZE[0].to_string(), "--height", &SIZE[1].to_string()]);
    // A loader that is older than the driver causes this warning by itself.
    command.env("VK_LAYER_MESSAGE_ID_FILTER", "WARNING-vkGetDeviceProcAddr-device");
    let output = command.env("VK_LAYER_VALIDATE_SYNC", "1").output().unwrap();
    let [layer, program] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(output.status.success() && layer.is_empty(), "{layer}{program}");
    program
}

fn picture(program: &str, flags: &[&str]) -> (RgbaImage, String) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("picture.png");
    let said = run(Command::new(program).args(flags).arg("-o").arg(&path));
    (image::open(path).unwrap().into_rgba8(), said)
}

#[test]
fn the_graph_alone_draws_a_ring() {
    let (picture, _) = picture(GRAPH, &[]);
    for (x, y, pixel) in picture.enumerate_pixels() {
        let radius = (DVec2::new(x.into(), y.into()) - DVec2::new(79.5, 59.5)).length() / 60.0;
        let is_black = pixel.0 == [0, 0, 0, 255];
        assert!(if is_black { !(0.5..0.7).contains(&radius) } else { (0.28..0.92).contains(&radius) }, "{x}, {y}");
    }
}

/// How far along a ray from the eye the triangle and the ball are, where it hits them.
fn trace(pixel: DVec2) -> [Option<f64>; 2] {
    let eye = DVec3::Z * 4.0;
    let [a, b, c] = [DVec3::new(-1.6, -1.0, -0.6), DVec3::new(1.6, -0.9, 1.3), DVec3::new(0.2, 1.3, 0.9)];
    let on_screen = (pixel - DVec2::new(80.0, 60.0)) / 60.0 * 0.4f64.tan();
    let ray = DVec3::new(on_screen.x, -on_screen.y, -1.0).normalize();

    let normal = (b - a).cross(c - a);
    let to_plane = normal.dot(a - eye) / normal.dot(ray);
    let is_inside = [(a, b), (b, c), (c, a)]
        .iter()
        .all(|&(from, to)| (to - from).cross(eye + ray * to_plane - from).dot(normal) > 0.0);
    let nearest = -eye.dot(ray);
    let depth_squared = 1.0 - (eye + ray * nearest).length_squared();
    [is_inside.then_some(to_plane), (depth_squared > 0.0).then(|| nearest - depth_squared.sqrt())]
}

#[test]
fn the_engines_triangle_cuts_the_renderers_ball_with_and_without_the_compute_rasterizer() {
    for in_compute in ["true", "false"] {
        let (picture, said) = picture(RENDERER, &["--compute-raster", in_compute]);
        assert_eq!(said.contains("up to 0 pixels"), in_compute == "false", "{said}");
        let (mut in_front, mut behind) = (0, 0);
        for (x, y, pixel) in picture.enumerate_pixels() {
            let samples = [DVec2::splat(0.5), DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE];
            let hits = samples.map(|sample| trace(DVec2::new(x.into(), y.into()) + sample));
            let shows =
                hits.map(|[triangle, ball]| triangle.is_some_and(|triangle| ball.is_none_or(|ball| triangle < ball)));
            // A pixel that an outline crosses may go either way.
            if shows == [shows[0]; 5] {
                let [red, green, blue, _] = pixel.0;
                assert_eq!(red > 250 && green < 5 && blue > 250, shows[0], "{x}, {y}, in compute: {in_compute}");
                if let [Some(_), Some(_)] = hits[0] {
                    *if shows[0] { &mut in_front } else { &mut behind } += 1;
                }
            }
        }
        assert!(in_front > 300 && behind > 300, "{in_front} in front and {behind} behind");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_engine_presents_to_its_own_swapchain() {
    use std::io::{BufRead, BufReader};

    // Xvfb picks a free display, and prints its number.
    let flags = ["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "320x240x24"];
    let mut server = Command::new("Xvfb").args(flags).stdout(std::process::Stdio::piped()).spawn().unwrap();
    let display = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let ran = std::panic::catch_unwind(|| {
        run(Command::new(GRAPH).env("DISPLAY", format!(":{display}")).env_remove("WAYLAND_DISPLAY"))
    });
    server.kill().and_then(|()| server.wait()).unwrap();
    assert!(ran.is_ok());
}
