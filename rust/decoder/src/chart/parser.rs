//! Parses a sentence with the source sides of the rules: CYK+ without dotted rules (Sennrich 2014).
//!
//! Start positions go from right to left, so all that lies right of a rule's first symbol is
//! already parsed, and a walk down the trie finds every match.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use groundmt_grammar::{Grammar, Label, Symbol, TrieNode};
use groundmt_text::{Interrupt, Result, WordId};

use super::{Beam, Chart, ChartBuilder, Match, Scope};
use crate::labels::Labels;

#[derive(Clone, Copy)]
struct Constituent {
    end: usize,
    label: Label,
    node: u32,
}

/// Which rules to match from a first symbol on.
#[derive(Clone, Copy)]
enum Reach {
    Any,
    Unary,
    Longer,
}

struct Parser<'a, 'b, 'c> {
    grammars: &'b [(&'a Grammar, Scope)],
    labels: &'b Labels,
    /// For each grammar, its ids of the sentence's words.
    words: Vec<Vec<Option<WordId>>>,
    chart: ChartBuilder<'a>,
    beam: Option<Beam<'c>>,
    /// For each start, what is complete, by rising end.
    constituents: Vec<Vec<Constituent>>,
    /// For each end, the matches from the current start that are not yet part of a node.
    pending: Vec<Vec<(Label, Match)>>,
    /// Those for the current end, by label, and the labels that have any.
    by_label: Vec<Vec<Match>>,
    waiting: BinaryHeap<Reverse<Label>>,
    /// The nodes in the gaps of the prefix being walked.
    filled: Vec<u32>,
}

/// The chart has no nodes if `goal` does not span the sentence. Without a beam it is exact.
pub fn parse<'a>(
    sentence: &[&str],
    grammars: &[(&'a Grammar, Scope)],
    labels: &Labels,
    goal: &str,
    beam: Option<Beam>,
    interrupt: &Interrupt,
) -> Result<Chart<'a>> {
    let ids =
        |grammar: &Grammar| sentence.iter().map(|w| grammar.names().source_words.id(w)).collect();
    let mut parser = Parser {
        grammars,
        labels,
        words: grammars.iter().map(|(grammar, _)| ids(grammar)).collect(),
        chart: ChartBuilder::default(),
        beam,
        constituents: vec![Vec::new(); sentence.len() + 1],
        pending: vec![Vec::new(); sentence.len() + 1],
        by_label: vec![Vec::new(); labels.len()],
        waiting: BinaryHeap::new(),
        filled: Vec::new(),
    };
    for start in (0..sentence.len()).rev() {
        interrupt.check()?;
        parser.parse_from(start)?;
    }
    let goal = labels.find(goal);
    let whole =
        parser.constituents[0].iter().find(|c| c.end == sentence.len() && Some(c.label) == goal);
    Ok(parser.chart.finish(sentence.len(), whole.map(|goal| goal.node)))
}

