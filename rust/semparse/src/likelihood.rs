//! Maximises the probability of each sentence's target, summed over its derivations (Blunsom, Cohn
//! and Osborne 2008).

use std::sync::Arc;

use groundmt_decoder::intersect;
use groundmt_hypergraph::{Forest, Weights};
use groundmt_text::{Interrupt, Ragged, Result, tokens};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::Search;
use crate::adagrad::{AdaGrad, Schedule};
use crate::probability::count_rules;

/// Rules whose expected counts differ by less are left out of a step.
const NEGLIGIBLE: f32 = 1e-4;

/// A prime, so that features numbered at regular intervals are not hidden together.
const MASK_LENGTH: usize = 509;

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

    let optimizer = AdaGrad::new(initial, schedule);
    let mut learner = Learner { features, optimizer, mask: [1.0; MASK_LENGTH] };
    let mut order: Vec<usize> = (0..examples.len()).collect();
    for epoch in 0..schedule.epochs {
        let seed = schedule.shuffle(epoch, &mut order);
        for &index in &order {
            interrupt.check()?;
            learner.drop_out(schedule.dropout, seed ^ index as u64);
            learner.step(&mut examples[index]);
        }
        learner.optimizer.end_epoch(epoch);
    }

    learner.optimizer.weights = std::mem::take(&mut learner.optimizer.mean);
    learner.drop_out(0.0, 0);
    let mut uses = vec![0.0; features.len()];
    for example in &mut examples {
        let mut counts = vec![0.0; example.rules.len()];
        let factors = learner.factors(example);
        count_rules(&mut example.correct, &factors, 1.0, &mut counts);
        example.rules.iter().zip(counts).for_each(|(&rule, count)| uses[rule as usize] += count);
    }
    Ok(Fit { weights: learner.optimizer.weights, uses })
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
    optimizer: AdaGrad<'a>,
    /// What to multiply a feature by, at its number modulo the length.
    mask: [f32; MASK_LENGTH],
}

impl Learner<'_> {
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
        let term = |(feature, value): (usize, f32)| self.optimizer.weights[feature] * value;
        let score = |&rule: &u32| self.visible(rule).map(term).sum::<f32>();
        example.rules.iter().map(|rule| score(rule).exp()).collect()
    }

    fn step(&mut self, example: &mut Example) {
        let factors = self.factors(example);
        let mut surplus = vec![0.0; factors.len()];
        count_rules(&mut example.correct, &factors, 1.0, &mut surplus);
        count_rules(&mut example.all, &factors, -1.0, &mut surplus);
        for (&rule, count) in example.rules.iter().zip(surplus) {
            if count.abs() > NEGLIGIBLE {
                for &(feature, value) in &self.features[rule as usize] {
                    let slope = count * value * self.mask[feature as usize % MASK_LENGTH];
                    self.optimizer.add(feature as usize, slope);
                }
            }
        }
        self.optimizer.step();
    }
}
