//! Maximises the probability of the right query among those in the beam (Andor et al. 2016), and
//! less keenly that of each of its beginnings, so that the search finds it.

use groundmt_text::{Error, Interrupt, Result, tokens};
use rustc_hash::FxHashSet;

use super::beam::{Beam, WIDTH};
use super::features::Features;
use super::inventory::Inventory;
use super::question::{MOST_WORDS, Question, Step};
use super::weights::{Dropout, Key, Layout, Scorer, Sink, Weights};
use crate::adagrad::{AdaGrad, Schedule};

/// What the beam after each step counts, against the last one.
const BEGINNING_SHARE: f32 = 0.2;
/// What it counts that a right step makes its slot's shortlist.
const SHORTLIST_SHARE: f32 = 0.1;
/// Added to the score of every wrong hypothesis (Gimpel and Smith 2010).
const MARGIN: f32 = 1.0;
/// Steps with less of a gradient are not learned from.
const NEGLIGIBLE: f32 = 0.003;

pub struct Example {
    pub stems: String,
    /// For each slot of its query, the ways to fill it. The inventory has counted the first.
    pub steps: Vec<Vec<Step>>,
}

pub fn fit(
    inventory: &Inventory,
    examples: &[Example],
    schedule: &Schedule,
    interrupt: &Interrupt,
) -> Result<Weights> {
    let filled = examples.iter().map(|example| filled_slots(inventory, example));
    let filled = filled
        .collect::<Option<Vec<_>>>()
        .ok_or_else(|| Error::Input("an example's steps do not make a query".into()))?;
    let read =
        |index: usize| Question::new(inventory, &examples[index].stems, filled[index].clone());

    let mut layout = pair_up(inventory, filled.iter().enumerate().map(|(at, own)| (read(at), own)));
    let mut optimizer = AdaGrad::new(&vec![0.0; layout.parts.len()], schedule);
    let mut order: Vec<usize> = (0..examples.len()).collect();
    for epoch in 0..schedule.epochs {
        let seed = schedule.shuffle(epoch, &mut order);
        for &index in &order {
            interrupt.check()?;
            let dropout = Dropout { share: schedule.dropout, seed: seed ^ index as u64 };
            let features = Features { inventory, question: &read(index) };
            let scorer = Scorer { layout: &layout, values: &optimizer.weights, dropout };
            let slots = filled[index].iter().map(|&(slot, _)| slot);
            let right = slots.zip(&examples[index].steps).collect::<Vec<_>>();
            let gradient = Gradient::of(features, scorer, &right);
            gradient.add_to(&mut optimizer, &mut layout, &features.question.clues, dropout);
            optimizer.step();
        }
        optimizer.end_epoch(epoch);
    }
    Ok(Weights { layout, values: optimizer.mean })
}

fn filled_slots(inventory: &Inventory, example: &Example) -> Option<Vec<(u32, Step)>> {
    let length = tokens(&example.stems).count().min(MOST_WORDS);
    let is_possible = |step: &Step| match *step {
        Step::Template(id) => (id as usize) < inventory.templates.len(),
        Step::Copy(start, end) => start < end && usize::from(end) <= length,
    };
    let (mut open, mut filled) = (vec![0], Vec::new());
    for ways in &example.steps {
        let &step = ways.first().filter(|_| ways.iter().all(is_possible))?;
        filled.push((open.pop()?, step));
        if let Step::Template(id) = step {
            open.extend(inventory.templates[id as usize].slots.iter().rev());
        }
    }
    open.is_empty().then_some(filled)
}

/// Only a clue and a part that meet in some example get a weight.
fn pair_up<'a>(
    inventory: &Inventory,
    examples: impl Iterator<Item = (Question, &'a Vec<(u32, Step)>)>,
) -> Layout {
    let mut pairs = FxHashSet::default();
    for (question, steps) in examples {
        for (_, step) in steps {
            if let Step::Template(id) = step {
                for &part in &inventory.templates[*id as usize].parts {
                    pairs.extend(question.clues.iter().map(|&clue| (clue, part)));
                }
            }
        }
    }
    let mut pairs: Vec<_> = pairs.into_iter().collect();
    pairs.sort_unstable();
    let mut layout = Layout::default();
    pairs.into_iter().for_each(|(clue, part)| layout.push_pair(clue, part));
    layout
}

