//! Fixed k-best lists, laid out for the line search.

use groundmt_text::{Interrupt, Result};
use rayon::prelude::*;

/// A corpus's score from the sum of its sentences' statistics. Higher is better.
pub type Metric<'a> = &'a (dyn Fn(&[f64]) -> f64 + Sync);

/// Values that differ by less than this share of their size differ only by rounding.
pub const ROUNDING: f64 = 1e-9;

/// The candidates of one sentence. There is at least one.
pub struct KBestList {
    len: usize,
    /// Each feature that varies, with its values less the first candidate's. The rest cannot
    /// change the ranking.
    columns: Vec<(usize, Vec<f64>)>,
    statistics: Vec<f64>,
}

impl KBestList {
    /// Both matrices have `len` rows, one after the other.
    pub fn new(len: usize, features: &[f64], statistics: &[f64]) -> Self {
        let width = features.len() / len;
        let columns = (0..width).filter_map(|feature| {
            let first = features[feature];
            let values = features[feature..].iter().step_by(width).map(|value| value - first);
            let varies = values.clone().any(|change| change.abs() > ROUNDING * first.abs());
            varies.then(|| (feature, values.collect()))
        });
        Self { len, columns: columns.collect(), statistics: statistics.to_vec() }
    }

    /// The candidates' model scores, less the first one's.
    pub(crate) fn scores(&self, weights: &[f64]) -> Vec<f64> {
        let mut scores = vec![0.0; self.len];
        for (feature, values) in &self.columns {
            let weight = weights[*feature];
            if weight != 0.0 {
                scores.iter_mut().zip(values).for_each(|(score, value)| *score += weight * value);
            }
        }
        scores
    }

    pub(crate) fn statistics(&self, candidate: usize) -> &[f64] {
        let width = self.statistics.len() / self.len;
        &self.statistics[candidate * width..][..width]
    }
}

/// At least one list. All have the same features and kind of statistics.
pub struct TuningSet<'a> {
    pub lists: Vec<KBestList>,
    pub metric: Metric<'a>,
}

/// A setting of the weights, and what follows from it.
pub(crate) struct Point {
    pub weights: Vec<f64>,
    pub model_scores: Vec<Vec<f64>>,
    /// The sum over the lists of the model score that is furthest from 0.
    pub spread: f64,
    /// The metric of each list's best candidate; of equal ones, the first.
    pub score: f64,
}

impl TuningSet<'_> {
    pub(crate) fn point(&self, weights: Vec<f64>, interrupt: &Interrupt) -> Result<Point> {
        let model_scores: Vec<_> = (self.lists.par_iter().with_min_len(16))
            .map(|list| interrupt.check().map(|()| list.scores(&weights)))
            .collect::<Result<_>>()?;
        let mut spread = 0.0;
        let winners = model_scores.iter().map(|scores| {
            let (mut winner, mut highest, mut lowest) = (0, 0.0, 0.0);
            for (at, &score) in scores.iter().enumerate() {
                if score > highest {
                    (winner, highest) = (at, score);
                }
                lowest = if score < lowest { score } else { lowest };
            }
            spread += highest.max(-lowest);
            winner
        });
        let score = (self.metric)(&self.total(winners));
        Ok(Point { weights, model_scores, spread, score })
    }

    /// The sum of the statistics of one candidate from each list.
    pub(crate) fn total(&self, candidates: impl Iterator<Item = usize>) -> Vec<f64> {
        let mut total = vec![0.0; self.lists[0].statistics(0).len()];
        for (list, candidate) in self.lists.iter().zip(candidates) {
            total.iter_mut().zip(list.statistics(candidate)).for_each(|(sum, part)| *sum += part);
        }
        total
    }

    /// The features that vary within some list, in order.
    pub(crate) fn varying_features(&self) -> Vec<usize> {
        let columns = self.lists.iter().flat_map(|list| &list.columns);
        let mut features: Vec<_> = columns.map(|(feature, _)| *feature).collect();
        features.sort_unstable();
        features.dedup();
        features
    }
}
