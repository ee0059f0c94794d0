//! Turns keys and the mouse into camera moves and commands.

use std::collections::HashSet;

use glam::{DVec2, DVec3};
use winit::{
    dpi::PhysicalPosition,
    event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent},
    keyboard::{Key, KeyCode, ModifiersState, NamedKey, PhysicalKey},
    window::{CursorGrabMode, Window},
};

use crate::camera::{Controller, Steering};

/// What the keys and the mouse do, for people to read.
pub(super) const HELP: &str = "\
W A S D, arrows   fly; E and Q rise and sink; Shift is faster; + and - set the speed
mouse             orbiting: drag to turn, middle or Shift drag to pan, right drag to look, wheel to zoom
                  flying: click to capture, Esc to release, wheel for speed
O                 orbit or fly              T   tour on or off          1 to 9, Home   cameras
M                 mesh shaders or indirect  R   compute rasterizer      V, Shift V     next or last view
F                 freeze culling            C   culling on or off       [ and ]        more or less detail
P, F12            screenshot                Y   vsync                   Space          pause
H                 this help                 F11 full screen             Esc            quit
F1                overlay on or off";

/// What a key asks of the program.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Command {
    SwitchPath,
    SwitchComputeRaster,
    /// Steps through the views, forwards or backwards.
    StepView(isize),
    FreezeCulling,
    SwitchCulling,
    ScaleLodError(f32),
    Screenshot,
    SwitchVsync,
    Tour,
    Camera(usize),
    Home,
    Pause,
    FullScreen,
    Overlay,
    Help,
    Quit,
}

/// Keys that fly, by their place on the keyboard whatever its layout.
const FLIGHT: [(KeyCode, DVec3); 10] = [
    (KeyCode::KeyW, DVec3::NEG_Z),
    (KeyCode::KeyS, DVec3::Z),
    (KeyCode::KeyA, DVec3::NEG_X),
    (KeyCode::KeyD, DVec3::X),
    (KeyCode::KeyE, DVec3::Y),
    (KeyCode::KeyQ, DVec3::NEG_Y),
    (KeyCode::ArrowUp, DVec3::NEG_Z),
    (KeyCode::ArrowDown, DVec3::Z),
    (KeyCode::ArrowLeft, DVec3::NEG_X),
    (KeyCode::ArrowRight, DVec3::X),
];

#[derive(Default)]
pub(super) struct Controls {
    steering: Steering,
    /// Indices into `FLIGHT`.
    held: HashSet<usize>,
    modifiers: ModifiersState,
    button: Option<MouseButton>,
    pointer: Option<PhysicalPosition<f64>>,
    captured: bool,
}

impl Controls {
    pub(super) fn new(steering: Steering) -> Self {
        Self { steering, ..Self::default() }
    }

    pub(super) fn event(&mut self, event: &WindowEvent, window: &Window, camera: &mut Controller) -> Option<Command> {
        match *event {
            WindowEvent::KeyboardInput { ref event, is_synthetic: false, .. } => {
                return self.key(event, window, camera);
            }
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            WindowEvent::Focused(false) => {
                // The releases will go to another window.
                self.held.clear();
                self.button = None;
                self.capture(window, false);
            }
            WindowEvent::MouseInput { state, button, .. } => {
                self.button = state.is_pressed().then_some(button);
                if self.button == Some(MouseButton::Left) && self.steering == Steering::Fly {
                    self.capture(window, true);
                }
            }
            WindowEvent::CursorMoved { position, .. } => {
                if let Some(last) = self.pointer.replace(position).filter(|_| !self.captured) {
                    self.drag(DVec2::new(position.x - last.x, position.y - last.y), window, camera);
                }
            }
            WindowEvent::MouseWheel { delta, .. } => self.scroll(
                camera,
                match delta {
                    MouseScrollDelta::LineDelta(_, lines) => lines.into(),
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y / window.scale_factor() / 40.0,
                },
            ),
            WindowEvent::PinchGesture { delta, .. } if delta.is_finite() => self.scroll(camera, 5.0 * delta),
            _ => {}
        }
        None
    }

