//! The swapchain helper, on a surface with no window.

use ash::vk;
use cairn_framegraph::*;
use cairn_framegraph_check::Gpu;

#[test]
fn presenting_survives_resizing_minimising_and_abandoned_frames() {
    let gpu = Gpu::with_surface();
    // SAFETY: the device has what the description says, and is dropped last with its surface.
    let (mut graph, mut swapchain) = unsafe {
        let graph = Graph::new(gpu.desc()).unwrap();
        let swapchain = Swapchain::new(&gpu.entry, graph.device(), gpu.surface).unwrap();
        (graph, swapchain)
    };
    assert!(matches!(swapchain.format(), vk::Format::B8G8R8A8_SRGB | vk::Format::R8G8B8A8_SRGB));
    for number in 0..=40 {
        let window = vk::Extent2D { width: if number % 14 == 5 { 0 } else { 8 + number / 3 }, height: 8 };
        swapchain.set_vsync(number < 20);
        let mut frame = graph.begin_frame().unwrap();
        let screen = swapchain.acquire(&mut frame, window).unwrap();
        assert_eq!(screen.is_none(), window.width == 0, "frame {number}");
        let Some(mut screen) = screen else { continue };
        frame.pass("clear").color(&mut screen, Load::Clear([1.0; 4]));
        let (picture, width) =
            (frame.read_back_image(&screen).unwrap(), frame.image_desc(&screen).unwrap().extent.width);
        // The frame after an abandoned one gets its image, whatever the window has done since.
        assert!(width == window.width || number % 10 == 1, "frame {number}");
        if number % 10 != 0 {
            frame.submit().unwrap();
            assert_eq!(picture.wait().unwrap(), vec![255; 4 * 8 * width as usize]);
        }
        // Too early or not at all, it does no harm.
        if number % 7 != 0 {
            swapchain.present().unwrap();
        }
    }
    drop((graph, swapchain));
}
