//! Runs the checksum graphs on the machine's GPU, on one queue and on all, with and without aliasing.

use std::error::Error;

use cairn_framegraph::GraphDesc;
use cairn_framegraph_check::{
    Gpu, Spy,
    checksum::{Mixer, run},
};

const SEEDS: u64 = 100;

fn main() -> Result<(), Box<dyn Error>> {
    let gpu = Gpu::open(false, false)?;
    println!("{}: {SEEDS} graphs of 8 frames, each compared with the CPU and replayed by the checker", gpu.name);
    for (several, aliasing, poison) in
        [(false, false, false), (false, true, true), (true, false, false), (true, true, false), (true, true, true)]
    {
        let all = gpu.desc();
        let (async_compute, transfer) = (all.async_compute.filter(|_| several), all.transfer.filter(|_| several));
        let spy = Spy::new(&gpu.device);
        // SAFETY: `Gpu` enables what the description says, and is dropped last.
        let mut graph = unsafe { spy.graph(GraphDesc { async_compute, transfer, aliasing, poison, ..all }) }?;
        let mixer = Mixer::new(graph.device())?;
        let mut checksum = 0;
        for seed in 0..SEEDS {
            checksum ^=
                run(&mut graph, &mixer, seed, 8, 256)?.ok_or_else(|| format!("seed {seed} differs from the CPU"))?;
        }
        let trace = spy.trace();
        trace.check()?;
        let queues = 1 + async_compute.iter().chain(&transfer).count();
        let transfers =
            trace.barriers().flatten().filter(|barrier| barrier.families[0] != barrier.families[1]).count() / 2;
        println!(
            "{queues} queues, aliasing {aliasing}, poison {poison}: checksum {checksum:08x}, {} submissions, \
             {transfers} ownership transfers",
            trace.submits().count(),
        );
    }
    Ok(())
}
