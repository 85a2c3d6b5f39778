//! The exact line search of minimum error rate training (Och 2003).
//!
//! Along `weights + step * direction`, each candidate's model score is a line. The best candidate
//! changes only at the corners of its list's upper envelope, so the metric is a step function.

use groundmt_hypergraph::{Envelope, Segment};
use groundmt_text::{Interrupt, Result};
use rayon::prelude::*;

use crate::tuning_set::{Point, ROUNDING, TuningSet};

/// Lines that cross more than this many typical steps away are parallel but for rounding.
const HORIZON: f64 = 1e9;

/// A stretch of steps with one score.
#[derive(Clone, Copy, Debug)]
pub struct Interval {
    pub start: f64,
    pub end: f64,
    pub score: f64,
}

#[derive(Debug)]
pub struct LineSearch {
    pub step: f64,
    pub score: f64,
    pub envelopes: Vec<Envelope>,
    /// From left to right. Neighbours differ in score.
    pub surface: Vec<Interval>,
}

pub fn line_search(
    set: &TuningSet,
    weights: &[f64],
    direction: &[f64],
    interrupt: &Interrupt,
) -> Result<LineSearch> {
    search_from(set, &set.point(weights.to_vec(), interrupt)?, direction, interrupt)
}

pub(crate) fn search_from(
    set: &TuningSet,
    point: &Point,
    direction: &[f64],
    interrupt: &Interrupt,
) -> Result<LineSearch> {
    let envelopes: Vec<_> = (set.lists.par_iter().zip(&point.model_scores))
        .with_min_len(16)
        .map(|(list, intercepts)| {
            interrupt.check().map(|()| Envelope::of_lines(intercepts, &list.scores(direction)))
        })
        .collect::<Result<_>>()?;
    let typical_step = typical_step(point, &envelopes);
    let pieces = sweep(set, &envelopes, typical_step);

    let plateaus = pieces.chunk_by(|left, right| (left.score - right.score).abs() <= ROUNDING);
    let surface: Vec<_> =
        plateaus.map(|same| Interval { end: same[same.len() - 1].end, ..same[0] }).collect();
    let score = surface.iter().map(|interval| interval.score).fold(f64::NEG_INFINITY, f64::max);
    let best = (surface.iter().filter(|interval| interval.score >= score - ROUNDING))
        .min_by(|a, b| a.distance().total_cmp(&b.distance()))
        .expect("the surface covers every step");

    // The middle of a plateau can be a corner, where candidates tie and the score is another.
    let mut step = best.middle(typical_step);
    let is_at_step = |piece: &&Interval| coincide(piece.start, step, typical_step);
    if let Some(piece) = pieces[1..].iter().find(is_at_step) {
        step = piece.middle(typical_step);
    }
    Ok(LineSearch { step, score: best.score, envelopes, surface })
}

/// The score between each two corners of any envelope.
fn sweep(set: &TuningSet, envelopes: &[Envelope], typical_step: f64) -> Vec<Interval> {
    let mut corners = Vec::new();
    for (list, envelope) in set.lists.iter().zip(envelopes) {
        let statistics = |segment: Segment| list.statistics(segment.line.owner as usize);
        let pairs = envelope.segments().windows(2);
        corners.extend(pairs.map(|pair| (pair[1].start, statistics(pair[0]), statistics(pair[1]))));
    }
    let horizon = HORIZON * typical_step;
    corners.retain(|&(step, ..)| step <= horizon);
    corners.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));

    let mut total =
        set.total(envelopes.iter().map(|envelope| envelope.segments()[0].line.owner as usize));
    let mut pieces = Vec::with_capacity(corners.len() + 1);
    let mut start = f64::NEG_INFINITY;
    for (step, old, new) in corners {
        if step >= -horizon {
            if !coincide(start, step, typical_step) {
                pieces.push(Interval { start, end: step, score: (set.metric)(&total) });
            }
            start = step;
        }
        for ((sum, old), new) in total.iter_mut().zip(old).zip(new) {
            *sum += new - old;
        }
    }
    pieces.push(Interval { start, end: f64::INFINITY, score: (set.metric)(&total) });
    pieces
}

impl Interval {
    /// From step 0.
    fn distance(&self) -> f64 {
        self.start.max(-self.end).max(0.0)
    }

    /// For an unbounded interval, the step nearest 0 that is a typical step clear of the edge.
    fn middle(&self, typical_step: f64) -> f64 {
        if self.start.is_finite() && self.end.is_finite() {
            self.start.midpoint(self.end)
        } else {
            0f64.clamp(self.start + typical_step, self.end - typical_step)
        }
    }
}

/// The step that changes the model scores by about as much as they differ now.
fn typical_step(point: &Point, envelopes: &[Envelope]) -> f64 {
    let steepness = |envelope: &Envelope| {
        envelope.segments().iter().map(|segment| segment.line.slope.abs()).fold(0.0, f64::max)
    };
    let step = point.spread / envelopes.iter().map(steepness).sum::<f64>();
    if step.is_normal() { step } else { 1.0 }
}

fn coincide(corner: f64, step: f64, typical_step: f64) -> bool {
    (corner - step).abs() <= ROUNDING * typical_step.max(step.abs())
}
