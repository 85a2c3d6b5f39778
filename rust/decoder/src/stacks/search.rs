//! Fills each stack by cube pruning (Huang and Chiang 2007). A cube pairs the hypotheses that
//! share their coverage and last position with the translations of one span.

use std::collections::BinaryHeap;
use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::Arc;

use groundmt_hypergraph::Scored;
use groundmt_lm::{Fragment, LanguageModel};
use groundmt_text::{Interrupt, Result};
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;

use super::coverage::Coverage;
use super::options::Options;
use crate::forcing::starts_with;
use crate::prepared::PreparedGroup;
use crate::seams::Seams;
use crate::settings::Keep;
use crate::trace::{Hypothesis, Step, Trace};

/// A pop that only recombines does not count towards a stack's size, up to this many pops in all
/// for each hypothesis that it may have.
const POPS_PER_STATE: usize = 3;

const MONOTONE: usize = 0;
const SWAP: usize = 1;
const DISCONTINUOUS: usize = 2;
/// Where the orientations to the next phrase start among a choice's six.
const NEXT: usize = 3;
const NOWHERE: u32 = u32::MAX;

pub struct Problem<'a> {
    pub options: &'a Options,
    pub groups: &'a [Arc<PreparedGroup>],
    pub language_models: &'a [Arc<LanguageModel>],
    /// Of each language model, of distortion, and of the six orientations.
    pub edge_weights: &'a [f32],
    pub pop_limit: usize,
    pub reordering_limit: u32,
    pub keep: Keep,
    pub forced: Option<&'a [&'a str]>,
}

/// All that the rest of a translation depends on, but for the language models' states.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct State {
    coverage: Coverage,
    /// Where the last phrase ended.
    end: u32,
    /// Where the next one must end to be swapped with it.
    swap_end: u32,
    /// The bits of the last phrase's values for the orientations that can follow.
    next: [u32; 3],
    /// How many words of a forced translation are written.
    written: u32,
}

/// Hypotheses, best first, that can go on with the same spans.
struct Bundle {
    hypotheses: Range<u32>,
    coverage: Coverage,
    end: u32,
}

struct Cube {
    hypotheses: Range<u32>,
    choices: Range<u32>,
    span: Range<u32>,
    /// The estimate for the words that are left after the span.
    future: f32,
}

#[derive(Clone, Copy)]
struct Candidate {
    cube: u32,
    hypothesis: u32,
    choice: u32,
    edge_score: f32,
}

#[derive(Default)]
struct Search<'a> {
    seams: &'a mut [Seams],
    /// Hypothesis 0 is the empty one, which is in no derivation.
    trace: Trace,
    states: Vec<State>,
    /// A row per hypothesis, a column per language model.
    contexts: Vec<Fragment>,
    /// For each stack still to be filled, the cubes that lead to it.
    waiting: Vec<Vec<Cube>>,

    // The rest belongs to the current stack.
    cubes: Vec<Cube>,
    is_last: bool,
    queue: BinaryHeap<Scored>,
    candidates: Vec<Candidate>,
    /// A row per candidate: each model's state, and what the phrase's context added to its score.
    candidate_contexts: Vec<Fragment>,
    candidate_changes: Vec<f32>,
    /// Each distinct state so far, with the first candidate that had it.
    distinct: Vec<(State, Hypothesis, u32)>,
    by_state: HashTable<(u64, u32)>,
}

pub fn search(problem: &Problem, seams: &mut [Seams], interrupt: &Interrupt) -> Result<Trace> {
    let words = problem.options.words;
    let mut search = Search { seams, ..Search::default() };
    search.waiting.resize_with(words as usize + 1, Vec::new);
    search.trace.hypotheses.push(Hypothesis { score: 0.0, last_step: NOWHERE });
    search.states.push(State { swap_end: NOWHERE, ..State::default() });
    search.contexts.extend(problem.language_models.iter().map(|lm| lm.start()));
    search.add_cubes(
        problem,
        0,
        Bundle { hypotheses: 0..1, coverage: Coverage::default(), end: 0 },
    );
    for covered in 1..=words {
        search.cubes = std::mem::take(&mut search.waiting[covered as usize]);
        search.is_last = covered == words;
        search.fill_stack(problem, interrupt)?;
        if search.is_last && !search.distinct.is_empty() {
            search.trace.goal = Some(search.trace.hypotheses.len() as u32);
        }
        search.finish_stack(problem, covered);
    }
    Ok(search.trace)
}

