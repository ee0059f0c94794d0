//! One step of streaming a frame: hear the views' wishes, place what has been read, and ask for more.

use std::borrow::Cow;
use std::time::Instant;

use cairn_framegraph::Frame;

use super::loader::Loader;
use super::plan::Plan;
use super::pool::Place;
use super::residents::{Residents, State};
use super::wishes::Wishes;
use crate::{Error, Result};

/// The most bytes that are being read or waiting to be sent. A new plan is never stuck behind more than this.
const BACKLOG: u64 = 16 << 20;
/// The same while only reading ahead, and while a caller waits for the whole view.
const IDLE_BACKLOG: u64 = 4 << 20;
const HURRIED_BACKLOG: u64 = 256 << 20;
/// A frame sends this much for each second since the last, so that short frames stay short.
const BYTES_PER_SECOND: f64 = 500e6;
/// A damaged file would give an error for each group.
const MOST_ERRORS: usize = 16;

/// Groups that have been given a place in this frame, and their blocks.
pub(super) type Blocks<'a> = Vec<(u32, Place, Cow<'a, [u32]>)>;

pub(super) struct Stream {
    pub budget: u64,
    /// The part of the budget that plans use. It shrinks when the holes in the pool turn out too small.
    capacity: u64,
    pub wishes: Wishes,
    pub plan: Plan,
    pub loader: Loader,
    /// The groups below this are yet to be read ahead, which happens if the whole scene fits.
    unread: usize,
    last_step: Option<Instant>,
    /// Whether a caller is waiting, so that the length of the next frame does not matter.
    is_hurried: bool,
    /// The last frame that placed a group that was wished for.
    last_arrival: u64,
    /// A frame since which the views have had all that they will get.
    pub complete_since: Option<u64>,
    pub errors: Vec<cairn_meshlet::Error>,
}

impl Stream {
    pub(super) fn new() -> Self {
        Self {
            budget: 0,
            capacity: 0,
            wishes: Wishes::default(),
            plan: Plan::default(),
            loader: Loader::new(),
            unread: 0,
            last_step: None,
            is_hurried: false,
            last_arrival: 0,
            complete_since: None,
            errors: Vec::new(),
        }
    }

    pub(super) fn set_budget(&mut self, budget: u64) {
        (self.budget, self.capacity) = (budget, budget);
        self.restart();
    }

    /// Forgets the wishes and the plan, after the scene has changed under them.
    pub(super) fn restart(&mut self) {
        self.wishes = Wishes::default();
        self.plan.forget();
        self.note_new_meshes();
    }

    pub(super) fn note_new_meshes(&mut self) {
        (self.unread, self.complete_since) = (usize::MAX, None);
    }

    pub(super) fn is_needed(residents: &Residents) -> bool {
        residents.bytes.resident + residents.bytes.failed < residents.bytes.all
    }

    fn everything_fits(&self, residents: &Residents) -> bool {
        residents.bytes.all <= self.capacity
    }

