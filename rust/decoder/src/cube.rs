//! Cube pruning (Chiang 2007): splits each node of the chart by language-model state, trying its
//! most promising combinations of rule and antecedents first, up to its share of the pop limit.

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

use crate::boundaries::{Boundaries, boundaries};
use crate::budget::{FIRST_PASS_LIMIT, node_limits};
use crate::chart::Chart;
use crate::prepared::{Piece, PreparedGroup};
use crate::seams::Seams;
use crate::settings::Keep;
use crate::trace::{Hypothesis, Step, Trace};

/// A pop that only recombines does not count towards a node's limit, up to this many pops in all
/// for each hypothesis that the node may have.
const POPS_PER_STATE: usize = 3;

pub struct Problem<'a> {
    pub chart: &'a Chart<'a>,
    /// For each of the chart's groups.
    pub groups: &'a [Arc<PreparedGroup>],
    pub rankings: &'a [Arc<[Scored]>],
    pub language_models: &'a [Arc<LanguageModel>],
    pub lm_weights: &'a [f32],
    pub pop_limit: usize,
    pub keep: Keep,
}

/// A match, with its rules and its tails' hypotheses as the dimensions.
struct Cube<'a> {
    /// Its place in [`Chart::matches`].
    index: u32,
    group: u32,
    prepared: &'a PreparedGroup,
    ranking: &'a [Scored],
    tails: &'a [u32],
    /// The sentence markers that this match adds.
    markers: Boundaries,
}

/// A cell of a cube.
#[derive(Clone, Copy)]
struct Candidate {
    cube: u32,
    /// Where its coordinates start: the rule's rank, then a hypothesis for each tail.
    coordinates: u32,
    edge_score: f32,
}

#[derive(Default)]
struct Search<'a> {
    /// One for each language model.
    seams: &'a mut [Seams],
    trace: Trace,
    /// For each finished node, its hypotheses, best first.
    node_hypotheses: Vec<Range<u32>>,
    /// A row per hypothesis, a column per language model.
    states: Vec<Fragment>,
    /// For each match, the score of its best candidate.
    match_scores: Vec<f32>,

    // The rest belongs to the current node.
    cubes: Vec<Cube<'a>>,
    queue: BinaryHeap<Scored>,
    candidates: Vec<Candidate>,
    coordinates: Vec<u32>,
    /// A row per candidate: each model's state, and what joining the pieces added to its score.
    candidate_states: Vec<Fragment>,
    candidate_changes: Vec<f32>,
    /// Each distinct state so far, with the first candidate that had it.
    distinct: Vec<(Hypothesis, u32)>,
    by_state: HashTable<u32>,
}

pub fn search<'a>(
    problem: &Problem<'a>,
    seams: &'a mut [Seams],
    interrupt: &Interrupt,
) -> Result<Trace> {
    let Problem { chart, pop_limit, .. } = *problem;
    let boundaries = boundaries(chart, problem.groups);
    let match_scores = vec![f32::NEG_INFINITY; chart.matches.len()];
    let mut search = Search { seams, match_scores, ..Search::default() };
    let mut limits = vec![pop_limit; chart.nodes.len()];
    if chart.favoured < limits.len() && (FIRST_PASS_LIMIT + 1..usize::MAX).contains(&pop_limit) {
        search.pass(problem, &boundaries, &vec![FIRST_PASS_LIMIT; limits.len()], interrupt)?;
        limits = node_limits(chart, &search.match_scores, pop_limit);
    }
    search.pass(problem, &boundaries, &limits, interrupt)
}

