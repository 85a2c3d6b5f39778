//! Spends the search where it matters: a node's share of the pop limit falls with the score of the
//! best derivation through it, as a narrow first pass estimates that.

use crate::chart::Chart;

/// Every node's limit in the first pass.
pub const FIRST_PASS_LIMIT: usize = 5;

/// For each node, from the best score that the first pass found with each match.
///
/// The best [`Chart::favoured`] nodes get all of `pop_limit`, and the others a share in inverse
/// proportion to their rank. Unlike a beam, ranks do not depend on the scale of the weights.
pub fn node_limits(chart: &Chart, match_scores: &[f32], pop_limit: usize) -> Vec<usize> {
    let losses = losses(chart, match_scores);
    // Of equal nodes the higher comes first, as it has more to choose from.
    let mut ranked: Vec<usize> = (0..losses.len()).rev().collect();
    ranked.sort_by(|&a, &b| losses[a].total_cmp(&losses[b]));
    let mut limits = vec![0; ranked.len()];
    for (rank, node) in (1..).zip(ranked) {
        limits[node] = pop_limit.saturating_mul(chart.favoured).div_ceil(rank).min(pop_limit);
    }
    limits
}

/// How far the best derivation through each node is behind the best of all.
fn losses(chart: &Chart, match_scores: &[f32]) -> Vec<f32> {
    let mut losses = vec![f32::INFINITY; chart.nodes.len()];
    if let Some(goal) = losses.last_mut() {
        *goal = 0.0;
    }
    for (node, matches) in chart.nodes.iter().enumerate().rev() {
        let scores = &match_scores[matches.start as usize..matches.end as usize];
        let best = scores.iter().copied().fold(f32::NEG_INFINITY, f32::max);
        for (found, score) in chart.matches_of(node).iter().zip(scores) {
            let loss = losses[node] + (best - score);
            for &tail in chart.tails(found) {
                losses[tail as usize] = losses[tail as usize].min(loss);
            }
        }
    }
    losses
}