struct Gradient {
    parts: Vec<f32>,
    others: Vec<(Key, f32)>,
    /// What the features that come next are multiplied by.
    scale: f32,
}

impl Sink for Gradient {
    fn value(&mut self, key: Key, value: f32) {
        self.others.push((key, self.scale * value));
    }
}

impl Gradient {
    fn of(features: Features, scorer: Scorer, right: &[(u32, &Vec<Step>)]) -> Self {
        let parts = vec![0.0; features.inventory.part_count];
        let mut gradient = Self { parts, others: Vec::new(), scale: 0.0 };
        let mut beam = Beam::new(features, scorer, WIDTH);
        for &(slot, steps) in right {
            let options = beam.options(slot, steps);
            let judged: Vec<_> =
                options.iter().map(|(one, score)| (*score, steps.contains(one))).collect();
            for (&(step, _), slope) in options.iter().zip(slopes(&judged)) {
                gradient.add_step(features, slot, step, SHORTLIST_SHARE * slope);
            }
        }

        let mut surplus = Vec::new();
        for taken in 1..=features.inventory.most_steps {
            beam.advance(right.get(taken - 1).map_or(&[], |(_, steps)| steps));
            let is_last = beam.is_finished() || taken == features.inventory.most_steps;
            if is_last || taken <= right.len() {
                let current = beam.current.iter().map(|&at| &beam.hypotheses[at]);
                let judged: Vec<_> = current
                    .map(|one| (one.score + if one.is_right { 0.0 } else { MARGIN }, one.is_right))
                    .collect();
                surplus.resize(beam.hypotheses.len(), 0.0);
                for (&at, slope) in beam.current.iter().zip(slopes(&judged)) {
                    surplus[at] += slope * if is_last { 1.0 } else { BEGINNING_SHARE };
                }
            }
            if is_last {
                break;
            }
        }
        for (at, hypothesis) in beam.hypotheses.iter().enumerate().rev() {
            let Some((from, place, step)) = hypothesis.origin else { continue };
            surplus[from] += surplus[at];
            if gradient.add_step(features, place.slot, step, surplus[at]) {
                features.after(&beam.hypotheses[from].history, place, step, &mut gradient);
                if hypothesis.is_finished() {
                    features.at_end(&hypothesis.history, &mut gradient);
                }
            }
        }
        gradient
    }

    /// Adds the features that need no history, and says whether the slope was worth it.
    fn add_step(&mut self, features: Features, slot: u32, step: Step, slope: f32) -> bool {
        if slope.abs() < NEGLIGIBLE {
            return false;
        }
        self.scale = slope;
        features.in_slot(slot, step, self);
        if let Step::Template(id) = step {
            let parts = &features.inventory.templates[id as usize].parts;
            parts.iter().for_each(|&part| self.parts[part as usize] += slope);
        }
        true
    }

    fn add_to(self, optimizer: &mut AdaGrad, layout: &mut Layout, clues: &[Key], dropout: Dropout) {
        for &clue in clues {
            let factor = dropout.clue_value(clue);
            for at in layout.rows.get(&clue).cloned().unwrap_or_default() {
                let slope = factor * self.parts[layout.parts[at] as usize];
                if slope != 0.0 {
                    optimizer.add(at, slope);
                }
            }
        }
        for (key, slope) in self.others {
            let at = *layout.others.entry(key).or_insert_with(|| optimizer.push() as u32);
            optimizer.add(at as usize, slope * dropout.factor(key));
        }
    }
}

/// For each score, the slope of the log probability of those marked as right.
fn slopes(judged: &[(f32, bool)]) -> impl Iterator<Item = f32> {
    let [all, right] = [false, true].map(|only_right| {
        let scores = || judged.iter().filter(|one| one.1 || !only_right).map(|one| one.0);
        let best = scores().fold(f32::MIN, f32::max);
        best + scores().map(|score| (score - best).exp()).sum::<f32>().ln()
    });
    judged.iter().map(move |&(score, is_right)| {
        (if is_right { (score - right).exp() } else { 0.0 }) - (score - all).exp()
    })
}