impl<'a> Search<'a> {
    /// Finds up to `limits[node]` hypotheses for each node.
    fn pass(
        &mut self,
        problem: &Problem<'a>,
        boundaries: &[Option<Boundaries>],
        limits: &[usize],
        interrupt: &Interrupt,
    ) -> Result<Trace> {
        self.node_hypotheses.clear();
        self.states.clear();
        for (node, (&own, &limit)) in boundaries.iter().zip(limits).enumerate() {
            let first = self.trace.hypotheses.len() as u32;
            if let Some(own) = own {
                self.start_node(problem, node, own, boundaries);
                for pops in 0..limit.saturating_mul(POPS_PER_STATE) {
                    interrupt.check()?;
                    let Some(best) = self.queue.pop() else { break };
                    // Later pops are there to find states, and would only swell the forest.
                    let keep_worse = problem.keep == Keep::Alternatives && pops < problem.pop_limit;
                    self.recombine(problem, best, own.initial && own.last, keep_worse);
                    if self.distinct.len() == limit {
                        break;
                    }
                    self.queue_neighbours(problem, self.candidates[best.index() as usize]);
                }
                self.finish_node(problem.language_models.len());
            }
            self.node_hypotheses.push(first..self.trace.hypotheses.len() as u32);
        }
        self.trace.goal = self.node_hypotheses.last().map(|hypotheses| hypotheses.start);
        Ok(std::mem::take(&mut self.trace))
    }

    /// Queues the best corner of each of the node's cubes.
    fn start_node(
        &mut self,
        problem: &Problem<'a>,
        node: usize,
        own: Boundaries,
        boundaries: &[Option<Boundaries>],
    ) {
        for (index, found) in problem.chart.nodes[node].clone().zip(problem.chart.matches_of(node))
        {
            let tails = problem.chart.tails(found);
            let mut markers = own;
            for below in tails.iter().filter_map(|&tail| boundaries[tail as usize]) {
                markers.initial &= !below.initial;
                markers.last &= !below.last;
            }
            let (prepared, ranking) =
                (&problem.groups[found.group as usize], &problem.rankings[found.group as usize]);
            self.cubes.push(Cube { index, group: found.group, prepared, ranking, tails, markers });
            let coordinates = self.coordinates.len();
            self.coordinates.push(0);
            self.coordinates.extend(tails.iter().map(|&t| self.node_hypotheses[t as usize].start));
            self.queue_candidate(problem, self.cubes.len() as u32 - 1, coordinates);
        }
    }

    /// Steps along one dimension, but none before a dimension already stepped along: so each cell
    /// has one predecessor, and no set of visited cells is needed.
    #[inline]
    fn queue_neighbours(&mut self, problem: &Problem, candidate: Candidate) {
        let Cube { ranking, tails, .. } = self.cubes[candidate.cube as usize];
        let from = candidate.coordinates as usize;
        for dimension in (0..=tails.len()).rev() {
            let extent = match dimension.checked_sub(1) {
                Some(gap) => self.node_hypotheses[tails[gap] as usize].clone(),
                None => 0..ranking.len() as u32,
            };
            let position = self.coordinates[from + dimension];
            if position + 1 < extent.end {
                let to = self.coordinates.len();
                for other in 0..=tails.len() {
                    self.coordinates
                        .push(self.coordinates[from + other] + u32::from(other == dimension));
                }
                self.queue_candidate(problem, candidate.cube, to);
            }
            if position > extent.start {
                break;
            }
        }
    }

    #[inline]
    fn queue_candidate(&mut self, problem: &Problem, cube: u32, coordinates: usize) {
        let Cube { index, prepared, ranking, markers, .. } = self.cubes[cube as usize];
        let rule = ranking[self.coordinates[coordinates] as usize];
        let antecedents = &self.coordinates[coordinates + 1..];
        let models = problem.language_models.len();
        let mut edge_score = rule.score();
        for (column, lm) in problem.language_models.iter().enumerate() {
            let pieces = &prepared.pieces[rule.index() as usize * models + column];
            let fragments = pieces.iter().map(|piece| match *piece {
                Piece::Run(run) => run,
                Piece::Gap(gap) => {
                    self.states[antecedents[gap as usize] as usize * models + column]
                }
            });
            let (state, change) = join_all(lm, &mut self.seams[column], fragments, markers);
            self.candidate_states.push(state);
            self.candidate_changes.push(change);
            edge_score += problem.lm_weights[column] * change;
        }
        let score = antecedents
            .iter()
            .fold(edge_score, |sum, &below| sum + self.trace.hypotheses[below as usize].score);
        self.match_scores[index as usize] = self.match_scores[index as usize].max(score);
        self.queue.push(Scored::new(score, self.candidates.len() as u32));
        self.candidates.push(Candidate { cube, coordinates: coordinates as u32, edge_score });
    }

