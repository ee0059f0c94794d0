//! What profiling costs: the same frames at each level of detail, in turns, timed by the wall clock.

use std::{fmt, time::Instant};

use anyhow::Result;
use cairn_profiling::{Detail, tracy};
use serde::Serialize;

use crate::{
    bench::quantile,
    stage::{STEP, Show, Stage},
};

const LEVELS: [(Detail, &str); 4] =
    [(Detail::Off, "off"), (Detail::Scopes, "scopes"), (Detail::Passes, "passes"), (Detail::Statistics, "statistics")];
/// Frames that are drawn before each turn is timed, to get over the jump of the camera and to fill the pipeline.
const LEAD_IN: u32 = 6;

#[derive(Serialize)]
pub(crate) struct Cost {
    device: String,
    tracy_connected: bool,
    levels: Vec<Level>,
}

/// Medians over the places visited.
#[derive(Serialize)]
struct Level {
    detail: &'static str,
    /// From one frame to the next.
    frame_ms: f64,
    /// How much longer that was than with profiling off at the same place.
    cost_ms: f64,
}

/// Visits places along `seconds` of the show.
pub(crate) fn measure(stage: &mut Stage, show: &mut Show, seconds: f64) -> Result<Cost> {
    let (places, frames) = if stage.gpu.is_cpu() { (1, 2) } else { (32, 30) };
    let (mut rows, mut tracy_connected) = (Vec::new(), tracy::is_connected());
    for place in 0..places {
        let mut row = [0.0; LEVELS.len()];
        // Each level goes first as often as any other.
        for level in (0..LEVELS.len()).map(|turn| (turn + place) % LEVELS.len()) {
            stage.renderer.profiler().set_detail(LEVELS[level].0);
            let mut draw = |frame: u32| {
                stage.draw_unseen(show, seconds * place as f64 / places as f64 + f64::from(frame) * f64::from(STEP))
            };
            (0..LEAD_IN).try_for_each(|frame| draw(frame).map(drop))?;
            let start = Instant::now();
            (LEAD_IN..LEAD_IN + frames).try_for_each(|frame| draw(frame).map(drop))?;
            row[level] = start.elapsed().as_secs_f64() * 1e3 / f64::from(frames);
        }
        rows.push(row);
        tracy_connected &= tracy::is_connected();
    }
    let level = |(level, &(_, detail)): (usize, _)| Level {
        detail,
        frame_ms: quantile(rows.iter().map(|row| row[level]), 0.5),
        cost_ms: quantile(rows.iter().map(|row| row[level] - row[0]), 0.5),
    };
    Ok(Cost { device: stage.gpu.name(), tracy_connected, levels: LEVELS.iter().enumerate().map(level).collect() })
}

impl fmt::Display for Cost {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tracy = if self.tracy_connected { "connected" } else { "not connected" };
        write!(out, "{}, Tracy {tracy}\n\n{:12}{:>10}{:>10}", self.device, "ms", "frame", "cost")?;
        self.levels.iter().try_for_each(|Level { detail, frame_ms, cost_ms }| {
            write!(out, "\n{detail:12}{frame_ms:10.3}{cost_ms:10.3}{:8.1}%", 100.0 * cost_ms / self.levels[0].frame_ms)
        })
    }
}
