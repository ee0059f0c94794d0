//! Draws a changing scene for many frames, and prints the memory that each tenth of them held.
//!
//! `endurance [FRAMES] [--validate-shaders]`, 100,000 by default. It fails on any validation message. A long run also
//! fails if each of the last three tenths held over 10% more than the least of the first three: the peaks vary with
//! the picture's sizes, but a leak raises them all.

use std::process::ExitCode;

use cairn_renderer::GpuDesc;
use cairn_tests::{Rig, endurance};

/// In fewer frames than this, memory is still growing to its working size.
const LONG: u32 = 10_000;

fn main() -> ExitCode {
    let frames = std::env::args().nth(1).map_or(100_000, |text| text.parse().expect("a number of frames"));
    let validate_shaders = std::env::args().any(|flag| flag == "--validate-shaders");
    let (mut rig, stretch) = (Rig::open(GpuDesc { validate_shaders, ..GpuDesc::default() }), u32::max(frames / 10, 1));
    let usages = endurance::endure(&mut rig, 10, stretch, if frames < LONG { [64, 48] } else { [320, 240] });
    println!("{}\n{:>8}{:>12}{:>12}", rig.gpu.name(), "frames", "device KiB", "host KiB");
    for (usage, tenth) in usages.iter().zip(1..) {
        println!("{:8}{:12}{:12}", tenth * stretch, usage.device >> 10, usage.host >> 10);
    }
    rig.gpu.graph.trim().unwrap();
    assert_eq!((usages[0].device > 0, rig.gpu.graph.device().allocated_bytes()), (true, 0));
    rig.close();
    let grew = |bytes: fn(&endurance::Usage) -> u64| {
        let [early, late] = [&usages[..3], &usages[7..]].map(|tenths| tenths.iter().map(bytes).min().unwrap_or(0));
        late * 10 > early * 11
    };
    ExitCode::from(u8::from(frames >= LONG && (grew(|usage| usage.device) || grew(|usage| usage.host))))
}
