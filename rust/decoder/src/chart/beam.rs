//! Prunes a chart while it is built, by the score of each node's best derivation without the
//! language models' contexts. With a treebank's labels nearly every label covers every span, and a
//! rule with three gaps would be tried with the cube of their number.

use std::sync::Arc;

use groundmt_grammar::RuleGroup;
use groundmt_text::Result;

use super::{Chart, Match};

/// How many matches a node keeps for each label that a span may have.
const MATCHES_PER_LABEL: usize = 2;

/// The score of a group's best rule.
pub type Estimate<'a> = &'a mut dyn FnMut(&Arc<RuleGroup>) -> Result<f32>;

pub struct Beam<'a> {
    label_limit: usize,
    estimate: Estimate<'a>,
    group_scores: Vec<f32>,
    node_scores: Vec<f32>,
    ranked: Vec<(f32, Match)>,
}

impl<'a> Beam<'a> {
    pub fn new(label_limit: usize, estimate: Estimate<'a>) -> Self {
        Self { label_limit, estimate, group_scores: vec![], node_scores: vec![], ranked: vec![] }
    }

    /// Leaves the best of the matches that are to be the chart's next node.
    pub(super) fn prune_matches(&mut self, chart: &Chart, matches: &mut Vec<Match>) -> Result<()> {
        for group in &chart.groups[self.group_scores.len()..] {
            self.group_scores.push((self.estimate)(group)?);
        }
        self.ranked.extend(matches.drain(..).map(|found| {
            let below = chart.tails(&found).iter().map(|&tail| self.node_scores[tail as usize]);
            (self.group_scores[found.group as usize] + below.sum::<f32>(), found)
        }));
        let limit = self.label_limit.saturating_mul(MATCHES_PER_LABEL);
        if self.ranked.len() > limit {
            self.ranked.select_nth_unstable_by(limit, |a, b| b.0.total_cmp(&a.0));
            self.ranked.truncate(limit);
        }
        let scores = self.ranked.iter().map(|&(score, _)| score);
        self.node_scores.push(scores.fold(f32::NEG_INFINITY, f32::max));
        matches.extend(self.ranked.drain(..).map(|(_, found)| found));
        Ok(())
    }

    /// The score that a node needs to be among the best of `nodes`.
    pub(super) fn threshold(&self, nodes: impl Iterator<Item = u32>) -> f32 {
        let mut scores: Vec<f32> = nodes.map(|node| self.score(node)).collect();
        scores.sort_unstable_by(|a, b| b.total_cmp(a));
        scores.get(self.label_limit - 1).copied().unwrap_or(f32::NEG_INFINITY)
    }

    pub(super) fn score(&self, node: u32) -> f32 {
        self.node_scores[node as usize]
    }
}
