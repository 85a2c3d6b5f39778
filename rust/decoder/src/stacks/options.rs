//! The translations of each span of a sentence, and the future cost that follows from them.

use std::array::from_fn;
use std::ops::Range;
use std::sync::Arc;

use groundmt_grammar::{Grammar, REORDERING_FEATURES, RuleGroup, Symbol};
use groundmt_hypergraph::Scored;
use groundmt_lm::Fragment;

use crate::chart::Scope;
use crate::prepared::{Piece, PreparedGroup};

pub const MONOTONE: usize = 0;
pub const SWAP: usize = 1;
pub const DISCONTINUOUS: usize = 2;

/// Rules without gaps that match a span.
pub struct Phrase<'a> {
    pub span: Range<u32>,
    pub group: &'a Arc<RuleGroup>,
}

/// Ordered by span.
pub fn match_phrases<'a>(sentence: &[&str], grammars: &[(&'a Grammar, Scope)]) -> Vec<Phrase<'a>> {
    let mut phrases = Vec::new();
    for &(grammar, scope) in grammars {
        let Scope::Span(longest) = scope else { continue };
        let words: Vec<_> = sentence.iter().map(|w| grammar.names().source_words.id(w)).collect();
        for start in 0..words.len() {
            let mut prefix = Grammar::ROOT;
            for (end, word) in (start as u32 + 1..).zip(&words[start..]).take(longest) {
                let longer = word.and_then(|word| grammar.extend(prefix, Symbol::Word(word)));
                let Some(longer) = longer else { break };
                prefix = longer;
                let groups = grammar.groups_at(prefix).iter();
                phrases.extend(groups.map(|group| Phrase { span: start as u32..end, group }));
            }
        }
    }
    phrases.sort_by_key(|phrase| (phrase.span.start, phrase.span.end));
    phrases
}

pub struct EdgeWeights {
    pub language_models: Vec<f32>,
    pub distortion: f32,
    orientations: [f32; 6],
}

impl EdgeWeights {
    /// In the order of [`crate::features::FeatureSet::edge_feature_names`].
    pub fn new(weights: &[f32]) -> Self {
        let (models, &[distortion, orientations @ ..]) =
            weights.split_last_chunk::<7>().expect("the stack search has these features");
        Self { language_models: models.to_vec(), distortion, orientations }
    }

    #[inline]
    pub fn next(&self, orientation: usize) -> f32 {
        self.orientations[3 + orientation]
    }
}

#[derive(Clone, Copy)]
pub struct Choice {
    /// With each orientation to the previous phrase, and the language models' own estimates.
    pub scores: [f32; 3],
    /// What each orientation to the next phrase adds.
    pub next_scores: [f32; 3],
    /// The sum of the best of both.
    pub bound: f32,
    /// An index into the phrases, and one into that phrase's rules.
    pub group: u32,
    pub rule: u32,
    /// The values of [`REORDERING_FEATURES`]: to the previous phrase, and to the next.
    pub orientations: [[f32; 3]; 2],
}

impl Choice {
    fn new(group: u32, rule: Scored, values: [f32; 6], weights: &EdgeWeights) -> Self {
        let weighted = |feature: usize| weights.orientations[feature] * values[feature];
        let scores = from_fn(|taken| rule.score() + weighted(taken));
        let next_scores = from_fn(|taken| weighted(3 + taken));
        let bound = highest(&scores) + highest(&next_scores);
        let orientations = from_fn(|side| from_fn(|taken| values[3 * side + taken]));
        Self { scores, next_scores, bound, group, rule: rule.index(), orientations }
    }
}

pub struct Options {
    pub words: u32,
    /// The most words that a phrase covers.
    pub longest: u32,
    pub weights: EdgeWeights,
    /// Span by span, by falling bound.
    pub choices: Vec<Choice>,
    /// A row per choice, a column per language model.
    pub fragments: Vec<Fragment>,
    /// Whether any choice has orientations.
    pub lexicalised: bool,
    /// A row per start, a column per length from 1.
    spans: Vec<Range<u32>>,
    /// A row per start, a column per end.
    future: Vec<f32>,
    /// For each word, what it is likely to cost to arrive there by a jump.
    arrivals: Vec<f32>,
}

