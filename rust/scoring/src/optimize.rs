//! MERT's inner loop: line searches over fixed k-best lists, from several starting points.

use fastrand::Rng;
use groundmt_text::{Interrupt, Result};
use rayon::prelude::*;

use crate::line_search::search_from;
use crate::tuning_set::{Point, ROUNDING, TuningSet};

/// A round that gains no more than this share of the score is the last. Later ones fit noise.
const LEAST_GAIN: f64 = 1e-3;

#[derive(Clone, Copy, Debug)]
pub struct Search {
    /// Random starting points, besides the given weights.
    pub restarts: usize,
    /// Random directions in each round, besides the coordinates (Cer et al. 2008).
    pub random_directions: usize,
    pub seed: u64,
}

#[derive(Debug)]
pub struct Optimum {
    pub weights: Vec<f64>,
    pub score: f64,
    pub initial_score: f64,
}

/// The best weights found, which are `initial` unless others score higher. Features that never
/// vary keep their weights, and the other weights keep their joint length.
pub fn optimize_weights(
    set: &TuningSet,
    initial: &[f64],
    search: Search,
    interrupt: &Interrupt,
) -> Result<Optimum> {
    let space = Space::new(initial, set.varying_features());
    let mut seeds = Rng::with_seed(search.seed);
    let generators: Vec<_> = (0..=search.restarts).map(|_| seeds.fork()).collect();
    let summits = generators.into_par_iter().enumerate().map(|(run, mut rng)| {
        let start = if run == 0 { initial.to_vec() } else { space.random_weights(&mut rng) };
        let summit = climb(set, &space, set.point(start, interrupt)?, search, &mut rng, interrupt)?;
        Ok((summit.weights, summit.score))
    });
    let (weights, score) = (summits.collect::<Result<Vec<_>>>()?.into_iter())
        .reduce(|best, next| if next.1 > best.1 + ROUNDING { next } else { best })
        .expect("there is a run from the initial weights");
    Ok(Optimum { weights, score, initial_score: set.point(initial.to_vec(), interrupt)?.score })
}

/// Takes every step that raises the score, until a whole round of directions gains little.
fn climb(
    set: &TuningSet,
    space: &Space,
    mut point: Point,
    search: Search,
    rng: &mut Rng,
    interrupt: &Interrupt,
) -> Result<Point> {
    loop {
        let score_before = point.score;
        let coordinates = space.varying.iter().map(|&feature| space.coordinate(feature));
        let random = (0..search.random_directions).map(|_| space.random_direction(rng));
        for direction in coordinates.chain(random) {
            let found = search_from(set, &point, &direction, interrupt)?;
            if found.score > point.score + ROUNDING {
                let moved = point.weights.iter().zip(&direction).map(|(w, d)| w + found.step * d);
                // Scored afresh, so that rounding cannot claim a gain that the weights lack.
                let next = set.point(space.normalize(moved.collect()), interrupt)?;
                if next.score > point.score {
                    point = next;
                }
            }
        }
        if point.score - score_before <= LEAST_GAIN * score_before.abs() {
            return Ok(point);
        }
    }
}

/// The weights that the search may visit.
struct Space<'a> {
    initial: &'a [f64],
    varying: Vec<usize>,
    radius: f64,
}

impl<'a> Space<'a> {
    fn new(initial: &'a [f64], varying: Vec<usize>) -> Self {
        let radius = length(initial, &varying);
        Self { initial, varying, radius: if radius > 0.0 { radius } else { 1.0 } }
    }

    fn coordinate(&self, feature: usize) -> Vec<f64> {
        (0..self.initial.len()).map(|other| f64::from(other == feature)).collect()
    }

    fn random_direction(&self, rng: &mut Rng) -> Vec<f64> {
        self.randomize(vec![0.0; self.initial.len()], rng)
    }

    fn random_weights(&self, rng: &mut Rng) -> Vec<f64> {
        self.normalize(self.randomize(self.initial.to_vec(), rng))
    }

    fn randomize(&self, mut vector: Vec<f64>, rng: &mut Rng) -> Vec<f64> {
        self.varying.iter().for_each(|&feature| vector[feature] = 2.0 * rng.f64() - 1.0);
        vector
    }

    /// Scaling changes no ranking, and keeps the weights bounded however many steps are taken.
    fn normalize(&self, mut weights: Vec<f64>) -> Vec<f64> {
        let scale = self.radius / length(&weights, &self.varying);
        if scale.is_finite() {
            self.varying.iter().for_each(|&feature| weights[feature] *= scale);
        }
        weights
    }
}

fn length(weights: &[f64], features: &[usize]) -> f64 {
    features.iter().map(|&feature| weights[feature].powi(2)).sum::<f64>().sqrt()
}