impl Parser<'_, '_, '_> {
    fn parse_from(&mut self, start: usize) -> Result<()> {
        let Chart { matches, gap_nodes, .. } = &self.chart.chart;
        let (first_match, first_gap) = (matches.len(), gap_nodes.len());
        for grammar in 0..self.grammars.len() {
            if let Some(word) = self.words[grammar][start] {
                self.begin(grammar, Symbol::Word(word), start..start + 1, Reach::Any)?;
            }
        }
        for end in start + 1..self.pending.len() {
            let first = self.constituents[start].len();
            // A unary rule adds matches over this same span, but only for higher labels.
            while let Some(label) = self.lowest_label(end) {
                let matches = &mut self.by_label[label as usize];
                if let Some(beam) = &mut self.beam {
                    beam.prune_matches(&self.chart.chart, matches)?;
                }
                let complete =
                    Constituent { end, label, node: self.chart.add_node(matches.drain(..)) };
                self.constituents[start].push(complete);
                let reach = if self.beam.is_some() { Reach::Unary } else { Reach::Any };
                self.begin_with_gap(start, complete, reach)?;
            }
            // The whole sentence is part of nothing, and must keep the goal.
            if self.beam.is_some() && end - start < self.pending.len() - 1 {
                self.prune_labels(start, first);
                for index in first..self.constituents[start].len() {
                    self.begin_with_gap(start, self.constituents[start][index], Reach::Longer)?;
                }
            }
        }
        if self.beam.is_some() {
            self.chart.forget_unused(first_match, first_gap);
        }
        Ok(())
    }

    /// Of the constituents from `first` on, leaves the best, and those that the glue needs.
    fn prune_labels(&mut self, start: usize, first: usize) {
        let Some(beam) = &self.beam else { return };
        let is_glued = |label| {
            let mut scopes = self.grammars.iter().map(|&(_, scope)| scope).enumerate();
            scopes.any(|(grammar, scope)| {
                matches!(scope, Scope::Prefix) && self.labels.own(grammar, label).is_some()
            })
        };
        let all = &mut self.constituents[start];
        let rivals = all[first..].iter().filter(|each| !is_glued(each.label));
        let threshold = beam.threshold(rivals.map(|each| each.node));
        all.extract_if(first.., |each| beam.score(each.node) < threshold && !is_glued(each.label))
            .for_each(drop);
    }

    fn begin_with_gap(&mut self, start: usize, gap: Constituent, reach: Reach) -> Result<()> {
        self.filled.push(gap.node);
        for grammar in 0..self.grammars.len() {
            if let Some(own) = self.labels.own(grammar, gap.label) {
                self.begin(grammar, Symbol::Gap(own), start..gap.end, reach)?;
            }
        }
        self.filled.pop();
        Ok(())
    }

    fn lowest_label(&mut self, end: usize) -> Option<Label> {
        for (label, found) in self.pending[end].drain(..) {
            let matches = &mut self.by_label[label as usize];
            if matches.is_empty() {
                self.waiting.push(Reverse(label));
            }
            matches.push(found);
        }
        self.waiting.pop().map(|Reverse(label)| label)
    }

    /// Finds the matches whose first symbol covers `span`.
    fn begin(
        &mut self,
        grammar: usize,
        first: Symbol,
        span: Range<usize>,
        reach: Reach,
    ) -> Result<()> {
        let length = self.pending.len() - 1;
        let limit = match self.grammars[grammar].1 {
            Scope::Span(words) => span.start.saturating_add(words).min(length),
            Scope::Prefix if span.start == 0 => length,
            Scope::Prefix => 0,
        };
        if span.end > limit {
            return Ok(());
        }
        match reach {
            Reach::Any => self.walk(grammar, Grammar::ROOT, first, span.end, limit),
            Reach::Unary => self.walk(grammar, Grammar::ROOT, first, span.end, span.end),
            Reach::Longer => match self.grammars[grammar].0.extend(Grammar::ROOT, first) {
                Some(prefix) => self.walk_on(grammar, prefix, span.end, limit),
                None => Ok(()),
            },
        }
    }

    /// Extends `prefix` by a symbol that ends at `end`, and then by all that can follow it.
    fn walk(
        &mut self,
        grammar: usize,
        prefix: TrieNode,
        symbol: Symbol,
        end: usize,
        limit: usize,
    ) -> Result<()> {
        let trie = self.grammars[grammar].0;
        let Some(prefix) = trie.extend(prefix, symbol) else { return Ok(()) };
        for group in trie.groups_at(prefix) {
            let label = self.labels.shared(grammar, group.label);
            self.pending[end].push((label, self.chart.new_match(group, &self.filled)?));
        }
        self.walk_on(grammar, prefix, end, limit)
    }

    #[inline]
    fn walk_on(
        &mut self,
        grammar: usize,
        prefix: TrieNode,
        end: usize,
        limit: usize,
    ) -> Result<()> {
        if end == limit || !self.grammars[grammar].0.can_extend(prefix) {
            return Ok(());
        }
        if let Some(word) = self.words[grammar][end] {
            self.walk(grammar, prefix, Symbol::Word(word), end + 1, limit)?;
        }
        if !self.grammars[grammar].0.can_extend_by_gap(prefix) {
            return Ok(());
        }
        for index in 0..self.constituents[end].len() {
            let next = self.constituents[end][index];
            if next.end > limit {
                break;
            }
            if let Some(own) = self.labels.own(grammar, next.label) {
                self.filled.push(next.node);
                self.walk(grammar, prefix, Symbol::Gap(own), next.end, limit)?;
                self.filled.pop();
            }
        }
        Ok(())
    }
}
