//! The forest without target sides, which the chart parser and the tree matcher hand to the search.

mod beam;
mod parser;

use std::ops::Range;
use std::sync::Arc;

pub use beam::Beam;
use groundmt_grammar::RuleGroup;
use groundmt_text::{Error, Result};
pub use parser::parse;
use rustc_hash::FxHashMap;

/// Rules with many adjacent gaps match in exponentially many ways.
const MAX_MATCHED_GAPS: usize = 100_000_000;

/// Where a grammar's rules apply.
#[derive(Clone, Copy)]
pub enum Scope {
    /// Over at most this many words.
    Span(usize),
    /// From the first word on, however far.
    Prefix,
}

/// A source side that matches, and so stands for all the rules of its group.
#[derive(Clone)]
pub struct Match {
    /// An index into [`Chart::groups`].
    pub group: u32,
    gaps: Range<u32>,
}

/// A node is a label over a span. Nodes are in topological order, and the goal is the last.
#[derive(Default)]
pub struct Chart<'a> {
    /// How many nodes get the whole pop limit: one for each word of a sentence, but all of a
    /// tree's, as a translation may pass through every one.
    pub favoured: usize,
    pub groups: Vec<&'a Arc<RuleGroup>>,
    pub matches: Vec<Match>,
    /// For each node, its part of `matches`.
    pub nodes: Vec<Range<u32>>,
    gap_nodes: Vec<u32>,
}

impl Chart<'_> {
    /// The nodes that fill a match's gaps, left to right.
    #[inline]
    pub fn tails(&self, found: &Match) -> &[u32] {
        &self.gap_nodes[found.gaps.start as usize..found.gaps.end as usize]
    }

    pub fn matches_of(&self, node: usize) -> &[Match] {
        &self.matches[self.nodes[node].start as usize..self.nodes[node].end as usize]
    }
}

#[derive(Default)]
pub struct ChartBuilder<'a> {
    chart: Chart<'a>,
    group_indices: FxHashMap<u64, u32>,
}

impl<'a> ChartBuilder<'a> {
    /// It is part of the chart once [`Self::add_node`] gets it.
    #[inline]
    pub fn new_match(&mut self, group: &'a Arc<RuleGroup>, tails: &[u32]) -> Result<Match> {
        let Chart { groups, gap_nodes, .. } = &mut self.chart;
        let index = *self.group_indices.entry(group.id()).or_insert_with(|| {
            groups.push(group);
            groups.len() as u32 - 1
        });
        let first = gap_nodes.len() as u32;
        gap_nodes.extend(tails);
        if gap_nodes.len() > MAX_MATCHED_GAPS {
            return Err(Error::Input("the rules match the sentence in too many ways".into()));
        }
        Ok(Match { group: index, gaps: first..gap_nodes.len() as u32 })
    }

    pub fn add_node(&mut self, matches: impl Iterator<Item = Match>) -> u32 {
        let first = self.chart.matches.len() as u32;
        self.chart.matches.extend(matches);
        self.chart.nodes.push(first..self.chart.matches.len() as u32);
        self.chart.nodes.len() as u32 - 1
    }

    /// Frees the gaps of the matches that were made since there were `first_match` and
    /// `first_gap`, but that no node got.
    fn forget_unused(&mut self, first_match: usize, first_gap: usize) {
        let Chart { matches, gap_nodes, .. } = &mut self.chart;
        let all = gap_nodes.split_off(first_gap);
        for Match { gaps, .. } in &mut matches[first_match..] {
            let start = gap_nodes.len() as u32;
            gap_nodes.extend(&all[gaps.start as usize - first_gap..][..gaps.len()]);
            *gaps = start..gap_nodes.len() as u32;
        }
    }

    pub fn finish(mut self, favoured: usize, goal: Option<u32>) -> Chart<'a> {
        self.chart.nodes.truncate(goal.map_or(0, |goal| goal as usize + 1));
        Chart { favoured, ..self.chart }
    }
}
