//! Matches rules on a source tree (Liu, Liu and Lin 2006; Huang, Knight and Joshi 2006).
//!
//! Three kinds of rule apply at a node. A tree rule's source side is the node's tokens, with gaps
//! for some subtrees. A rule labelled X has the node's words, with gaps for the words of some
//! subtrees. Back-off rules join the translations of the children.

mod nodes;
mod notation;

use std::ops::Range;

use groundmt_grammar::{Grammar, Label, Symbol, TrieNode};
use groundmt_text::{Interrupt, Result, WordId};
pub use notation::{CLOSE, escaped, open, word};
use smallvec::SmallVec;

use self::nodes::Node;

use crate::chart::{Chart, ChartBuilder, Match, Scope};
use crate::standard_rules::{PHRASE, back_off};

/// A grammar, and the input in its numbers.
struct Rules<'a> {
    grammar: &'a Grammar,
    max_span: usize,
    phrase: Option<Label>,
    tokens: Vec<Option<WordId>>,
    words: Vec<Option<WordId>>,
    /// For each token that opens a node, the label.
    labels: Vec<Option<Label>>,
}

/// A translated node that can fill a gap, and the position after it.
#[derive(Clone, Copy)]
struct Subtree {
    end: usize,
    node: u32,
}

/// A prefix of source sides that matches up to `position`.
struct Prefix {
    trie: TrieNode,
    position: usize,
    /// How many gaps it has before its last symbol, and the node in that symbol if it is a gap.
    gaps: usize,
    last_gap: Option<u32>,
}

#[derive(Default)]
struct Matcher<'a> {
    chart: ChartBuilder<'a>,
    /// Those of the current node.
    matches: Vec<Match>,
    prefixes: Vec<Prefix>,
    filled: Vec<u32>,
}

pub(crate) struct SourceTree<'a> {
    tokens: &'a [&'a str],
    words: Vec<&'a str>,
    nodes: Vec<Node>,
}

impl<'t> SourceTree<'t> {
    pub fn new(tokens: &'t [&'t str]) -> Result<Self> {
        let words = tokens.iter().copied().filter_map(word).collect();
        Ok(Self { tokens, words, nodes: nodes::read(tokens)? })
    }

    /// The leaves, for which the decoder looks up corpus rules and makes pass-through rules.
    pub fn words(&self) -> &[&'t str] {
        &self.words
    }

    /// The chart has no nodes if the rules do not cover the tree.
    pub(crate) fn parse<'a>(
        &self,
        grammars: &[(&'a Grammar, Scope)],
        interrupt: &Interrupt,
    ) -> Result<Chart<'a>> {
        let Self { tokens, words, nodes } = self;
        let limited = grammars.iter().filter_map(|&(grammar, scope)| match scope {
            Scope::Span(max_span) => Some(Rules::new(grammar, max_span, tokens, words)),
            Scope::Prefix => None,
        });
        let all_rules: Vec<_> = limited.collect();
        let mut matcher = Matcher::default();
        let mut translated: Vec<Option<u32>> = Vec::with_capacity(nodes.len());
        let mut by_token = vec![None; tokens.len()];
        // For each first word, by rising end. Of nodes with the same words, the highest stands for all.
        let mut by_word: Vec<Vec<Subtree>> = vec![Vec::new(); words.len()];
        for node in nodes {
            interrupt.check()?;
            by_word[node.words.start].pop_if(|below| below.end == node.words.end);
            for rules in &all_rules {
                if let Some(span) = &node.written
                    && let Some(label) = rules.labels[span.start]
                {
                    let gaps = |at: usize| (rules.labels[at], Option::as_slice(&by_token[at]));
                    matcher.find(rules.grammar, label, &rules.tokens, span, gaps)?;
                }
                if let Some(label) = rules.phrase.filter(|_| node.words.len() <= rules.max_span) {
                    let gaps = |at: usize| (Some(label), &by_word[at][..]);
                    matcher.find(rules.grammar, label, &rules.words, &node.words, gaps)?;
                }
            }
            let children = node.children.iter().map(|&child| translated[child]);
            if let Some(tails) = children.collect::<Option<SmallVec<[u32; 2]>>>()
                && let Some(group) = back_off(tails.len())
            {
                matcher.matches.push(matcher.chart.new_match(group, &tails)?);
            }
            let own = (!matcher.matches.is_empty())
                .then(|| matcher.chart.add_node(matcher.matches.drain(..)));
            translated.push(own);
            by_word[node.words.start]
                .extend(own.map(|own| Subtree { end: node.words.end, node: own }));
            if let Some(span) = &node.written {
                by_token[span.start] = own.map(|node| Subtree { end: span.end, node });
            }
        }
        Ok(matcher.chart.finish(nodes.len(), translated.last().copied().flatten()))
    }
}

impl<'a> Rules<'a> {
    fn new(grammar: &'a Grammar, max_span: usize, tokens: &[&str], words: &[&str]) -> Self {
        let names = grammar.names();
        let ids = |texts: &[&str]| texts.iter().map(|text| names.source_words.id(text)).collect();
        let labels = tokens.iter().map(|token| names.labels.id(token.strip_prefix('(')?)).collect();
        let phrase = names.labels.id(PHRASE);
        Self { grammar, max_span, phrase, tokens: ids(tokens), words: ids(words), labels }
    }
}

impl<'a> Matcher<'a> {
    /// Adds the rules for `label` that cover `span` of `input`. `gaps` gives the label and the
    /// subtrees of a gap that starts at a position.
    fn find<'b>(
        &mut self,
        grammar: &'a Grammar,
        label: Label,
        input: &[Option<WordId>],
        span: &Range<usize>,
        gaps: impl Fn(usize) -> (Option<Label>, &'b [Subtree]),
    ) -> Result<()> {
        let empty = Prefix { trie: Grammar::ROOT, position: span.start, gaps: 0, last_gap: None };
        self.prefixes.push(empty);
        while let Some(Prefix { trie, position, gaps: before, last_gap }) = self.prefixes.pop() {
            self.filled.truncate(before);
            self.filled.extend(last_gap);
            if position == span.end {
                for group in grammar.groups_at(trie).iter().filter(|group| group.label == label) {
                    self.matches.push(self.chart.new_match(group, &self.filled)?);
                }
                continue;
            }
            let extended = |symbol: Option<Symbol>| grammar.extend(trie, symbol?);
            let ((gap_label, subtrees), gaps) = (gaps(position), self.filled.len());
            if let Some(trie) = extended(input[position].map(Symbol::Word)) {
                self.prefixes.push(Prefix { trie, position: position + 1, gaps, last_gap: None });
            }
            if let Some(trie) = extended(gap_label.map(Symbol::Gap)) {
                let inside = subtrees.iter().take_while(|subtree| subtree.end <= span.end);
                self.prefixes.extend(inside.map(|&Subtree { end, node }| Prefix {
                    trie,
                    position: end,
                    gaps,
                    last_gap: Some(node),
                }));
            }
        }
        Ok(())
    }
}
