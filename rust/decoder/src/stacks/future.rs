//! Estimates the score of translating what is left of a sentence.

use std::ops::Range;
use std::sync::Arc;

use groundmt_lm::LanguageModel;

use super::options::{Choice, MONOTONE, Options, SWAP, highest};

/// For a run of uncovered words. A score is minus infinity if no phrases cover the run.
#[derive(Clone, Copy)]
pub struct GapEstimate {
    /// Its best cover by phrases, the last of which is left by a jump.
    pub going_on: f32,
    /// The same, when the first is reached by a jump.
    pub jumping_in: f32,
    /// What it costs at least to end the translation with one of its words.
    pub ending: f32,
}

pub struct Future {
    width: usize,
    /// A row per start, a column per end.
    gaps: Vec<GapEstimate>,
}

impl Future {
    pub fn new(options: &Options, language_models: &[Arc<LanguageModel>]) -> Self {
        const NONE: f32 = f32::NEG_INFINITY;
        let width = options.words as usize + 1;
        let empty = GapEstimate { going_on: 0.0, jumping_in: 0.0, ending: NONE };
        let mut gaps =
            vec![GapEstimate { going_on: NONE, jumping_in: NONE, ..empty }; width * width];
        for start in (0..width).rev() {
            let (row, later) = gaps[start * width..].split_at_mut(width);
            row[start] = empty;
            for length in 1..=(options.longest as usize).min(width - 1 - start) {
                let (span, end) = (options.of(start as u32, length as u32), start + length);
                if span.is_empty() {
                    continue;
                }
                let choices = &options.choices[span.start as usize..span.end as usize];
                let best = |departure| {
                    [MONOTONE, SWAP].map(|arrival| best_score(choices, arrival, departure))
                };
                let (inner, last) =
                    (best(MONOTONE), best(if end + 1 < width { SWAP } else { MONOTONE }));
                let ending = ending(options, span, language_models);
                let rests = &later[(length - 1) * width..][..width];
                for (stop, (gap, rest)) in row.iter_mut().zip(rests).enumerate().skip(end) {
                    let [going_on, jumping_in] = if stop == end { last } else { inner };
                    gap.going_on = gap.going_on.max(going_on + rest.going_on);
                    gap.jumping_in = gap.jumping_in.max(jumping_in + rest.going_on);
                    gap.ending = gap.ending.max(ending).max(rest.ending);
                }
            }
        }
        Self { width, gaps }
    }

    #[inline]
    pub fn of(&self, gap: Range<u32>) -> GapEstimate {
        self.gaps[gap.start as usize * self.width + gap.end as usize]
    }
}

/// With the orientations from `arrival` and from `departure` on.
fn best_score(choices: &[Choice], arrival: usize, departure: usize) -> f32 {
    let score = |c: &Choice| highest(&c.scores[arrival..]) + highest(&c.next_scores[departure..]);
    choices.iter().map(score).fold(f32::NEG_INFINITY, f32::max)
}

/// Without this, a hypothesis that uses up the full stop too early looks good until the last stack.
fn ending(options: &Options, span: Range<u32>, language_models: &[Arc<LanguageModel>]) -> f32 {
    let score = |choice: usize| {
        let fragments = &options.fragments[choice * language_models.len()..];
        let ends = language_models.iter().zip(fragments).map(|(lm, &fragment)| {
            let (end, probability) = lm.end();
            probability + lm.join(fragment, end).1
        });
        let weighted = ends.zip(&options.weights.language_models).map(|(x, w)| x * w);
        options.choices[choice].bound + weighted.sum::<f32>()
    };
    let best = span.clone().map(|choice| score(choice as usize)).fold(f32::NEG_INFINITY, f32::max);
    best - options.choices[span.start as usize].bound
}
