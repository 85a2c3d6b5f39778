//! The translations of each span of a sentence, and the future cost that follows from them.

use std::ops::Range;
use std::sync::Arc;

use groundmt_grammar::{Grammar, REORDERING_FEATURES, RuleGroup, Symbol};
use groundmt_hypergraph::Scored;
use groundmt_lm::Fragment;

use crate::chart::Scope;
use crate::prepared::{Piece, PreparedGroup};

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

#[derive(Clone, Copy)]
pub struct Choice {
    /// All that does not depend on the context, the language models' estimates included.
    pub score: f32,
    /// An index into the phrases, and one into that phrase's rules.
    pub group: u32,
    pub rule: u32,
    /// The values of [`REORDERING_FEATURES`].
    pub orientations: [f32; 6],
}

pub struct Options {
    pub words: u32,
    /// The most words that a phrase covers.
    pub longest: u32,
    /// Span by span, best first.
    pub choices: Vec<Choice>,
    /// A row per choice, a column per language model.
    pub fragments: Vec<Fragment>,
    /// Whether any choice has orientations.
    pub lexicalised: bool,
    /// A row per start, a column per length from 1.
    spans: Vec<Range<u32>>,
    /// A row per start, a column per end.
    future: Vec<f32>,
}

impl Options {
    /// `groups` and `rankings` go with `phrases`.
    pub fn new(
        words: usize,
        phrases: &[Phrase],
        groups: &[Arc<PreparedGroup>],
        rankings: &[Arc<[Scored]>],
        table_limit: usize,
        models: usize,
    ) -> Self {
        let longest = phrases.iter().map(|phrase| phrase.span.len()).max().unwrap_or(0);
        let (mut choices, mut spans) = (Vec::<Choice>::new(), vec![0..0; words * longest]);
        let mut numbers = 0..;
        for same_span in phrases.chunk_by(|a, b| a.span == b.span) {
            let first = choices.len();
            for (phrase, group) in same_span.iter().zip(&mut numbers) {
                let best = rankings[group as usize].iter().take(table_limit);
                choices.extend(with_orientations(phrase.group, group, best));
            }
            choices[first..].sort_by(|a, b| b.score.total_cmp(&a.score));
            let span = &same_span[0].span;
            spans[span.start as usize * longest + span.len() - 1] =
                first as u32..choices.len() as u32;
        }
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
            fragments: fragments.collect(),
            lexicalised: choices.iter().any(|choice| choice.orientations != [0.0; 6]),
            choices,
            spans,
            future: Vec::new(),
        };
        options.future = options.best_monotone_scores();
        options
    }

    /// The span's part of `choices`. It is at most `longest` words long.
    #[inline]
    pub fn of(&self, start: u32, length: u32) -> Range<u32> {
        self.spans[(start * self.longest + length - 1) as usize].clone()
    }

    /// The best score of translating the words out of context; minus infinity if none can.
    #[inline]
    pub fn future(&self, span: Range<u32>) -> f32 {
        self.future[(span.start * (self.words + 1) + span.end) as usize]
    }

    fn best_monotone_scores(&self) -> Vec<f32> {
        let width = self.words as usize + 1;
        let mut scores = vec![f32::NEG_INFINITY; width * width];
        for start in (0..width).rev() {
            let (row, later) = scores[start * width..].split_at_mut(width);
            row[start] = 0.0;
            for length in 1..=(self.longest as usize).min(width - 1 - start) {
                let Some(best) = self.of(start as u32, length as u32).next() else { continue };
                let first = self.choices[best as usize].score;
                let rests = &later[(length - 1) * width..][..width];
                for (score, rest) in row.iter_mut().zip(rests).skip(start + length) {
                    *score = score.max(first + rest);
                }
            }
        }
        scores
    }
}

fn with_orientations<'a>(
    rules: &RuleGroup,
    group: u32,
    ranking: impl Iterator<Item = &'a Scored>,
) -> impl Iterator<Item = Choice> {
    let ids = REORDERING_FEATURES.map(|name| rules.names.features.id(name));
    ranking.map(move |ranked| {
        let features = rules.rule(ranked.index() as usize).features;
        let value = |id| features.iter().find(|feature| feature.0 == id).map(|feature| feature.1);
        let orientations = ids.map(|id| id.and_then(value).unwrap_or(0.0));
        Choice { score: ranked.score(), group, rule: ranked.index(), orientations }
    })
}
