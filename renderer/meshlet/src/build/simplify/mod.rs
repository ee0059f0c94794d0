//! Simplifies a patch by moving points onto their neighbours, cheapest first.
//!
//! Triangles keep their identity, and with it their material and their side of every seam. What a removed point added
//! to the surface is handed to the points around it, as in the update step of a lifted wavelet. Smooth surfaces thus
//! keep their volume and their mean shade, where plain collapses would shrink the one and alias the other.

mod cost;
mod creases;
mod gap;
mod parts;
mod quadric;
mod surface;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::Vec3A;

use self::cost::{Judge, Residual, SMOOTH, Shading};
use self::gap::Part;
use self::quadric::Quadric;
use self::surface::{Fan, Surface};
use super::patch::{Patch, Wedge};
use super::source::Source;
use crate::Grid;
use crate::attributes::{Direction, pack_color};

/// How many of a point's neighbours are examined in full, which bounds the time at the hub of a huge fan.
const TRIALS: usize = 8;
/// The discount on a smooth surface, whose other points make up for part of what each collapse takes.
const LIFTED: f32 = 0.55;
/// The discount on a solid that has been pressed flat. It should go before its neighbours flatten the same way.
const PRESSED: f32 = 0.7;

pub(super) struct Goal<'a> {
    /// The fewest triangles to leave.
    pub least: usize,
    /// The error that the patch already has.
    pub inherited: f32,
    /// How many forms to make on the way to half the triangles, counting the last.
    pub steps: u32,
    /// The greatest factor by which the triangles may fall, however little that costs.
    pub most_shrink: usize,
    pub source: &'a Source<'a>,
}

/// A patch with fewer triangles, on the same points.
pub(super) struct Form {
    pub patch: Patch,
    /// Its distance from the patch that it was made from.
    pub error: f32,
}

/// Returns ever coarser forms, the last with about half the triangles. There are none if too few triangles can go.
pub(super) fn simplify(patch: &Patch, locked: &[bool], goal: &Goal) -> Vec<Form> {
    let mut simplifier = Simplifier::new(patch, locked, goal.source);
    let (mut forms, mut before) = (Vec::new(), patch.triangles.len());
    for step in 1..=goal.steps {
        let share = if step < goal.steps { 0.5f32.powf(step as f32 / goal.steps as f32) } else { 0.0 };
        let done = simplifier.run(goal, (share * patch.triangles.len() as f32) as usize);
        if simplifier.surface.triangle_count * 100 <= before * 85 {
            before = simplifier.surface.triangle_count;
            forms.push(simplifier.form());
        }
        if done {
            break;
        }
    }
    forms
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// Locked or removed.
    Fixed,
    /// In the queue, under a cost that its surroundings may have changed.
    Stale,
    /// In the queue, with its plan up to date.
    Planned,
    /// Unable to move until a neighbour does.
    Blocked,
}

#[derive(Clone, Copy, Default)]
struct Plan {
    cost: f32,
    target: u32,
    residual: Residual,
}

#[derive(Clone, Copy, Default)]
struct Point {
    quadric: Quadric,
    /// Whether it is on an open edge, where some neighbours come only second in their blades.
    open: bool,
    /// Whether it is inside a curved surface without seams, and may be adjusted.
    smooth: bool,
    /// Whether it is on a seam or an open edge, and free to move.
    crease: bool,
    /// Scales its costs if it is not smooth, to decide between parts that are otherwise alike.
    bias: f32,
    /// Residuals of removed points, times the sizes of their fans.
    position: Vec3A,
    shading: Shading,
}

struct Simplifier<'a> {
    patch: &'a Patch,
    surface: Surface<'a>,
    judge: Judge<'a>,
    source: &'a Source<'a>,
    points: Vec<Point>,
    states: Vec<State>,
    plans: Vec<Plan>,
    /// Costs in the upper halves, points in the lower.
    queue: BinaryHeap<Reverse<u64>>,
    fan: Fan,
    candidates: Vec<(f32, u32, Vec3A)>,
    /// Twice the area that could move at the start, and twice the area that has gone since.
    size: f32,
    lost: f32,
    /// The greatest cost so far.
    worst: f32,
}

fn entry(cost: f32, point: u32) -> Reverse<u64> {
    Reverse(u64::from(cost.to_bits()) << 32 | u64::from(point))
}

