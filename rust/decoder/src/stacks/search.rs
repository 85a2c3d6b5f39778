//! Fills each stack: scores a shortlist of extensions in full, and recombines the best of them.

use std::cmp::Reverse;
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

use super::cubes::{Cell, Cube, NOWHERE, Outlook, Place, Shortlist, extensions};
use super::future::Future;
use super::options::{DISCONTINUOUS, MONOTONE, Options, SWAP};
use crate::forcing::starts_with;
use crate::prepared::PreparedGroup;
use crate::seams::Seams;
use crate::settings::Keep;
use crate::trace::{Hypothesis, Step, Trace};

/// How many extensions are scored in full for each hypothesis that a stack may have.
const SCORED_PER_STATE: usize = 8;

pub struct Problem<'a> {
    pub options: &'a Options,
    pub future: &'a Future,
    pub groups: &'a [Arc<PreparedGroup>],
    pub language_models: &'a [Arc<LanguageModel>],
    pub pop_limit: usize,
    pub reordering_limit: u32,
    pub keep: Keep,
    pub forced: Option<&'a [&'a str]>,
}

/// All that the rest of a translation depends on, but for the language models' states.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct State {
    place: Place,
    /// The bits of the last phrase's values for the orientations that can follow.
    next: [u32; 3],
    /// How many words of a forced translation are written.
    written: u32,
}

/// A state of the current stack.
struct Member {
    state: State,
    hypothesis: Hypothesis,
    /// The first candidate that had it.
    candidate: u32,
    /// The last phrase's part of the outlook.
    ahead: Outlook,
}

#[derive(Default)]
struct Search<'a> {
    seams: &'a mut [Seams],
    /// Hypothesis 0 is the empty one, which is in no derivation.
    trace: Trace,
    states: Vec<State>,
    outlooks: Vec<Outlook>,
    /// A row per hypothesis, a column per language model.
    contexts: Vec<Fragment>,
    /// For each stack still to be filled, the cubes that lead to it, in a ring.
    waiting: Vec<Vec<Cube>>,

    // The rest belongs to the current stack.
    cubes: Vec<Cube>,
    is_last: bool,
    shortlist: Shortlist,
    candidates: Vec<Cell>,
    /// A row per candidate: each model's state, and what the seam added to its log probability.
    candidate_contexts: Vec<Fragment>,
    candidate_changes: Vec<f32>,
    members: Vec<Member>,
    by_state: HashTable<(u64, u32)>,
}

pub fn search(problem: &Problem, seams: &mut [Seams], interrupt: &Interrupt) -> Result<Trace> {
    let Options { words, longest, .. } = *problem.options;
    let mut search = Search { seams, ..Search::default() };
    search.waiting.resize_with(longest as usize + 1, Vec::new);
    let place = Place { swap_end: NOWHERE, ..Place::default() };
    search.trace.hypotheses.push(Hypothesis { score: 0.0, last_step: NOWHERE });
    search.states.push(State { place, ..State::default() });
    search.outlooks.push(Outlook::default());
    search.contexts.extend(problem.language_models.iter().map(|lm| lm.start()));
    search.add_cubes(problem, 0, place, 0..1);
    for covered in 1..=words {
        search.cubes.clear();
        std::mem::swap(&mut search.cubes, &mut search.waiting[(covered % (longest + 1)) as usize]);
        search.is_last = covered == words;
        search.fill_stack(problem, interrupt)?;
        if search.is_last && !search.members.is_empty() {
            search.trace.goal = Some(search.trace.hypotheses.len() as u32);
        }
        search.finish_stack(problem, covered);
    }
    Ok(search.trace)
}

