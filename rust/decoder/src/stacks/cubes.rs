//! The ways to extend hypotheses, and the choice of those that are worth a language model's time.

use std::ops::Range;

use groundmt_hypergraph::Scored;

use super::coverage::Coverage;
use super::future::Future;
use super::options::{DISCONTINUOUS, MONOTONE, Options, SWAP};

pub const NOWHERE: u32 = u32::MAX;

/// What decides which spans may come next, and in which orientation.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub coverage: Coverage,
    /// Where the last phrase ended.
    pub end: u32,
    /// Where the next one must end to be swapped with it, if it can be.
    pub swap_end: u32,
}

impl Place {
    /// Back to the first gap, and then over what is covered (Moore and Quirk 2007).
    #[inline]
    fn jumps_left(self) -> u32 {
        self.end.abs_diff(self.coverage.first_gap) + self.coverage.words_past_first_gap()
    }
}

/// A hypothesis's score with each orientation to the next phrase, and the best that is possible.
#[derive(Clone, Copy, Default)]
pub struct Outlook {
    pub scores: [f32; 3],
    pub best: f32,
}

/// The hypotheses at one place, by falling outlook, and the translations of one span.
pub struct Cube {
    pub hypotheses: Range<u32>,
    pub choices: Range<u32>,
    pub after: Place,
    pub jump: u32,
    pub orientation: u8,
    pub can_go_on: bool,
    /// The score of the jump, and the estimate for all that is left after the span.
    pub rest: f32,
}

impl Cube {
    /// Of values for the orientations to the next phrase, the highest that can still come true.
    #[inline]
    pub fn best_next(&self, values: [f32; 3]) -> f32 {
        let monotone = if self.can_go_on { values[MONOTONE] } else { f32::NEG_INFINITY };
        let swap = if self.after.swap_end != NOWHERE { values[SWAP] } else { f32::NEG_INFINITY };
        values[DISCONTINUOUS].max(monotone).max(swap)
    }
}

/// A cube for each span that may come next, with the span's length. As in Moses, neither the jump
/// to the span nor the jump from it back to the first gap may be wider than the limit.
#[inline]
pub fn extensions(
    options: &Options,
    future: &Future,
    limit: u32,
    place: Place,
    hypotheses: Range<u32>,
    mut add: impl FnMut(u32, Cube),
) {
    let (gaps, first_gap) = (|| place.coverage.gaps(options.words), place.coverage.first_gap);
    let whole: f32 = gaps().map(|gap| future.of(gap).jumping_in).sum();
    for gap in gaps() {
        let elsewhere = whole - future.of(gap.clone()).jumping_in;
        let others = gaps().filter(|other| *other != gap).map(|other| future.of(other).ending);
        let ending_elsewhere = others.fold(f32::NEG_INFINITY, f32::max);
        for start in
            gap.start.max(place.end.saturating_sub(limit))..gap.end.min(place.end + limit + 1)
        {
            let last_end = if start == first_gap { gap.end } else { first_gap + limit };
            let left = future.of(gap.start..start);
            let swap_end = if options.lexicalised && start > gap.start { start } else { NOWHERE };
            for end in start + 1..=last_end.min(gap.end).min(start + options.longest) {
                let choices = options.of(start, end - start);
                let right = future.of(end..gap.end);
                let mut rest = elsewhere + left.jumping_in + right.going_on;
                if choices.is_empty() || !rest.is_finite() {
                    continue;
                }
                let after = Place { coverage: place.coverage.with(start..end), end, swap_end };
                let jump = place.end.abs_diff(start);
                rest -= options.weights.distortion * jump as f32;
                if after.coverage.first_gap < options.words {
                    rest -= options.weights.distortion * after.jumps_left() as f32;
                    rest += ending_elsewhere.max(left.ending).max(right.ending);
                }
                let orientation = match (jump, end == place.swap_end) {
                    (0, _) => MONOTONE,
                    (_, true) => SWAP,
                    _ => DISCONTINUOUS,
                } as u8;
                let (hypotheses, can_go_on) = (hypotheses.clone(), end < gap.end);
                add(
                    end - start,
                    Cube { hypotheses, choices, after, jump, orientation, can_go_on, rest },
                );
            }
        }
    }
}

#[derive(Clone, Copy)]
pub struct Cell {
    pub cube: u32,
    pub hypothesis: u32,
    pub choice: u32,
}

/// The cells with the best estimates: all of a score but the words' effect on each other's
/// probability across the seam. Unlike cube pruning, one bad seam hides no cells behind it.
#[derive(Default)]
pub struct Shortlist {
    pub cells: Vec<Cell>,
    /// Indices into `cells`, with their estimates.
    pub best: Vec<Scored>,
    corners: Vec<Scored>,
}

impl Shortlist {
    pub fn fill(&mut self, cubes: &[Cube], options: &Options, outlooks: &[Outlook], size: usize) {
        self.cells.clear();
        self.best.clear();
        self.corners.clear();
        self.corners.extend((0..).zip(cubes).map(|(index, cube)| {
            let hypothesis = outlooks[cube.hypotheses.start as usize].best;
            let choice = options.choices[cube.choices.start as usize].bound;
            Scored::new(cube.rest + hypothesis + choice, index)
        }));
        // The best cubes come first, and raise the threshold early.
        if let leaders @ 1.. = (size / 8).min(cubes.len() / 2) {
            self.corners.select_nth_unstable_by(leaders, |a, b| b.cmp(a));
        }
        let mut threshold = f32::NEG_INFINITY;
        for corner in &self.corners {
            if corner.score() <= threshold {
                continue;
            }
            let cube = &cubes[corner.index() as usize];
            let choices = &options.choices[cube.choices.start as usize..cube.choices.end as usize];
            let taken = usize::from(cube.orientation);
            for hypothesis in cube.hypotheses.clone() {
                let outlook = &outlooks[hypothesis as usize];
                if cube.rest + outlook.best + choices[0].bound <= threshold {
                    break;
                }
                let base = cube.rest + outlook.scores[taken];
                for (choice, chosen) in cube.choices.clone().zip(choices) {
                    if base + chosen.bound <= threshold {
                        break;
                    }
                    let estimate = base + chosen.scores[taken] + cube.best_next(chosen.next_scores);
                    if estimate > threshold {
                        self.best.push(Scored::new(estimate, self.cells.len() as u32));
                        self.cells.push(Cell { cube: corner.index(), hypothesis, choice });
                    }
                }
                if self.best.len() / 2 >= size {
                    threshold = keep_best(&mut self.best, size);
                }
            }
        }
        if self.best.len() > size {
            keep_best(&mut self.best, size);
        }
    }
}

/// Gives the lowest score that is kept.
fn keep_best(entries: &mut Vec<Scored>, size: usize) -> f32 {
    let lowest = entries.select_nth_unstable_by(size - 1, |a, b| b.cmp(a)).1.score();
    entries.truncate(size);
    lowest
}
