//! The frame graph's swapchain helper, on a surface that goes out of date, is lost, or runs out of memory.

use std::ffi::CStr;
use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use ash::{ext, khr, vk};
use cairn_renderer::framegraph::{Error, Load, Result, Swapchain};
use cairn_renderer::{Gpu, GpuDesc};
use cairn_saboteur::Saboteur;
use cairn_tests::Rig;

const SURFACE_EXTENSIONS: &[&CStr] = &[khr::surface::NAME, ext::headless_surface::NAME];
const ACQUIRE: &str = "vkAcquireNextImageKHR";
const PRESENT: &str = "vkQueuePresentKHR";
const CREATE: &str = "vkCreateSwapchainKHR";

/// What became of eight frames.
#[derive(Debug, Default, PartialEq)]
struct Tally {
    shown: u32,
    swapchains: u32,
    errors: Vec<vk::Result>,
}

/// Mesa's drivers have headless surfaces, and NVIDIA's may not.
fn can_run() -> bool {
    let opened = Gpu::new(&GpuDesc { surface_extensions: SURFACE_EXTENSIONS, ..GpuDesc::default() });
    let Err(cause @ cairn_renderer::Error::NoSurfaceExtension(_)) = opened else { return true };
    // Straight to the stream, since the harness hides what a passing test prints.
    std::io::stderr().write_all(format!("A test of the swapchain DID NOT RUN: {cause}\n").as_bytes()).unwrap();
    false
}

/// Draws while the calls of this name with these numbers, from 1, give `result`.
fn present(saboteur: &Saboteur, name: &'static str, numbers: std::ops::Range<u32>, result: vk::Result) -> Tally {
    let desc = GpuDesc { validate: Rig::validates(), surface_extensions: SURFACE_EXTENSIONS, ..GpuDesc::default() };
    // SAFETY: the saboteur hands every call on, or fails it as a driver may.
    let mut gpu = unsafe { Gpu::with_entry(saboteur.entry(), &desc) }.unwrap();
    let (entry, device, log) = (gpu.entry().clone(), gpu.graph.device().clone(), gpu.validation_log().clone());
    // SAFETY: the instance has the extension, and the surface is destroyed after its swapchain.
    let (surface, mut swapchain) = unsafe {
        let surfaces = ext::headless_surface::Instance::new(&entry, device.instance());
        let surface = surfaces.create_headless_surface(&Default::default(), None).unwrap();
        (surface, Swapchain::new(&entry, &device, surface).unwrap())
    };

    let (made, mut number) = (Arc::new(AtomicU32::new(0)), 0);
    let counted = made.clone();
    saboteur.fail(move |call| {
        counted.fetch_add((call == CREATE).into(), Relaxed);
        number += u32::from(call == name);
        (call == name && numbers.contains(&number)).then_some(result)
    });
    let mut show = || -> Result<bool> {
        let mut frame = gpu.graph.begin_frame()?;
        let Some(mut screen) = swapchain.acquire(&mut frame, vk::Extent2D { width: 8, height: 8 })? else {
            return Ok(false);
        };
        frame.pass("clear").color(&mut screen, Load::Clear([1.0; 4]));
        frame.submit()?;
        swapchain.present().map(|()| true)
    };
    let mut tally = Tally::default();
    for _ in 0..8 {
        match show() {
            Ok(is_shown) => tally.shown += u32::from(is_shown),
            Err(Error::Vulkan(error)) => tally.errors.push(error),
            Err(other) => panic!("{other}"),
        }
    }
    saboteur.rest();

    drop(swapchain);
    // SAFETY: its swapchain is gone.
    unsafe { khr::surface::Instance::new(&entry, device.instance()).destroy_surface(surface, None) };
    drop((gpu, device));
    assert_eq!(log.take(), [""; 0], "{name} gave {result:?}");
    Tally { swapchains: made.load(Relaxed), ..tally }
}

#[test]
fn a_swapchain_that_no_longer_suits_its_surface_is_replaced_without_an_error() {
    let saboteur = Saboteur::hire();
    if !can_run() {
        return;
    }
    for (call, numbers, result, shown, swapchains) in [
        (ACQUIRE, 3..4, vk::Result::ERROR_OUT_OF_DATE_KHR, 8, 2),
        (ACQUIRE, 3..99, vk::Result::ERROR_OUT_OF_DATE_KHR, 2, 12),
        (ACQUIRE, 3..4, vk::Result::SUBOPTIMAL_KHR, 8, 1),
        (ACQUIRE, 3..5, vk::Result::TIMEOUT, 6, 1),
        (PRESENT, 3..4, vk::Result::ERROR_OUT_OF_DATE_KHR, 8, 2),
        (PRESENT, 3..4, vk::Result::SUBOPTIMAL_KHR, 8, 2),
        // Where a new one is no better, no more are made.
        (PRESENT, 3..99, vk::Result::SUBOPTIMAL_KHR, 8, 2),
    ] {
        let tally = present(&saboteur, call, numbers.clone(), result);
        assert_eq!(tally, Tally { shown, swapchains, errors: vec![] }, "{call} {numbers:?} gave {result:?}");
    }
}

#[test]
fn any_other_failure_costs_one_frame_and_leaves_nothing() {
    let saboteur = Saboteur::hire();
    if !can_run() {
        return;
    }
    let (lost, no_memory) = (vk::Result::ERROR_SURFACE_LOST_KHR, vk::Result::ERROR_OUT_OF_DEVICE_MEMORY);
    for (call, number, result) in [
        (ACQUIRE, 3, lost),
        (PRESENT, 3, lost),
        (CREATE, 1, lost),
        ("vkGetPhysicalDeviceSurfaceCapabilitiesKHR", 1, lost),
        ("vkGetSwapchainImagesKHR", 1, no_memory),
        ("vkCreateImageView", 2, no_memory),
        ("vkCreateSemaphore", 3, no_memory),
        ("vkQueueSubmit2", 3, no_memory),
        ("vkQueueSubmit2", 8, no_memory),
    ] {
        let Tally { shown, errors, .. } = present(&saboteur, call, number..number + 1, result);
        assert_eq!((shown, errors), (7, vec![result]), "{call}");
    }
}