impl Search<'_> {
    fn add_cubes(&mut self, problem: &Problem, covered: u32, place: Place, hypotheses: Range<u32>) {
        let ring = self.waiting.len() as u32;
        let first = covered % ring;
        let Problem { options, future, reordering_limit, .. } = *problem;
        extensions(options, future, reordering_limit, place, hypotheses, |length, cube| {
            let slot = if first + length < ring { first + length } else { first + length - ring };
            self.waiting[slot as usize].push(cube);
        });
    }

    fn fill_stack(&mut self, problem: &Problem, interrupt: &Interrupt) -> Result<()> {
        let size = problem.pop_limit.saturating_mul(SCORED_PER_STATE);
        self.shortlist.fill(&self.cubes, problem.options, &self.outlooks, size);
        let mut entries = std::mem::take(&mut self.shortlist.best);
        for entry in &mut entries {
            interrupt.check()?;
            let cell = self.shortlist.cells[entry.index() as usize];
            let score = entry.score() + self.join(problem, cell);
            *entry = Scored::new(score, self.candidates.len() as u32);
            self.candidates.push(cell);
        }
        let mut queue = BinaryHeap::from(entries);
        while self.members.len() < problem.pop_limit
            && let Some(best) = queue.pop()
        {
            interrupt.check()?;
            self.recombine(problem, best.index());
        }
        self.shortlist.best = queue.into_vec();
        Ok(())
    }

    /// Records what the language models say of the seam, and gives its score.
    #[inline]
    fn join(&mut self, problem: &Problem, cell: Cell) -> f32 {
        let (options, models) = (problem.options, problem.language_models.len());
        let mut score = 0.0;
        for (column, lm) in problem.language_models.iter().enumerate() {
            let seams = &mut self.seams[column];
            let context = self.contexts[cell.hypothesis as usize * models + column];
            let phrase = options.fragments[cell.choice as usize * models + column];
            let (mut context, mut change) = seams.join(lm, context, phrase);
            if self.is_last {
                let (end, probability) = lm.end();
                change += probability + seams.join(lm, context, end).1;
                context = Fragment::EMPTY;
            }
            self.candidate_contexts.push(context);
            self.candidate_changes.push(change);
            score += options.weights.language_models[column] * change;
        }
        if self.is_last {
            // No phrase follows, though the estimate counted one.
            let next = options.choices[cell.choice as usize].next_scores;
            score -= self.cubes[cell.cube as usize].best_next(next);
        }
        score
    }

    /// `None` if the cell departs from the forced translation.
    #[inline]
    fn state_after(&self, problem: &Problem, cell: Cell) -> Option<State> {
        let chosen = &problem.options.choices[cell.choice as usize];
        let mut written = 0;
        if let Some(target) = problem.forced {
            let group = &problem.groups[chosen.group as usize].group;
            let words = group.rule(chosen.rule as usize).target;
            written = self.states[cell.hypothesis as usize].written as usize;
            starts_with(&target[written..], group, words).then_some(())?;
            written += words.len();
            (!self.is_last || written == target.len()).then_some(())?;
        }
        if self.is_last {
            return Some(State::default());
        }
        // Forgetting the orientations that cannot follow lets more hypotheses recombine.
        let Cube { after: place, can_go_on, .. } = self.cubes[cell.cube as usize];
        let value = |taken: usize, possible| match possible {
            true => chosen.orientations[1][taken].to_bits(),
            false => 0,
        };
        let can_swap = place.swap_end != NOWHERE;
        let next = [value(MONOTONE, can_go_on), value(SWAP, can_swap), value(DISCONTINUOUS, true)];
        Some(State { place, next, written: written as u32 })
    }

    /// Makes the candidate a way to reach the hypothesis with its state.
    #[inline]
    fn recombine(&mut self, problem: &Problem, candidate: u32) {
        let cell = self.candidates[candidate as usize];
        let Some(state) = self.state_after(problem, cell) else { return };
        let (options, models) = (problem.options, problem.language_models.len());
        let (cube, chosen) =
            (&self.cubes[cell.cube as usize], &options.choices[cell.choice as usize]);
        let taken = usize::from(cube.orientation);
        let row = |candidate: u32| candidate as usize * models..(candidate as usize + 1) * models;
        let changes = &self.candidate_changes[row(candidate)];
        let seam: f32 =
            changes.iter().zip(&options.weights.language_models).map(|(x, w)| x * w).sum();
        let before = &self.states[cell.hypothesis as usize];
        let last_next = f32::from_bits(before.next[taken]);
        let edge_score = chosen.scores[taken] + seam + options.weights.next(taken) * last_next
            - options.weights.distortion * cube.jump as f32;
        let score = self.trace.hypotheses[cell.hypothesis as usize].score + edge_score;

        let contexts = &self.candidate_contexts[row(candidate)];
        let hash = FxBuildHasher.hash_one((state, contexts));
        let is_same = |&(_, known): &(u64, u32)| {
            let known = &self.members[known as usize];
            known.state == state && self.candidate_contexts[row(known.candidate)] == *contexts
        };
        let (last_step, mut previous) = (self.trace.steps.len() as u32, None);
        match self.by_state.entry(hash, is_same, |known| known.0) {
            Entry::Vacant(slot) => {
                slot.insert((hash, self.members.len() as u32));
                let ahead = Outlook {
                    scores: chosen.next_scores,
                    best: cube.best_next(chosen.next_scores),
                };
                let hypothesis = Hypothesis { score, last_step };
                self.members.push(Member { state, hypothesis, candidate, ahead });
            }
            Entry::Occupied(known) => {
                let hypothesis = &mut self.members[known.get().1 as usize].hypothesis;
                if score <= hypothesis.score && problem.keep == Keep::Best {
                    return;
                }
                previous = (problem.keep == Keep::Alternatives).then_some(hypothesis.last_step);
                *hypothesis = Hypothesis { score: score.max(hypothesis.score), last_step };
            }
        }

        let (group, rule) = (chosen.group, chosen.rule);
        self.trace.steps.push(Step { group, rule, score: edge_score, previous });
        self.trace.antecedents.push((cell.hypothesis > 0).then_some(cell.hypothesis));
        let mut reordering = [0.0; 7];
        reordering[0] = -(cube.jump as f32);
        (reordering[1 + taken], reordering[4 + taken]) = (chosen.orientations[0][taken], last_next);
        self.trace.edge_features.extend(changes.iter().copied().chain(reordering));
    }

    fn finish_stack(&mut self, problem: &Problem, covered: u32) {
        let (mut members, models) =
            (std::mem::take(&mut self.members), problem.language_models.len());
        members.sort_unstable_by_key(|member| {
            let outlook = member.hypothesis.score + member.ahead.best;
            (member.state.place, Reverse(Scored::new(outlook, member.candidate)))
        });
        for neighbours in members.chunk_by(|a, b| a.state.place == b.state.place) {
            let first = self.states.len() as u32;
            for &Member { state, hypothesis, candidate, ahead } in neighbours {
                self.states.push(state);
                self.trace.hypotheses.push(hypothesis);
                let scores = ahead.scores.map(|next| hypothesis.score + next);
                self.outlooks.push(Outlook { scores, best: hypothesis.score + ahead.best });
                let contexts = &self.candidate_contexts[candidate as usize * models..][..models];
                self.contexts.extend(contexts.iter().copied());
            }
            if !self.is_last {
                let hypotheses = first..self.states.len() as u32;
                self.add_cubes(problem, covered, neighbours[0].state.place, hypotheses);
            }
        }
        members.clear();
        self.members = members;
        self.candidates.clear();
        self.candidate_contexts.clear();
        self.candidate_changes.clear();
        self.by_state.clear();
    }
}