    /// Motion of the mouse itself, which goes on when the pointer is held still.
    pub(super) fn raw_motion(&self, delta: DVec2, camera: &mut Controller) {
        if self.captured {
            camera.look(delta * 0.6);
        }
    }

    /// Flies as the held keys say.
    pub(super) fn advance(&self, seconds: f64, camera: &mut Controller) {
        let boost = if self.modifiers.shift_key() { 5.0 } else { 1.0 };
        camera.fly(self.held.iter().map(|&key| FLIGHT[key].1).sum(), seconds * boost);
    }

    fn drag(&self, pixels: DVec2, window: &Window, camera: &mut Controller) {
        let (logical, heights) =
            (pixels / window.scale_factor(), pixels / f64::from(window.inner_size().height.max(1)));
        match self.button {
            Some(MouseButton::Left) if self.modifiers.shift_key() => camera.pan(heights),
            Some(MouseButton::Left) if self.steering == Steering::Orbit => camera.orbit(logical),
            Some(MouseButton::Left | MouseButton::Right) => camera.look(logical),
            Some(MouseButton::Middle) => camera.pan(heights),
            _ => {}
        }
    }

    fn scroll(&self, camera: &mut Controller, notches: f64) {
        match self.steering {
            Steering::Orbit => camera.zoom(1.15f64.powf(notches)),
            Steering::Fly => camera.speed *= 1.2f64.powf(notches),
        }
    }

    fn capture(&mut self, window: &Window, wanted: bool) {
        // Wayland and macOS lock the pointer; X11 and Windows confine it. Where neither works, dragging still does.
        let modes: &[_] =
            if wanted { &[CursorGrabMode::Locked, CursorGrabMode::Confined] } else { &[CursorGrabMode::None] };
        self.captured = modes.iter().any(|&mode| window.set_cursor_grab(mode).is_ok()) && wanted;
        window.set_cursor_visible(!self.captured);
    }

    fn key(&mut self, event: &KeyEvent, window: &Window, camera: &mut Controller) -> Option<Command> {
        if let Some(key) = FLIGHT.iter().position(|&(code, _)| event.physical_key == PhysicalKey::Code(code)) {
            _ = if event.state.is_pressed() { self.held.insert(key) } else { self.held.remove(&key) };
            return None;
        }
        // Control with Alt is AltGr, which some layouts need for brackets.
        let shortcut = self.modifiers.control_key() != self.modifiers.alt_key() || self.modifiers.super_key();
        if !event.state.is_pressed() || event.repeat || shortcut {
            return None;
        }
        let letter = match &event.logical_key {
            Key::Named(NamedKey::Escape) if self.captured => {
                self.capture(window, false);
                return None;
            }
            Key::Named(NamedKey::Escape) => return Some(Command::Quit),
            Key::Named(NamedKey::Home) => return Some(Command::Home),
            Key::Named(NamedKey::Space) => return Some(Command::Pause),
            Key::Named(NamedKey::F1) => return Some(Command::Overlay),
            Key::Named(NamedKey::F11) => return Some(Command::FullScreen),
            Key::Named(NamedKey::F12) => return Some(Command::Screenshot),
            Key::Character(text) => text.chars().next()?.to_ascii_lowercase(),
            _ => return None,
        };
        match letter {
            '+' | '=' => camera.speed *= 2.0,
            '-' => camera.speed /= 2.0,
            'o' => {
                self.steering = if self.steering == Steering::Fly { Steering::Orbit } else { Steering::Fly };
                self.capture(window, false);
            }
            _ => return command(letter, self.modifiers.shift_key()),
        }
        None
    }
}

fn command(letter: char, shift: bool) -> Option<Command> {
    Some(match letter {
        'm' => Command::SwitchPath,
        'r' => Command::SwitchComputeRaster,
        'v' => Command::StepView(if shift { -1 } else { 1 }),
        'f' => Command::FreezeCulling,
        'c' => Command::SwitchCulling,
        '[' => Command::ScaleLodError(0.5),
        ']' => Command::ScaleLodError(2.0),
        'p' => Command::Screenshot,
        'y' => Command::SwitchVsync,
        't' => Command::Tour,
        'h' | '?' => Command::Help,
        _ => Command::Camera(letter.to_digit(10)?.checked_sub(1)? as usize),
    })
}