    /// Places a group that has been read, if its coarser neighbours are resident and there is room. Else it is absent.
    pub(super) fn admit<'a>(
        &mut self,
        frame: &Frame<'_>,
        residents: &mut Residents,
        group: u32,
        read: Result<Cow<'a, [u32]>, cairn_meshlet::Error>,
        blocks: &mut Blocks<'a>,
    ) -> Result<()> {
        let slot = residents.slots[group as usize];
        if slot.state == State::Failed {
            return Ok(());
        }
        let words = match read {
            Ok(words) => words,
            Err(error) => {
                residents.fail(group);
                self.errors.extend((self.errors.len() < MOST_ERRORS).then_some(error));
                return Ok(());
            }
        };
        residents.slots[group as usize].state = State::Absent;
        let (size, is_wanted) = (u64::from(slot.size), slot.wanted == self.plan.number);
        if !(slot.is_root || is_wanted || self.everything_fits(residents))
            || residents.coarser(group).any(|coarser| residents.state(coarser) != State::Resident)
        {
            return Ok(());
        }
        let mut has_overruled = false;
        loop {
            if let Some(place) = residents.pool.allocate(frame.device(), size, residents.bytes.all, self.budget)? {
                residents.place(group, place);
                blocks.push((group, place, words));
                self.capacity = (self.capacity + size / 16).min(self.budget);
                self.last_arrival = if is_wanted { frame.number() } else { self.last_arrival };
                return Ok(());
            }
            if (is_wanted || slot.is_root) && self.plan.evict(residents) {
                continue;
            }
            // A root comes before any wish.
            if !slot.is_root || std::mem::replace(&mut has_overruled, true) {
                break;
            }
            self.plan.forget();
        }
        if slot.is_root {
            return Err(Error::OverBudget { needed: residents.bytes.roots, budget: self.budget });
        }
        self.capacity = self.capacity.min(residents.bytes.resident);
        Ok(())
    }

    /// Does a frame's streaming if `is_first`. On any call, sees to it that there is a buffer for the wishes.
    pub(super) fn advance(
        &mut self,
        frame: &mut Frame<'_>,
        residents: &mut Residents,
        is_first: bool,
        blocks: &mut Blocks<'_>,
    ) -> Result<()> {
        if !Self::is_needed(residents) {
            self.restart();
            self.loader.collect(residents, false);
            self.loader.arrived.clear();
            return Ok(());
        }
        if is_first {
            self.place_arrivals(frame, residents, blocks)?;
            self.hear_wishes(residents, false)?;
            self.request(residents, BACKLOG)?;
        }
        self.wishes.renew(frame, residents.slots.len())
    }

    /// Waits for the wishes of the last frames and for the reads that they lead to.
    pub(super) fn wait(&mut self, residents: &mut Residents) -> Result<()> {
        self.hear_wishes(residents, true)?;
        self.request(residents, HURRIED_BACKLOG)?;
        self.loader.collect(residents, true);
        self.is_hurried = true;
        Ok(())
    }

    fn hear_wishes(&mut self, residents: &mut Residents, waits: bool) -> Result<()> {
        if let Some(survey) = self.wishes.take(waits)? {
            let is_met = self.plan.make(residents, survey.groups, self.capacity);
            // New detail may uncover more, so only frames that already had it count.
            self.complete_since = Some(survey.first_frame).filter(|&first| is_met && first >= self.last_arrival);
        }
        Ok(())
    }

    fn place_arrivals(&mut self, frame: &Frame<'_>, residents: &mut Residents, blocks: &mut Blocks<'_>) -> Result<()> {
        let elapsed = self.last_step.replace(Instant::now()).map_or(0.0, |last| last.elapsed().as_secs_f64());
        let mut allowance = if std::mem::take(&mut self.is_hurried) { f64::MAX } else { elapsed * BYTES_PER_SECOND };
        self.loader.collect(residents, false);
        let mut end = u32::MAX;
        while allowance >= 0.0
            && let Some((&group, arrival)) = self.loader.arrived.range(..end).next_back()
        {
            end = group;
            let is_awaited = arrival.is_awaited(group, residents);
            if is_awaited && residents.coarser(group).any(|coarser| residents.state(coarser) == State::Coming) {
                continue;
            }
            if let Some(arrival) = self.loader.arrived.remove(&group).filter(|_| is_awaited) {
                allowance -= f64::from(residents.slots[group as usize].size);
                self.admit(frame, residents, group, arrival.block.map(Cow::Owned), blocks)?;
            }
        }
        Ok(())
    }

    fn request(&mut self, residents: &mut Residents, most: u64) -> Result<()> {
        let (mut backlog, mut groups) = (self.loader.backlog(), Vec::new());
        let reads_ahead = self.everything_fits(residents) && self.plan.queue.is_empty();
        self.unread = self.unread.min(residents.slots.len());
        while backlog < if reads_ahead { IDLE_BACKLOG } else { most } {
            let next = match reads_ahead {
                true => self.unread.checked_sub(1).inspect(|&group| self.unread = group).map(|group| group as u32),
                false => self.plan.queue.pop(),
            };
            let Some(group) = next else { break };
            if residents.state(group) == State::Absent {
                backlog += u64::from(residents.slots[group as usize].size);
                groups.push(group);
            }
        }
        self.loader.request(residents, &groups)
    }
}