impl Search<'_> {
    /// A cube for each span that may come next. As in Moses, neither the jump to it nor the jump
    /// from it back to the first gap may be wider than the limit.
    fn add_cubes(&mut self, problem: &Problem, covered: u32, bundle: Bundle) {
        let Problem { options, reordering_limit: limit, .. } = *problem;
        let (gaps, first_gap) = (|| bundle.coverage.gaps(options.words), bundle.coverage.first_gap);
        let whole_future: f32 = gaps().map(|gap| options.future(gap)).sum();
        for gap in gaps() {
            let elsewhere = whole_future - options.future(gap.clone());
            let starts = gap.start.max(bundle.end.saturating_sub(limit))
                ..gap.end.min(bundle.end + limit + 1);
            for start in starts {
                let last_end = if start == first_gap { gap.end } else { first_gap + limit };
                for end in start + 1..=last_end.min(gap.end).min(start + options.longest) {
                    let choices = options.of(start, end - start);
                    let future =
                        elsewhere + options.future(gap.start..start) + options.future(end..gap.end);
                    if !choices.is_empty() && future.is_finite() {
                        let hypotheses = bundle.hypotheses.clone();
                        let cube = Cube { hypotheses, choices, span: start..end, future };
                        self.waiting[(covered + end - start) as usize].push(cube);
                    }
                }
            }
        }
    }

    fn fill_stack(&mut self, problem: &Problem, interrupt: &Interrupt) -> Result<()> {
        let mut corners = std::mem::take(&mut self.queue).into_vec();
        corners.clear();
        for cube in 0..self.cubes.len() {
            let Cube { hypotheses, choices, .. } = &self.cubes[cube];
            corners.push(self.evaluate(problem, cube as u32, hypotheses.start, choices.start));
        }
        self.queue = corners.into();
        let mut pops = 0;
        while pops < problem.pop_limit.saturating_mul(POPS_PER_STATE)
            && self.distinct.len() < problem.pop_limit
            && let Some(best) = self.queue.pop()
        {
            interrupt.check()?;
            pops += usize::from(self.recombine(problem, best.index()));
            // Each cell has one predecessor, so no set of visited cells is needed.
            let Candidate { cube, hypothesis, choice, .. } = self.candidates[best.index() as usize];
            let Cube { hypotheses, choices, .. } = &self.cubes[cube as usize];
            let next_hypothesis = choice == choices.start && hypothesis + 1 < hypotheses.end;
            if choice + 1 < choices.end {
                let next = self.evaluate(problem, cube, hypothesis, choice + 1);
                self.queue.push(next);
            }
            if next_hypothesis {
                let next = self.evaluate(problem, cube, hypothesis + 1, choice);
                self.queue.push(next);
            }
        }
        Ok(())
    }

    /// Adds a candidate, and gives its place in the queue.
    #[inline]
    fn evaluate(&mut self, problem: &Problem, cube: u32, hypothesis: u32, choice: u32) -> Scored {
        let Problem { options, edge_weights, language_models, .. } = *problem;
        let (Cube { span, future, .. }, models) =
            (&self.cubes[cube as usize], language_models.len());
        let (before, chosen) =
            (&self.states[hypothesis as usize], &options.choices[choice as usize]);
        let mut edge_score = chosen.score + edge_weights[models] * distortion(before, span);
        if options.lexicalised {
            let (taken, weights) = (orientation(before, span), &edge_weights[models + 1..]);
            edge_score += weights[taken] * chosen.orientations[taken]
                + weights[NEXT + taken] * f32::from_bits(before.next[taken]);
        }
        for (column, lm) in language_models.iter().enumerate() {
            let seams = &mut self.seams[column];
            let context = self.contexts[hypothesis as usize * models + column];
            let phrase = options.fragments[choice as usize * models + column];
            let (mut context, mut change) = seams.join(lm, context, phrase);
            if self.is_last {
                let (end, probability) = lm.end();
                change += probability + seams.join(lm, context, end).1;
                context = Fragment::EMPTY;
            }
            self.candidate_contexts.push(context);
            self.candidate_changes.push(change);
            edge_score += edge_weights[column] * change;
        }
        self.candidates.push(Candidate { cube, hypothesis, choice, edge_score });
        let score = self.trace.hypotheses[hypothesis as usize].score + edge_score;
        Scored::new(score + future, self.candidates.len() as u32 - 1)
    }

    /// `None` if the candidate departs from the forced translation.
    #[inline]
    fn state_after(&self, problem: &Problem, candidate: Candidate) -> Option<State> {
        let before = &self.states[candidate.hypothesis as usize];
        let chosen = &problem.options.choices[candidate.choice as usize];
        let mut written = before.written as usize;
        if let Some(target) = problem.forced {
            let group = &problem.groups[chosen.group as usize].group;
            let words = group.rule(chosen.rule as usize).target;
            starts_with(&target[written..], group, words).then_some(())?;
            written += words.len();
            (!self.is_last || written == target.len()).then_some(())?;
        }
        if self.is_last {
            return Some(State::default());
        }
        let span = &self.cubes[candidate.cube as usize].span;
        let coverage = before.coverage.with(span.clone());
        // Forgetting the orientations that cannot follow lets more hypotheses recombine.
        let can_go_on = span.end < problem.options.words && !coverage.covers(span.end);
        let can_swap =
            problem.options.lexicalised && span.start > 0 && !coverage.covers(span.start - 1);
        let next = |taken: usize, possible: bool| {
            if possible { chosen.orientations[NEXT + taken].to_bits() } else { 0 }
        };
        Some(State {
            coverage,
            end: span.end,
            swap_end: if can_swap { span.start } else { NOWHERE },
            next: [next(MONOTONE, can_go_on), next(SWAP, can_swap), next(DISCONTINUOUS, true)],
            written: written as u32,
        })
    }

    /// Makes the candidate a way to reach the hypothesis with its state, if it has one.
    #[inline]
    fn recombine(&mut self, problem: &Problem, index: u32) -> bool {
        let candidate = self.candidates[index as usize];
        let Some(state) = self.state_after(problem, candidate) else { return false };
        let models = problem.language_models.len();
        let contexts = |index: u32| &self.candidate_contexts[index as usize * models..][..models];
        let hash = FxBuildHasher.hash_one((state, contexts(index)));
        let is_same = |&(_, known): &(u64, u32)| {
            let (known_state, _, first) = &self.distinct[known as usize];
            *known_state == state && contexts(*first) == contexts(index)
        };
        let score =
            self.trace.hypotheses[candidate.hypothesis as usize].score + candidate.edge_score;
        let (step, mut previous) = (self.trace.steps.len() as u32, None);
        match self.by_state.entry(hash, is_same, |known| known.0) {
            Entry::Vacant(slot) => {
                slot.insert((hash, self.distinct.len() as u32));
                self.distinct.push((state, Hypothesis { score, last_step: step }, index));
            }
            Entry::Occupied(known) => {
                let hypothesis = &mut self.distinct[known.get().1 as usize].1;
                if score <= hypothesis.score && problem.keep == Keep::Best {
                    return true;
                }
                previous = (problem.keep == Keep::Alternatives).then_some(hypothesis.last_step);
                *hypothesis = Hypothesis { score: score.max(hypothesis.score), last_step: step };
            }
        }
        self.record_step(problem, index, previous);
        true
    }

    #[inline]
    fn record_step(&mut self, problem: &Problem, index: u32, previous: Option<u32>) {
        let Candidate { cube, hypothesis, choice, edge_score } = self.candidates[index as usize];
        let (span, before) = (&self.cubes[cube as usize].span, &self.states[hypothesis as usize]);
        let (chosen, models) =
            (&problem.options.choices[choice as usize], problem.language_models.len());
        let (group, rule) = (chosen.group, chosen.rule);
        self.trace.steps.push(Step { group, rule, score: edge_score, previous });
        self.trace.antecedents.push((hypothesis > 0).then_some(hypothesis));
        let (taken, mut reordering) = (orientation(before, span), [0.0; 7]);
        reordering[0] = distortion(before, span);
        reordering[1 + taken] = chosen.orientations[taken];
        reordering[1 + NEXT + taken] = f32::from_bits(before.next[taken]);
        let features = &mut self.trace.edge_features;
        features.extend_from_slice(&self.candidate_changes[index as usize * models..][..models]);
        features.extend_from_slice(&reordering);
    }

    fn finish_stack(&mut self, problem: &Problem, covered: u32) {
        let (mut distinct, models) =
            (std::mem::take(&mut self.distinct), problem.language_models.len());
        let place = |state: &State| (state.coverage, state.end);
        distinct.sort_unstable_by_key(|(state, hypothesis, candidate)| {
            (place(state), std::cmp::Reverse(Scored::new(hypothesis.score, *candidate)))
        });
        for members in distinct.chunk_by(|a, b| place(&a.0) == place(&b.0)) {
            let first = self.states.len() as u32;
            for &(state, hypothesis, candidate) in members {
                self.states.push(state);
                self.trace.hypotheses.push(hypothesis);
                let contexts = &self.candidate_contexts[candidate as usize * models..][..models];
                self.contexts.extend_from_slice(contexts);
            }
            if !self.is_last {
                let (coverage, end) = place(&members[0].0);
                let hypotheses = first..self.states.len() as u32;
                self.add_cubes(problem, covered, Bundle { hypotheses, coverage, end });
            }
        }
        distinct.clear();
        self.distinct = distinct;
        self.candidates.clear();
        self.candidate_contexts.clear();
        self.candidate_changes.clear();
        self.by_state.clear();
    }
}

#[inline]
fn distortion(before: &State, span: &Range<u32>) -> f32 {
    -(before.end.abs_diff(span.start) as f32)
}

#[inline]
fn orientation(before: &State, span: &Range<u32>) -> usize {
    match (span.start == before.end, span.end == before.swap_end) {
        (true, _) => MONOTONE,
        (_, true) => SWAP,
        _ => DISCONTINUOUS,
    }
}
