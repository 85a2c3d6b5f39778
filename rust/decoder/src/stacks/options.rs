//! The translations of each span of a sentence.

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
        Self {
            words: words as u32,
            longest: longest as u32,
            weights,
            fragments: fragments.collect(),
            lexicalised: choices.iter().any(|choice| choice.orientations != [[0.0; 3]; 2]),
            choices,
            spans,
        }
    }

    /// The span's part of `choices`. It is at most `longest` words long.
    #[inline]
    pub fn of(&self, start: u32, length: u32) -> Range<u32> {
        self.spans[(start * self.longest + length - 1) as usize].clone()
    }
}

pub fn highest(values: &[f32]) -> f32 {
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