impl<'a> Simplifier<'a> {
    fn new(patch: &'a Patch, locked: &[bool], source: &'a Source<'a>) -> Self {
        let mut this = Self {
            patch,
            surface: Surface::new(patch),
            judge: Judge::new(patch, source.attributes),
            source,
            points: vec![Point::default(); locked.len()],
            states: vec![State::Fixed; locked.len()],
            plans: vec![Plan::default(); locked.len()],
            queue: BinaryHeap::new(),
            fan: Fan::default(),
            candidates: Vec::new(),
            size: 0.0,
            lost: 0.0,
            worst: 0.0,
        };
        let biases = parts::alternate(patch);
        let mut entries = Vec::with_capacity(locked.len());
        for point in (0..locked.len()).filter(|&point| !locked[point]) {
            this.surface.gather(point as u32, &mut this.fan);
            this.points[point] = Point { bias: biases[point], ..this.classify() };
            this.size += this.fan.size / 3.0;
            this.list_candidates();
            this.states[point] = State::Stale;
            entries.push(entry(this.candidates.iter().map(|c| c.0).fold(f32::MAX, f32::min), point as u32));
        }
        this.queue = entries.into();
        this
    }

    /// Describes the hub of the current fan.
    fn classify(&self) -> Point {
        let (blades, mut point) = (&self.fan.blades, Point::default());
        for blade in blades.iter().filter(|blade| blade.size > 0.0) {
            point.quadric.add_plane(blade.normal / blade.size, blade.size);
        }
        // Around an ordinary point each neighbour's wedge comes once on either side, and these sums cancel.
        let scramble = |wedge: u32| u64::from(wedge + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(23);
        let balance = blades.iter().fold(0, |sum, blade| sum ^ scramble(blade.wedges[1]) ^ scramble(blade.wedges[2]));
        let single = blades.iter().all(|blade| blade.wedges[0] == blades[0].wedges[0]);
        if single && balance == 0 {
            let shaded = blades.first().is_some_and(|b| self.judge.shading[b.wedges[0] as usize].normal != Vec3A::ZERO);
            point.smooth = self.fan.flatness < 0.999_999 && self.fan.flatness > if shaded { 0.4 } else { SMOOTH };
            return point;
        }
        point.crease = true;
        for (blade, side) in blades.iter().flat_map(|blade| [(blade, 0), (blade, 1)]) {
            let share = match blades.iter().find(|other| other.rim[1 - side] == blade.rim[side]) {
                Some(other)
                    if other.wedges[0] == blade.wedges[0] && other.wedges[2 - side] == blade.wedges[1 + side] =>
                {
                    continue;
                }
                Some(other) if self.judge.looks_alike(blade.wedges[0], other.wedges[0]) => 0.125,
                Some(_) => 0.25,
                None => {
                    point.open = true;
                    0.25
                }
            };
            point.quadric.add_line(blade.spokes[side].normalize_or_zero(), share);
        }
        point
    }

    /// Lists the neighbours in the current fan, each with a lower bound on its cost. Returns the hub's discount.
    fn list_candidates(&mut self) -> f32 {
        let point = &self.points[self.fan.hub as usize];
        let discount = match point.smooth {
            true => LIFTED,
            false if self.fan.is_pressed_flat() => point.bias * PRESSED,
            false => point.bias,
        };
        self.candidates.clear();
        for blade in &self.fan.blades {
            for side in 0..=usize::from(point.open) {
                let offset = blade.spokes[side];
                // On a plane, short edges go first, which keeps the triangles well shaped.
                let cost = point.quadric.mean(offset) + 1e-8 * offset.length_squared();
                self.candidates.push((cost * discount, blade.rim[side], offset));
            }
        }
        discount
    }

    /// The cheapest move for the hub of the current fan.
    fn plan(&mut self) -> Option<Plan> {
        let (discount, hub) = (self.list_candidates(), self.fan.hub as usize);
        let Point { smooth, open, crease, .. } = self.points[hub];
        let part = (!smooth && (open || self.fan.flatness < 0.9))
            .then(|| Part::new(&self.fan, self.patch.positions[hub], open));
        let mut best: Option<Plan> = None;
        for _ in 0..TRIALS.min(self.candidates.len()) {
            let cheapest = (0..self.candidates.len()).min_by_key(|&index| self.candidates[index].0.to_bits())?;
            let (bound, target, offset) = self.candidates.swap_remove(cheapest);
            if best.as_ref().is_some_and(|best| best.cost <= bound) {
                break;
            }
            let to_beat = best.as_ref().map_or(f32::MAX, |best| best.cost);
            if let Some((mut cost, residual)) = self.judge.assess(&self.fan, target, offset, bound, discount, crease) {
                if let Some(part) = part.as_ref().filter(|_| cost < to_beat) {
                    cost = cost.max(discount * part.gap(offset, cost / discount, self.source));
                }
                if cost < to_beat {
                    best = Some(Plan { cost, target, residual });
                }
            }
        }
        best
    }

    /// Collapses edges until the goal is met, and returns true, or until only `pause` triangles are left.
    fn run(&mut self, goal: &Goal, pause: usize) -> bool {
        let start = self.patch.triangles.len();
        let inherited = goal.inherited * goal.inherited;

        while let Some(Reverse(popped)) = self.queue.pop() {
            let (hub, index) = (popped as u32, popped as u32 as usize);
            if matches!(self.states[index], State::Fixed | State::Blocked) {
                continue;
            }
            self.surface.gather(hub, &mut self.fan);
            if self.states[index] == State::Stale {
                let Some(plan) = self.plan() else {
                    self.states[index] = State::Blocked;
                    continue;
                };
                (self.plans[index], self.states[index]) = (plan, State::Planned);
            }
            let (plan, left, worst) = (self.plans[index], self.surface.triangle_count, self.worst);
            if plan.cost > worst && self.queue.peek().is_some_and(|next| *next > entry(plan.cost, hub)) {
                self.queue.push(entry(plan.cost, hub));
                continue;
            }
            // Past half, take only what adds no error and little loss of area. Before it, stop short of a leap in error.
            let enough = left <= start / 2
                && (plan.cost > worst.max(inherited / 2.0)
                    || left <= start / goal.most_shrink
                    || self.lost > 0.1 * self.size);
            let leap = left * 5 <= start * 4 && plan.cost > 6.0 * worst.max(inherited).max(1.0);
            if enough || leap || left <= goal.least {
                break;
            }
            if self.fan.blades.iter().filter(|blade| blade.rim.contains(&plan.target)).count() == left {
                break;
            }
            if left <= pause && plan.cost > worst {
                self.queue.push(entry(plan.cost, hub));
                return false;
            }
            self.collapse(&plan);
        }
        true
    }

    fn collapse(&mut self, plan: &Plan) {
        self.worst = self.worst.max(plan.cost);
        let (hub, target) = (self.fan.hub as usize, plan.target as usize);
        let mut removed = self.points[hub];
        self.lost += plan.residual.size;
        self.points[target].quadric.absorb(&removed.quadric, self.patch.positions[target] - self.patch.positions[hub]);
        self.points[target].open |= removed.open;
        if removed.smooth {
            let residual = &plan.residual;
            removed.position += residual.position * self.fan.size;
            removed.shading.add_scaled(&residual.shading, self.fan.size);
            for (point, weight) in residual.points.into_iter().zip(residual.weights.to_array()) {
                let point = &mut self.points[point as usize];
                point.position += removed.position * weight;
                point.shading.add_scaled(&removed.shading, weight);
            }
        }
        self.surface.collapse(&self.fan, plan.target);
        self.states[hub] = State::Fixed;
        for point in self.fan.blades.iter().flat_map(|blade| blade.rim) {
            let state = &mut self.states[point as usize];
            // Beside a sharp point costs may fall, which a stale entry would hide.
            if *state == State::Blocked || (*state != State::Fixed && self.fan.flatness < 0.5) {
                self.queue.push(entry(self.worst, point));
            }
            if *state != State::Fixed {
                *state = State::Stale;
            }
        }
    }

    fn form(&self) -> Form {
        let error = self.worst.sqrt();
        let Patch { positions, ids, wedges, .. } = self.patch;
        let mut sizes = vec![0.0; positions.len()];
        let mut result = Patch { positions: positions.clone(), ids: ids.clone(), ..Patch::default() };
        result.wedges = wedges.clone();
        for (_, points, corners) in self.surface.triangles() {
            let [a, b, c] = points.map(|point| positions[point as usize]);
            let size = (b - a).cross(c - a).length();
            for (point, wedge) in points.into_iter().zip(corners) {
                sizes[point as usize] += size;
                result.wedges[wedge as usize].point = point;
            }
            result.triangles.push(corners);
        }

        for (index, Wedge { point, attributes, .. }) in result.wedges.iter_mut().enumerate() {
            let (at, size) = (*point as usize, sizes[*point as usize]);
            let point = &self.points[at];
            if point.smooth && size > 0.0 {
                let moved = positions[at] + (point.position / size).clamp_length_max(error);
                result.positions[at] = on_grid(moved);
                let mut shading = self.judge.shading[index];
                shading.add_scaled(&point.shading, 1.0 / size);
                attributes.color = pack_color(shading.color);
                if attributes.normal != Direction::NONE && shading.normal.dot(self.judge.shading[index].normal) > 0.1 {
                    attributes.normal = Direction::new(shading.normal);
                }
            }
        }
        for (index, (before, points, _)) in self.surface.triangles().enumerate() {
            let sharp = points.map(|point| self.points[point as usize].crease);
            if sharp != [false; 3]
                && points.map(|point| point as usize) != self.patch.points(self.patch.triangles[before])
            {
                creases::straighten(self.patch, self.patch.triangles[before], &mut result, index, sharp);
            }
        }
        result.merge_equal_wedges();
        Form { patch: result, error }
    }
}

/// The nearest grid point within reach.
pub(super) fn on_grid(position: Vec3A) -> Vec3A {
    position.round().clamp(Vec3A::splat(-Grid::REACH), Vec3A::splat(Grid::REACH))
}
