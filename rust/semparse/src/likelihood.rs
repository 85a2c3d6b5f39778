//! Maximises the probability of each sentence's target, summed over its derivations (Blunsom, Cohn
//! and Osborne 2008), by averaged AdaGrad (Duchi, Hazan and Singer 2011).

use std::sync::Arc;

use groundmt_decoder::intersect;
use groundmt_hypergraph::{Forest, Weights};
use groundmt_text::{Interrupt, Ragged, Result, tokens};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::Search;
use crate::probability::count_rules;

/// Keeps AdaGrad from taking a full step on a feature's first, tiny gradient.
const INITIAL_SQUARES: f32 = 0.1;
/// Rules whose expected counts differ by less are left out of a step.
const NEGLIGIBLE: f32 = 1e-4;

/// A prime, so that features numbered at regular intervals are not hidden together.
const MASK_LENGTH: usize = 509;

pub struct Schedule {
    pub epochs: u32,
    pub rate: f32,
    /// The weight of the squared distance from the initial weights, halved.
    pub penalty: f32,
    /// The share of the features that each step hides (Srivastava et al. 2014).
    pub dropout: f32,
    pub seed: u64,
}

pub struct Fit {
    pub weights: Vec<f32>,
    /// For each rule, how often the derivations of the targets use it.
    pub uses: Vec<f32>,
}

struct Example {
    all: Forest,
    correct: Forest,
    /// The grammar's number for each rule of the forests.
    rules: Vec<u32>,
}

/// Each rule of the grammar has one feature, whose value is the rule's row of `features`.
/// Pairs that the grammar cannot derive are left out.
pub fn fit(
    search: &Search,
    pairs: &[(String, String)],
    features: &Ragged<(u32, f32)>,
    initial: &[f32],
    schedule: &Schedule,
    interrupt: &Interrupt,
) -> Result<Fit> {
    let examples = pairs.par_iter().map(|pair| Example::new(search, pair, interrupt));
    let examples = examples.collect::<Result<Vec<_>>>()?;
    let mut examples: Vec<_> = examples.into_iter().flatten().collect();

    let mut learner = Learner::new(features, initial);
    let mut weights = initial.to_vec();
    let mut order: Vec<usize> = (0..examples.len()).collect();
    for epoch in 0..schedule.epochs {
        let seed = xxh3_64_with_seed(&epoch.to_le_bytes(), schedule.seed);
        order.sort_by_cached_key(|&index| xxh3_64_with_seed(&(index as u64).to_le_bytes(), seed));
        for &index in &order {
            interrupt.check()?;
            learner.drop_out(schedule.dropout, seed ^ index as u64);
            learner.step(&mut examples[index], schedule.rate);
        }
        // The mean over the second half of the epochs.
        let share = 1.0 / (1 + epoch.saturating_sub(schedule.epochs / 2)) as f32;
        weights.iter_mut().zip(&learner.weights).for_each(|(mean, w)| *mean += share * (w - *mean));
        learner.shrink(initial, schedule);
    }

    learner.weights = weights;
    learner.drop_out(0.0, 0);
    let mut uses = vec![0.0; features.len()];
    for example in &mut examples {
        let mut counts = vec![0.0; example.rules.len()];
        let factors = learner.factors(example);
        count_rules(&mut example.correct, &factors, 1.0, &mut counts);
        example.rules.iter().zip(counts).for_each(|(&rule, count)| uses[rule as usize] += count);
    }
    Ok(Fit { weights: learner.weights, uses })
}

impl Example {
    fn new(
        search: &Search,
        (source, target): &(String, String),
        interrupt: &Interrupt,
    ) -> Result<Option<Self>> {
        let all = search.forest(source, &Weights::default(), interrupt)?;
        let Some(correct) = intersect(&all, tokens(target)) else { return Ok(None) };
        let correct = correct.finish(Arc::new([]), Arc::new(Vec::new()))?;
        let mut rules = Vec::with_capacity(all.rule_count());
        for rule in 0..all.rule_count() as u32 {
            all.rule_features(rule, |_, number| rules.push(number as u32));
        }
        Ok(Some(Self { all, correct, rules }))
    }
}

struct Learner<'a> {
    features: &'a Ragged<(u32, f32)>,
    weights: Vec<f32>,
    squares: Vec<f32>,
    /// All zero between steps.
    gradient: Vec<f32>,
    /// What to multiply a feature by, at its number modulo the length.
    mask: [f32; MASK_LENGTH],
}

impl<'a> Learner<'a> {
    fn new(features: &'a Ragged<(u32, f32)>, initial: &[f32]) -> Self {
        let (squares, gradient) = (vec![INITIAL_SQUARES; initial.len()], vec![0.0; initial.len()]);
        Self { features, weights: initial.to_vec(), squares, gradient, mask: [1.0; MASK_LENGTH] }
    }

    fn drop_out(&mut self, share: f32, seed: u64) {
        for (place, factor) in self.mask.iter_mut().enumerate() {
            let draw = xxh3_64_with_seed(&(place as u64).to_le_bytes(), seed) as f32;
            *factor = if draw < share * u64::MAX as f32 { 0.0 } else { 1.0 / (1.0 - share) };
        }
    }

    /// The rule's features that the current step sees.
    fn visible(&self, rule: u32) -> impl Iterator<Item = (usize, f32)> {
        let features = self.features[rule as usize].iter();
        features.map(|&(id, value)| (id as usize, value * self.mask[id as usize % MASK_LENGTH]))
    }

    fn factors(&self, example: &Example) -> Vec<f32> {
        let term = |(feature, value): (usize, f32)| self.weights[feature] * value;
        let score = |&rule: &u32| self.visible(rule).map(term).sum::<f32>();
        example.rules.iter().map(|rule| score(rule).exp()).collect()
    }

    fn step(&mut self, example: &mut Example, rate: f32) {
        let factors = self.factors(example);
        let mut surplus = vec![0.0; factors.len()];
        count_rules(&mut example.correct, &factors, 1.0, &mut surplus);
        count_rules(&mut example.all, &factors, -1.0, &mut surplus);
        let mut touched = Vec::new();
        for (&rule, count) in example.rules.iter().zip(surplus) {
            if count.abs() > NEGLIGIBLE {
                for &(feature, value) in &self.features[rule as usize] {
                    self.gradient[feature as usize] +=
                        count * value * self.mask[feature as usize % MASK_LENGTH];
                    touched.push(feature as usize);
                }
            }
        }
        for feature in touched {
            let slope = std::mem::take(&mut self.gradient[feature]);
            if slope != 0.0 {
                self.squares[feature] += slope * slope;
                self.weights[feature] += rate * slope / self.squares[feature].sqrt();
            }
        }
    }

    /// A whole epoch's penalty, as one proximal step.
    fn shrink(&mut self, initial: &[f32], schedule: &Schedule) {
        for ((weight, start), squares) in self.weights.iter_mut().zip(initial).zip(&self.squares) {
            let pull = schedule.penalty * schedule.rate / squares.sqrt();
            *weight = start + (*weight - start) / (1.0 + pull);
        }
    }
}
