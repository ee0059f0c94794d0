//! Timings of frames drawn as a window would draw them, with two in flight.

use std::{
    fmt,
    io::Write,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use cairn_framegraph::PlanSummary;
use cairn_profiling::{Detail, FrameTimes};
use cairn_renderer::Stats;
use serde::Serialize;

use crate::{
    CameraPath, Content, Flags,
    stage::{STEP, Show, Stage},
};

/// An idle GPU takes about a second to raise its clocks.
const WARM_UP: Duration = Duration::from_millis(1500);
/// One frame in this many has a timestamp after every pass. Those slow it, so the totals come from the others.
/// The number shares no factor with the turns that shadow cascades take.
const DETAILED_EVERY: u32 = 5;

/// Times the scene, along its tour if it has one and the flags place no camera, and prints medians.
pub fn bench(content: Content, flags: &Flags, json: bool) -> Result<()> {
    let mut stage = Stage::new(flags, &[])?;
    let content = stage.rehearse(content, flags)?;
    let mut show = Show::new(&stage, content, flags, stage.picture_size(flags), true)?;

    let (still, longest_lap) = if stage.gpu.is_cpu() { (4, 8) } else { (400, 1600) };
    let lap = show.path.as_ref().map(CameraPath::seconds).filter(|&lap| lap > 0.0);
    let step = f64::from(flags.step.unwrap_or(STEP));
    let (frames, step) = match (flags.frames, lap) {
        (Some(frames), _) => (frames, step),
        (None, Some(lap)) if flags.step.is_none() => {
            let frames = ((lap / step).round() as u32).clamp(1, longest_lap);
            (frames, lap / f64::from(frames))
        }
        (None, _) => (still, step),
    };

    warm_up(&mut stage, &mut show, step * f64::from(frames))?;
    if flags.profiling.profiling_cost {
        print(&crate::cost::measure(&mut stage, &mut show, step * f64::from(frames))?, json)?;
    } else {
        print(&measure(&mut stage, &mut show, frames, step)?.report(&stage, &show)?, json)?;
    }
    stage.finish(show, flags, None)
}

fn print(report: &(impl Serialize + fmt::Display), json: bool) -> Result<()> {
    let text = if json { serde_json::to_string_pretty(report)? } else { report.to_string() };
    writeln!(std::io::stdout(), "{text}").context("cannot write to standard output")
}

/// Skims over the `seconds` to be timed until the GPU is warm, the lists have grown and the pipelines exist.
fn warm_up(stage: &mut Stage, show: &mut Show, seconds: f64) -> Result<()> {
    stage.capture(show)?;
    let start = Instant::now();
    for place in (0..64).cycle().take_while(|_| start.elapsed() < WARM_UP) {
        if stage.gpu.is_cpu() {
            break;
        }
        stage.draw_unseen(show, seconds * f64::from(place) / 64.0)?;
    }
    stage.draw_unseen(show, 0.0).map(drop)
}

#[derive(Default)]
struct Samples {
    plain: Vec<Arc<FrameTimes>>,
    detailed: Vec<Arc<FrameTimes>>,
    stats: Vec<Stats>,
}

fn measure(stage: &mut Stage, show: &mut Show, frames: u32, step: f64) -> Result<Samples> {
    let (mut samples, mut pending) = (Samples::default(), std::collections::VecDeque::new());
    let mut first = u64::MAX;
    for frame in 0..frames {
        let detailed = frame.is_multiple_of(DETAILED_EVERY);
        stage.renderer.profiler().set_detail(if detailed { Detail::Passes } else { Detail::Scopes });
        let number = stage.draw_unseen(show, f64::from(frame) * step)?;
        first = first.min(number);
        pending.push_back((number, detailed));
        if frame + 1 == frames {
            stage.gpu.graph.wait_idle()?;
            show.view.wait_for_stats()?;
        }
        while let Some((times, detailed)) =
            pending.front().and_then(|&(n, kind)| Some((stage.renderer.profiler().frame(n)?, kind)))
        {
            if detailed { &mut samples.detailed } else { &mut samples.plain }.push(times);
            pending.pop_front();
        }
        let stats = show.view.stats();
        if stats.frame >= samples.stats.last().map_or(first, |last| last.frame + 1) {
            samples.stats.push(stats.clone());
        }
    }
    Ok(samples)
}

#[derive(Serialize)]
struct Report {
    device: String,
    size: [u32; 2],
    frames: usize,
    #[serde(flatten)]
    median: Totals,
    /// What 99 frames in 100 stay within.
    p99: Totals,
    /// How many drew less detail than was asked for, because their lists were full.
    overflowed_frames: usize,
    scopes: Vec<Timing>,
    passes: Vec<Timing>,
    plan: PlanSummary,
    /// Those of the frame that drew the median number of triangles, so that they add up.
    stats: Stats,
}

#[derive(Serialize)]
struct Totals {
    geometry_ms: f64,
    frame_ms: f64,
    cpu_ms: f64,
}

#[derive(Serialize)]
struct Timing {
    name: String,
    gpu_ms: f64,
    /// The share of frames that had it.
    share: f64,
}

impl Samples {
    fn report(mut self, stage: &Stage, show: &Show) -> Result<Report> {
        let plain = if self.plain.is_empty() { &self.detailed } else { &self.plain };
        let totals = |share| Totals {
            geometry_ms: quantile(plain.iter().filter_map(|times| Some(times.scope("geometry")?.gpu_ms)), share),
            frame_ms: quantile(plain.iter().map(|times| times.gpu_ms), share),
            cpu_ms: quantile(plain.iter().map(|times| times.cpu_ms), share),
        };
        let scopes = |times: &FrameTimes| times.scopes.iter().map(|it| (it.path.to_string(), it.gpu_ms)).collect();
        let passes = |times: &FrameTimes| {
            let path = |scope: &str, name| if scope.is_empty() { format!("{name}") } else { format!("{scope}/{name}") };
            times.passes.iter().map(|pass| (path(&pass.scope, &pass.name), pass.gpu_ms)).collect()
        };
        self.stats.sort_by_key(|stats| stats.drawn_triangles);
        Ok(Report {
            device: stage.gpu.name(),
            size: show.view.size.to_array(),
            frames: self.plain.len() + self.detailed.len(),
            median: totals(0.5),
            p99: totals(0.99),
            overflowed_frames: self.stats.iter().filter(|stats| stats.overflowed).count(),
            scopes: medians(plain, scopes),
            passes: medians(&self.detailed, passes),
            plan: plain.last().context("no frame was timed")?.plan,
            stats: self.stats.get(self.stats.len() / 2).context("no frame was counted")?.clone(),
        })
    }
}

/// The median time of each name, in the order first seen. A name that a frame has twice counts as their sum.
fn medians(frames: &[Arc<FrameTimes>], parts: impl Fn(&FrameTimes) -> Vec<(String, f64)>) -> Vec<Timing> {
    let mut rows: Vec<(String, Vec<Option<f64>>)> = Vec::new();
    for (frame, times) in frames.iter().enumerate() {
        for (name, ms) in parts(times) {
            let row = rows.iter().position(|row| row.0 == name).unwrap_or(rows.len());
            rows.extend((row == rows.len()).then(|| (name, vec![None; frames.len()])));
            *rows[row].1[frame].get_or_insert(0.0) += ms;
        }
    }
    let timing = |(name, times): (String, Vec<Option<f64>>)| {
        let share = times.iter().flatten().count() as f64 / times.len() as f64;
        Timing { name, share, gpu_ms: quantile(times.into_iter().flatten(), 0.5) }
    };
    rows.into_iter().map(timing).collect()
}

/// The least value that `share` of them do not exceed. NaN, which JSON shows as null, if there are none.
pub(crate) fn quantile(values: impl Iterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    let rank = (values.len() as f64 * share).ceil() as usize;
    values.get(rank.saturating_sub(1)).copied().unwrap_or(f64::NAN)
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { device, size: [width, height], frames, median, p99, .. } = self;
        writeln!(out, "{device}, {width}x{height}, {frames} frames\n\n{:44}{:>10}{:>10}", "ms", "median", "99%")?;
        writeln!(out, "{:44}{:10.3}{:10.3}", "geometry", median.geometry_ms, p99.geometry_ms)?;
        writeln!(out, "{:44}{:10.3}{:10.3}", "frame", median.frame_ms, p99.frame_ms)?;
        writeln!(out, "{:44}{:10.3}{:10.3}\n", "cpu", median.cpu_ms, p99.cpu_ms)?;
        for Timing { name, gpu_ms, share } in &self.passes {
            let sometimes = if *share < 1.0 { format!("  in {:.0}% of frames", 100.0 * share) } else { String::new() };
            writeln!(out, "{name:44}{gpu_ms:10.3}{sometimes}")?;
        }
        if self.overflowed_frames > 0 {
            writeln!(out, "\n{} frames drew less detail while their lists grew", self.overflowed_frames)?;
        }
        write!(out, "\n{}", self.stats)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_are_values_that_occurred() {
        let values = || (1..=200).rev().map(f64::from);
        assert_eq!([0.5, 0.99].map(|share| quantile(values(), share)), [100.0, 198.0]);
        assert_eq!(quantile([7.0].into_iter(), 0.5), 7.0);
    }
}
