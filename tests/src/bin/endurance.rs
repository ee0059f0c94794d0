//! Draws a changing scene for many frames, and prints the memory that each tenth of them held.
//!
//! `endurance [FRAMES]`, 100,000 by default. It fails if each of the last three tenths held over 10% more than the
//! least of the first three: the peaks vary with the picture's sizes, but a leak raises them all.

use std::process::ExitCode;

use cairn_renderer::Features;
use cairn_tests::{Rig, endurance};

fn main() -> ExitCode {
    let frames = std::env::args().nth(1).map_or(100_000, |text| text.parse().expect("a number of frames"));
    let (mut rig, stretch) = (Rig::new(Features::ALL, true), u32::max(frames / 10, 1));
    let usages = endurance::endure(&mut rig, 10, stretch, [320, 240].into());
    println!("{}\n{:>8}{:>12}{:>12}", rig.gpu.name(), "frames", "device KiB", "host KiB");
    for (usage, tenth) in usages.iter().zip(1..) {
        println!("{:8}{:12}{:12}", tenth * stretch, usage.device >> 10, usage.host >> 10);
    }
    rig.close();
    let grew = |bytes: fn(&endurance::Usage) -> u64| {
        let [early, late] = [&usages[..3], &usages[7..]].map(|tenths| tenths.iter().map(bytes).min().unwrap_or(0));
        late * 10 > early * 11
    };
    ExitCode::from(u8::from(grew(|usage| usage.device) || grew(|usage| usage.host)))
}