impl Options {
    /// `groups` and `rankings` go with `phrases`.
    pub fn new(
        words: usize,
        phrases: &[Phrase],
        groups: &[Arc<PreparedGroup>],
        rankings: &[Arc<[Scored]>],
        table_limit: usize,
        weights: EdgeWeights,
    ) -> Self {
        let longest = phrases.iter().map(|phrase| phrase.span.len()).max().unwrap_or(0);
        let (mut choices, mut spans) = (Vec::<Choice>::new(), vec![0..0; words * longest]);
        let mut numbers = 0..;
        for same_span in phrases.chunk_by(|a, b| a.span == b.span) {
            let first = choices.len();
            for (phrase, group) in same_span.iter().zip(&mut numbers) {
                let best = rankings[group as usize].iter().take(table_limit);
                let values = orientation_values(phrase.group);
                choices.extend(best.map(|&rule| Choice::new(group, rule, values(rule), &weights)));
            }
            choices[first..].sort_by(|a, b| b.bound.total_cmp(&a.bound));
            let span = &same_span[0].span;
            spans[span.start as usize * longest + span.len() - 1] =
                first as u32..choices.len() as u32;
        }
        let models = weights.language_models.len();
        let fragments = choices.iter().flat_map(|choice| {
            let pieces = &groups[choice.group as usize].pieces;
            (0..models).map(move |model| match pieces[choice.rule as usize * models + model] {
                [Piece::Run(run)] => run,
                _ => Fragment::EMPTY,
            })
        });
        let mut options = Self {
            words: words as u32,
            longest: longest as u32,
            weights,
            fragments: fragments.collect(),
            lexicalised: choices.iter().any(|choice| choice.orientations != [[0.0; 3]; 2]),
            choices,
            spans,
            future: Vec::new(),
            arrivals: Vec::new(),
        };
        options.estimate_future();
        options
    }

    /// The span's part of `choices`. It is at most `longest` words long.
    #[inline]
    pub fn of(&self, start: u32, length: u32) -> Range<u32> {
        self.spans[(start * self.longest + length - 1) as usize].clone()
    }

    /// The likely score of jumping to a gap and translating it; minus infinity if nothing can.
    #[inline]
    pub fn future(&self, gap: Range<u32>) -> f32 {
        let arrival = if gap.is_empty() { 0.0 } else { self.arrivals[gap.start as usize] };
        arrival + self.future_going_on(gap)
    }

    /// The same for a gap that follows the last phrase.
    #[inline]
    pub fn future_going_on(&self, gap: Range<u32>) -> f32 {
        self.future[(gap.start * (self.words + 1) + gap.end) as usize]
    }

    /// A gap scores as its best cover by phrases, and the jump that must follow.
    fn estimate_future(&mut self) {
        let width = self.words as usize + 1;
        let mut departures = vec![0.0];
        departures
            .extend(self.jump_costs(|c| highest(&c.scores) + highest(&c.next_scores[SWAP..])));
        departures[width - 1] = 0.0;
        self.arrivals =
            self.jump_costs(|c| highest(&c.scores[SWAP..]) + highest(&c.next_scores)).collect();
        let mut scores = vec![f32::NEG_INFINITY; width * width];
        for start in (0..width).rev() {
            let (row, later) = scores[start * width..].split_at_mut(width);
            row[start] = 0.0;
            for length in 1..=(self.longest as usize).min(width - 1 - start) {
                let Some(best) = self.of(start as u32, length as u32).next() else { continue };
                let (first, end) = (self.choices[best as usize].bound, start + length);
                row[end] = row[end].max(first + departures[end]);
                let rests = &later[(length - 1) * width..][..width];
                for (score, rest) in row.iter_mut().zip(rests).skip(end + 1) {
                    *score = score.max(first + rest);
                }
            }
        }
        self.future = scores;
    }

    /// For each word, how far its best translation falls when it has to score so.
    fn jump_costs(&self, score: fn(&Choice) -> f32) -> impl Iterator<Item = f32> {
        (0..self.words).map(move |word| {
            let own = if self.longest > 0 { self.of(word, 1) } else { 0..0 };
            let choices = &self.choices[own.start as usize..own.end as usize];
            let best = choices.iter().map(score).reduce(f32::max);
            best.map_or(0.0, |best| best - choices[0].bound)
        })
    }
}

fn highest(values: &[f32]) -> f32 {
    values.iter().copied().fold(f32::NEG_INFINITY, f32::max)
}

fn orientation_values(group: &RuleGroup) -> impl Fn(Scored) -> [f32; 6] {
    let ids = REORDERING_FEATURES.map(|name| group.names.features.id(name));
    move |rule| {
        let features = group.rule(rule.index() as usize).features;
        let value = |id| features.iter().rfind(|feature| feature.0 == id).map(|feature| feature.1);
        ids.map(|id| id.and_then(value).unwrap_or(0.0))
    }
}
