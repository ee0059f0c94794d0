//! Running out of memory and losing the device end in recovery or one clear error, with no leak.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use ash::vk;
use cairn_renderer::model::{AlphaMode, Material, Model, TextureRef};
use cairn_renderer::{Capture, Error, Gpu, GpuDesc, Picture, Renderer, Result, Shadows, Triangles, View};
use cairn_saboteur::Saboteur;
use cairn_tests::{Rig, Stage, scenes, shapes, swatch};

const NO_MEMORY: vk::Result = vk::Result::ERROR_OUT_OF_DEVICE_MEMORY;

fn open(saboteur: &Saboteur) -> Result<Rig> {
    // SAFETY: the saboteur hands every call on, or fails it as a driver may.
    let gpu =
        unsafe { Gpu::with_entry(saboteur.entry(), &GpuDesc { validate: Rig::validates(), ..GpuDesc::default() }) }?;
    let log = gpu.validation_log().clone();
    let rig = Renderer::new(gpu.graph.device(), gpu.features()).map(move |renderer| Rig { renderer, gpu });
    assert_eq!(log.take(), [""; 0]);
    rig
}

/// Has a texture and a blended surface.
fn model() -> Model<Triangles> {
    let instances = [(0, scenes::placed([0.0; 3], 1.0)), (1, scenes::placed([0.5, 0.0, 1.0], 0.5))];
    let mut model =
        scenes::model([swatch::square(2), shapes::cube()], instances, scenes::camera([0.0, 1.0, 4.0], [0.0; 3]));
    model.textures = vec![swatch::painted(8, |x, y| [x as u8 * 32, y as u8 * 32, 0, 255])];
    model.materials[0].base_color_texture = Some(TextureRef::new(0));
    model.materials[1] =
        Material { alpha_mode: AlphaMode::Blend, base_color: [0.2, 0.4, 0.9, 0.5].into(), ..Material::default() };
    model
}

fn fresh() -> (Stage, View) {
    let stage = Stage::new(model());
    let mut view = cairn_tests::view(&stage.camera, [24, 16]);
    let shadows = Some(Shadows { cascades: 1, size: 16, ..Shadows::default() });
    view.settings.picture = Picture { shadows, still_samples: 1, ..Picture::default() };
    (stage, view)
}

fn capture(rig: &mut Rig, (stage, view): &mut (Stage, View)) -> Result<Capture> {
    rig.renderer.capture(&mut rig.gpu.graph, &mut stage.scene, view)
}

#[track_caller]
fn assert_says(error: &Error, cause: &str) {
    let causes = std::iter::successors(Some(error as &dyn std::error::Error), |error| error.source());
    let message = causes.map(ToString::to_string).collect::<Vec<_>>().join(": ");
    assert!(message.contains(cause), "{message}");
}

/// Fails the call that comes after so many. The result tells whether that has happened.
fn fail_once_after(saboteur: &Saboteur, calls: i32, counts: fn(&str) -> bool) -> impl Fn() -> bool + use<> {
    let left = Arc::new(AtomicI32::new(calls));
    let shared = left.clone();
    saboteur.fail(move |call| (counts(call) && shared.fetch_sub(1, Relaxed) == 0).then_some(NO_MEMORY));
    move || left.load(Relaxed) < 0
}

#[test]
fn a_renderer_that_cannot_be_made_says_why_and_leaves_nothing() {
    let saboteur = Saboteur::hire();
    let gpu = open(&saboteur).unwrap().gpu;
    let has_failed_at = |&calls: &i32| {
        let has_failed = fail_once_after(&saboteur, calls, |_| true);
        let error = Renderer::new(gpu.graph.device(), gpu.features()).err();
        assert_eq!(error.inspect(|error| assert_says(error, "memory")).is_some(), has_failed());
        has_failed()
    };
    assert!((0..).take_while(has_failed_at).count() >= 5);
    saboteur.rest();
    Rig { renderer: Renderer::new(gpu.graph.device(), gpu.features()).unwrap(), gpu }.close();
}

#[test]
fn after_any_allocation_fails_the_next_frame_is_right() {
    let saboteur = Saboteur::hire();
    let mut rig = open(&saboteur).unwrap();

    // Pipelines and pools are made once, so the first picture is tried until each kind of call has failed once.
    let mut failed = BTreeSet::new();
    saboteur.fail(move |call| (call != "vkWaitSemaphores" && failed.insert(call.to_owned())).then_some(NO_MEMORY));
    let mut first = fresh();
    let recovered =
        (0..30).find_map(|_| capture(&mut rig, &mut first).inspect_err(|error| assert_says(error, "memory")).ok());
    saboteur.rest();
    let right = capture(&mut rig, &mut fresh()).unwrap();
    assert!(recovered.unwrap().pixels == right.pixels && right.stats.translucent_fragments > 0);
    drop(first);

    let has_failed_at = |&calls: &i32| {
        rig.gpu.graph.trim().unwrap();
        let has_failed = fail_once_after(&saboteur, calls, |call| {
            ["vkAllocateMemory", "vkCreateBuffer", "vkCreateImage", "vkQueueSubmit2"].contains(&call)
        });
        let mut subject = fresh();
        let picture = capture(&mut rig, &mut subject).or_else(|error| {
            assert_says(&error, "memory");
            capture(&mut rig, &mut subject)
        });
        assert!(picture.unwrap().pixels == right.pixels, "after call {calls} failed");
        rig.assert_valid();
        has_failed()
    };
    assert!((0..).take_while(has_failed_at).count() >= 30);
    rig.close();
}

#[test]
fn a_lost_device_gives_that_error_from_then_on_and_can_be_closed() {
    let saboteur = Saboteur::hire();
    for first_to_notice in ["vkQueueSubmit2", "vkWaitSemaphores"] {
        let (mut rig, mut subject) = (open(&saboteur).unwrap(), fresh());
        let mut is_lost = false;
        saboteur.fail(move |call| {
            is_lost |= call == first_to_notice;
            (is_lost && ["vkQueueSubmit2", "vkWaitSemaphores"].contains(&call)).then_some(vk::Result::ERROR_DEVICE_LOST)
        });
        for _ in 0..4 {
            assert_says(&capture(&mut rig, &mut subject).unwrap_err(), "lost");
        }
        drop(subject);
        rig.close();
        saboteur.rest();
    }
}