    /// Makes the candidate a way to reach the hypothesis with its state.
    #[inline]
    fn recombine(
        &mut self,
        problem: &Problem,
        popped: Scored,
        whole_sentence: bool,
        keep_worse: bool,
    ) {
        let models = problem.language_models.len();
        let row = |candidate: u32| candidate as usize * models..(candidate as usize + 1) * models;
        if whole_sentence {
            // It has no neighbours, so all its derivations recombine.
            self.candidate_states[row(popped.index())].fill(Fragment::EMPTY);
        }
        let state = &self.candidate_states[row(popped.index())];
        let state_of = |&known: &u32| &self.candidate_states[row(self.distinct[known as usize].1)];
        let entry = self.by_state.entry(
            FxBuildHasher.hash_one(state),
            |known| state_of(known) == state,
            |known| FxBuildHasher.hash_one(state_of(known)),
        );
        let (score, step) = (popped.score(), self.trace.steps.len() as u32);
        let mut previous = None;
        match entry {
            Entry::Vacant(slot) => {
                slot.insert(self.distinct.len() as u32);
                self.distinct.push((Hypothesis { score, last_step: step }, popped.index()));
            }
            Entry::Occupied(known) => {
                let hypothesis = &mut self.distinct[*known.get() as usize].0;
                if score <= hypothesis.score && !keep_worse {
                    return;
                }
                previous = (problem.keep == Keep::Alternatives).then_some(hypothesis.last_step);
                *hypothesis = Hypothesis { score: score.max(hypothesis.score), last_step: step };
            }
        }
        let Candidate { cube, coordinates, edge_score } = self.candidates[popped.index() as usize];
        let Cube { group, ranking, tails, .. } = self.cubes[cube as usize];
        let coordinates = &self.coordinates[coordinates as usize..][..=tails.len()];
        let rule = ranking[coordinates[0] as usize].index();
        self.trace.steps.push(Step { group, rule, score: edge_score, previous });
        self.trace.antecedents.push(coordinates[1..].iter().copied());
        self.trace
            .edge_features
            .extend(self.candidate_changes[row(popped.index())].iter().copied());
    }

    fn finish_node(&mut self, models: usize) {
        self.distinct.sort_unstable_by_key(|&(hypothesis, candidate)| {
            std::cmp::Reverse(Scored::new(hypothesis.score, candidate))
        });
        for (hypothesis, candidate) in self.distinct.drain(..) {
            self.trace.hypotheses.push(hypothesis);
            self.states.extend(
                self.candidate_states[candidate as usize * models..][..models].iter().copied(),
            );
        }
        self.cubes.clear();
        self.queue.clear();
        self.candidates.clear();
        self.coordinates.clear();
        self.candidate_states.clear();
        self.candidate_changes.clear();
        self.by_state.clear();
    }
}

/// The state of the fragments in a row, and what joining them adds to the log probability.
#[inline]
fn join_all(
    lm: &LanguageModel,
    seams: &mut Seams,
    mut fragments: impl Iterator<Item = Fragment>,
    markers: Boundaries,
) -> (Fragment, f32) {
    let first = if markers.initial { Some(lm.start()) } else { fragments.next() };
    let (mut state, mut sum) = (first.unwrap_or(Fragment::EMPTY), 0.0);
    for next in fragments {
        let (joined, change) = seams.join(lm, state, next);
        (state, sum) = (joined, sum + change);
    }
    if markers.last {
        let (end, probability) = lm.end();
        let (joined, change) = seams.join(lm, state, end);
        (state, sum) = (joined, sum + probability + change);
    }
    (state, sum)
}
