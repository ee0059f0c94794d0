//! Drives the window on an X server of its own, as a person would.

use std::{
    io::{BufRead, BufReader},
    ops::RangeInclusive,
    path::PathBuf,
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use ash::vk;
use tempfile::TempDir;
use x11rb::{
    protocol::xproto::{ClientMessageEvent, ConnectionExt, EventMask, ImageFormat},
    rust_connection::RustConnection,
};

use crate::{city, read_json};

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(180);

/// A process that ends with the test.
struct Owned(Child);

impl Drop for Owned {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// The program, with its window open.
struct Desktop {
    program: Owned,
    x11: RustConnection,
    _server: Owned,
    display: String,
    window: u32,
    folder: TempDir,
    /// How many lines of the program's messages have been accounted for.
    heard: usize,
}

impl Desktop {
    fn start(arguments: &str, faults: &[(&str, RangeInclusive<u32>, vk::Result)]) -> Self {
        let mut server = Command::new("Xvfb");
        server.args("-displayfd 1 -nolisten tcp -noreset -screen 0 640x480x24".split(' '));
        let mut server = Owned(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("Xvfb is installed"));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (display, folder) = (format!(":{number}"), tempfile::tempdir().unwrap());

        let mut program = city(folder.path(), &format!("--size 160x96 --no-shadows --samples 1 {arguments}"));
        program.env("DISPLAY", &display).stderr(std::fs::File::create(folder.path().join("log")).unwrap());
        if !faults.is_empty() {
            cairn_saboteur::layer::fail(&mut program, folder.path(), faults);
        }
        let (program, x11) = (Owned(program.spawn().unwrap()), x11rb::connect(Some(&display)).unwrap().0);
        Self { program, x11, _server: server, display, window: 0, folder, heard: 0 }
    }

    fn open(arguments: &str) -> Self {
        let mut desktop = Self::start(arguments, &[]);
        desktop.find_window();
        desktop
    }

    fn find_window(&mut self) {
        self.window = self.wait("a window", |it| it.xdotool("search --name 160x96").trim().parse().ok());
        self.xdotool("windowfocus --sync WINDOW");
    }

    fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn log(&self) -> String {
        std::fs::read_to_string(self.file("log")).unwrap()
    }

    fn xdotool(&self, line: &str) -> String {
        let line = line.replace("WINDOW", &self.window.to_string());
        let output = Command::new("xdotool").args(line.split(' ')).env("DISPLAY", &self.display).output();
        String::from_utf8_lossy(&output.expect("xdotool is installed").stdout).into()
    }

    fn wait<T>(&mut self, what: &str, mut look: impl FnMut(&mut Self) -> Option<T>) -> T {
        let start = Instant::now();
        loop {
            let has_ended = self.program.0.try_wait().unwrap().is_some();
            if let Some(found) = look(self) {
                return found;
            }
            assert!(!has_ended && start.elapsed() < PATIENCE, "waited in vain for {what}:\n{}", self.log());
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    /// The title changes only when a frame has been presented.
    fn wait_for_title(&mut self, part: &str) {
        self.wait(part, |it| it.xdotool("getwindowname WINDOW").contains(part).then_some(()));
    }

    fn press(&mut self, key: &str, answer: &str) {
        self.xdotool(&format!("key {key}"));
        self.heard += 1 + self.wait(answer, |it| it.log().lines().skip(it.heard).position(|line| line == answer));
    }

    fn screenshot(&mut self, number: u32) -> image::RgbImage {
        let name = format!("screenshot-{number}.png");
        self.press("p", &format!("wrote {name}"));
        image::open(self.file(&name)).unwrap().into_rgb8()
    }

    /// Waits until the X server shows what a screenshot did, give or take dithering.
    fn wait_to_show(&mut self, picture: &image::RgbImage) {
        let (width, height) = (picture.width() as u16, picture.height() as u16);
        self.wait("the picture", |it| {
            let shown =
                it.x11.get_image(ImageFormat::Z_PIXMAP, it.window, 0, 0, width, height, !0).ok()?.reply().ok()?;
            let is_close = |(bgr, rgb): &(&[u8], &image::Rgb<u8>)| (0..3).all(|c| bgr[2 - c].abs_diff(rgb[c]) <= 3);
            (shown.data.chunks(4).zip(picture.pixels()).filter(is_close).count() * 100 >= 99 * picture.pixels().len())
                .then_some(())
        });
    }

    /// Does what a window manager does for its close button.
    fn close(&self) {
        let atom = |name: &str| self.x11.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
        let event =
            ClientMessageEvent::new(32, self.window, atom("WM_PROTOCOLS"), [atom("WM_DELETE_WINDOW"), 0, 0, 0, 0]);
        self.x11.send_event(false, self.window, EventMask::NO_EVENT, event).unwrap().check().unwrap();
    }

    /// Success also means that the validation layer said nothing, of leaks or anything else.
    fn expect_success(&mut self) {
        let status = self.wait("the end", |it| it.program.0.try_wait().unwrap());
        assert!(status.success(), "{}", self.log());
    }
}

#[test]
fn keys_and_the_mouse_change_what_is_drawn() {
    let mut desktop = Desktop::open("--no-taa --exposure 1 --path mesh --stats stats.json");
    desktop.press("space", "pause: on");
    desktop.press("t", "tour: off");
    desktop.press("t", "tour: on");
    desktop.xdotool("keydown w sleep 0.5 keyup w");
    // Flying has taken over from the tour.
    desktop.press("t", "tour: on");
    desktop.press("4", "camera: park");
    let shaded = desktop.screenshot(1);
    desktop.wait_to_show(&shaded);

    desktop.press("v", "view: normals");
    let normals = desktop.screenshot(2);
    assert!(normals != shaded && desktop.screenshot(3) == normals);
    desktop.wait_to_show(&normals);
    desktop.xdotool("mousemove --window WINDOW 40 40 mousedown 3 mousemove_relative 60 0 mouseup 3");
    assert!(desktop.screenshot(4) != normals);

    desktop.press("shift+v", "view: shaded");
    desktop.press("f", "frozen culling: on");
    desktop.press("y", "vsync: off");
    desktop.press("m", "path: indirect");
    desktop.wait_for_title("indirect draws");
    // The first Escape only lets go of the mouse that the click has captured.
    desktop.xdotool("click 1 key Escape");
    desktop.press("f", "frozen culling: off");
    desktop.xdotool("key Escape");
    desktop.expect_success();
    assert_eq!(read_json(&desktop.file("stats.json"))["path"], "indirect");
}

#[test]
fn it_keeps_drawing_through_resizing_and_minimising_and_closes_cleanly() {
    let mut desktop = Desktop::open("--no-taa --view meshlets --camera rooftop --step 0");
    for step in 0..40 {
        desktop.xdotool(&format!("windowsize WINDOW {} {} sleep 0.02", 1 + step * 37 % 200, 1 + step * 53 % 120));
    }
    desktop.xdotool("windowsize WINDOW 201 77");
    desktop.wait_for_title("201x77");

    desktop.xdotool("windowunmap --sync WINDOW sleep 0.3 windowmap --sync WINDOW windowfocus --sync WINDOW");
    let picture = desktop.screenshot(1);
    assert_eq!(picture.dimensions(), (201, 77));
    desktop.wait_to_show(&picture);
    desktop.close();
    desktop.expect_success();
}

#[test]
fn it_stops_after_the_frames_asked_for() {
    let mut desktop = Desktop::start("--frames 3 --stats stats.json", &[]);
    desktop.expect_success();
    assert_eq!(read_json(&desktop.file("stats.json"))["frame"], 3);
}

const PLAIN: &str = "--no-taa --no-ao --view normals --camera rooftop --step 0 --no-grass --no-fur --no-fountains";

#[test]
fn it_keeps_drawing_after_its_swapchain_is_outdated_or_its_surface_is_lost() {
    let (outdated, lost) = (vk::Result::ERROR_OUT_OF_DATE_KHR, vk::Result::ERROR_SURFACE_LOST_KHR);
    let faults = [
        ("vkAcquireNextImageKHR", 2..=2, outdated),
        ("vkAcquireNextImageKHR", 4..=4, vk::Result::SUBOPTIMAL_KHR),
        ("vkAcquireNextImageKHR", 6..=6, lost),
        ("vkQueuePresentKHR", 7..=7, outdated),
        ("vkQueuePresentKHR", 9..=9, vk::Result::SUBOPTIMAL_KHR),
        ("vkQueuePresentKHR", 11..=11, lost),
    ];
    let mut desktop = Desktop::start(PLAIN, &faults);
    desktop.find_window();
    desktop.wait("the faults", |it| (it.log().matches("sabotaged").count() == faults.len()).then_some(()));
    desktop.press("v", "view: meshlets");
    let picture = desktop.screenshot(1);
    desktop.wait_to_show(&picture);
    desktop.close();
    desktop.expect_success();
}

#[test]
fn a_surface_or_a_device_that_stays_lost_ends_it_with_one_message() {
    for (call, result, cause) in [
        ("vkAcquireNextImageKHR", vk::Result::ERROR_SURFACE_LOST_KHR, "the window's surface was lost"),
        ("vkQueuePresentKHR", vk::Result::ERROR_SURFACE_LOST_KHR, "the window's surface was lost"),
        ("vkQueuePresentKHR", vk::Result::ERROR_DEVICE_LOST, "the GPU was lost: it hung, or was reset or removed"),
    ] {
        let mut desktop = Desktop::start(PLAIN, &[(call, 2..=u32::MAX, result)]);
        let (status, log) = (desktop.wait("the end", |it| it.program.0.try_wait().unwrap()), desktop.log());
        let last = log.lines().last().unwrap();
        assert!(status.code() == Some(1) && last == format!("error: cannot draw in the window: {cause}"), "{log}");
        assert!(!log.contains("validation"), "{log}");
    }
}

#[test]
fn a_window_that_another_program_destroys_ends_it_without_a_panic() {
    let mut desktop = Desktop::open(PLAIN);
    desktop.x11.destroy_window(desktop.window).unwrap().check().unwrap();
    let status = desktop.wait("the end", |it| it.program.0.try_wait().unwrap());
    assert!(matches!(status.code(), Some(0 | 1)), "{}", desktop.log());
}

#[test]
fn the_overlay_comes_and_goes_and_its_buttons_work() {
    /// The first pixel of a chosen button, which is that of the path `auto`.
    fn chosen(desktop: &mut Desktop) -> Option<usize> {
        let shown =
            desktop.x11.get_image(ImageFormat::Z_PIXMAP, desktop.window, 0, 0, 320, 160, !0).ok()?.reply().ok()?;
        shown
            .data
            .chunks(4)
            .position(|bgr| bgr.iter().zip([128, 92, 0]).all(|(&found, blue)| found.abs_diff(blue) <= 4))
    }
    let mut desktop = Desktop::open("--no-taa --view normals --camera rooftop --step 0");
    desktop.xdotool("windowsize --sync WINDOW 320 160");
    desktop.press("F1", "overlay: on");
    let auto = desktop.wait("the overlay", chosen);
    desktop.xdotool(&format!("mousemove --window WINDOW {} {} click 1", auto % 320 + 100, auto / 320 + 7));
    desktop.wait_for_title("indirect draws");

    desktop.press("F1", "overlay: off");
    desktop.wait("the overlay to go", |desktop| chosen(desktop).is_none().then_some(()));
    // The click was the overlay's alone, or this would only release the mouse.
    desktop.xdotool("key Escape");
    desktop.expect_success();
}
