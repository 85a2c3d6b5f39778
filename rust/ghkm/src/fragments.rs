//! Composes minimal rules, and attaches unaligned words in more than one way (Galley et al. 2006).

use std::ops::Range;

use smallvec::SmallVec;

use crate::frontier::{Frontier, Nodes};
use crate::treebank::Treebank;
use crate::{Direction, Settings};

/// The ways to attach unaligned words grow with a power of the gaps. A rule with more has one way.
const MAX_GAPS_TO_ATTACH: usize = 32;

/// A frontier node, and the part of the string that goes with it.
#[derive(Clone)]
pub struct Placed {
    pub node: u32,
    pub span: Range<usize>,
}

/// A rule where it occurs.
#[derive(Clone)]
pub struct Instance {
    pub root: Placed,
    /// In their order on the string side.
    pub gaps: SmallVec<[Placed; 3]>,
    /// Whether one occurrence is enough to keep the rule.
    pub is_basic: bool,
}

#[derive(Clone)]
struct Fragment {
    gaps: Nodes,
    /// The number of minimal rules in it.
    size: usize,
    /// Its words and gaps on the tree side.
    leaves: usize,
}

pub fn instances(treebank: &Treebank, frontier: &Frontier, settings: &Settings) -> Vec<Instance> {
    let mut found = Vec::new();
    for (root, fragments) in (0..).zip(fragments(frontier, settings)) {
        let placed = |node: u32| Placed { node, span: frontier.nodes[node as usize].span.clone() };
        let is_aligned = !placed(root).span.is_empty();
        for Fragment { gaps, size, leaves } in fragments {
            let mut gaps: SmallVec<[Placed; 3]> = gaps.into_iter().map(placed).collect();
            gaps.sort_unstable_by_key(|gap| gap.span.start);
            let is_basic = is_aligned && size == 1 && leaves <= settings.max_leaves;
            let attaches = is_aligned && gaps.len() <= MAX_GAPS_TO_ATTACH;
            let spare = if attaches { settings.max_unaligned } else { 0 };
            let mut instance = Instance { root: placed(root), gaps, is_basic };
            attach(frontier, &mut instance, 0, spare, &mut found);
        }
    }
    if treebank.direction == Direction::StringToTree {
        found.retain(|instance| suits_chart(treebank, frontier, instance, settings.max_scope));
    }
    found
}

/// For each frontier node: its minimal rule, the rules composed from it, and its whole subtree.
fn fragments(frontier: &Frontier, settings: &Settings) -> Vec<Vec<Fragment>> {
    let mut all: Vec<Vec<Fragment>> = Vec::with_capacity(frontier.nodes.len());
    for node in &frontier.nodes {
        let in_gaps: usize = node.gaps.iter().map(|&gap| frontier.nodes[gap as usize].words).sum();
        let leaves = node.words - in_gaps + node.gaps.len();
        let mut own = vec![Fragment { gaps: node.gaps.clone(), size: 1, leaves }];
        for &gap in &node.gaps {
            for index in 0..own.len() {
                for below in &all[gap as usize] {
                    let size = own[index].size + below.size;
                    let leaves = own[index].leaves + below.leaves - 1;
                    if size <= settings.max_size && leaves <= settings.max_leaves {
                        let others = own[index].gaps.iter().filter(|&&other| other != gap);
                        let gaps = others.chain(&below.gaps).copied().collect();
                        own.push(Fragment { gaps, size, leaves });
                    }
                }
            }
        }
        own.retain(|fragment| fragment.size == 1 || fragment.gaps.len() <= settings.max_gaps);
        if node.words <= settings.max_leaves && own.iter().all(|each| !each.gaps.is_empty()) {
            own.push(Fragment {
                gaps: Nodes::new(),
                size: settings.max_size + 1,
                leaves: node.words,
            });
        }
        all.push(own);
    }
    all
}

/// Adds the instance, and those in which its edges from `first_edge` on move out over up to `spare`
/// unaligned words. The root's two edges come first, and then those of each gap.
fn attach(
    frontier: &Frontier,
    instance: &mut Instance,
    first_edge: usize,
    spare: usize,
    found: &mut Vec<Instance>,
) {
    found.push(instance.clone());
    instance.is_basic = false;
    for edge in (first_edge..2 * (1 + instance.gaps.len())).take_while(|_| spare > 0) {
        let gap = (edge / 2).checked_sub(1);
        let span = gap.map_or(&instance.root, |gap| &instance.gaps[gap]).span.clone();
        let next = if edge % 2 == 0 { span.start.checked_sub(1) } else { Some(span.end) };
        let is_free = |word: &usize| {
            frontier.is_unaligned(*word)
                && (gap.is_none() || instance.root.span.contains(word))
                && !instance.gaps.iter().any(|gap| gap.span.contains(word))
        };
        if let Some(word) = next.filter(is_free) {
            let mut wider = instance.clone();
            let moved = gap.map_or(&mut wider.root, |gap| &mut wider.gaps[gap]);
            moved.span = span.start.min(word)..span.end.max(word + 1);
            attach(frontier, &mut wider, edge, spare - 1, found);
        }
    }
}

/// Whether a chart parser can take the string side as a source side. Its scope (Hopkins and
/// Langmead 2010) is the number of gap edges that no word pins down.
fn suits_chart(
    treebank: &Treebank,
    frontier: &Frontier,
    Instance { root, gaps, .. }: &Instance,
    max_scope: usize,
) -> bool {
    let label = |placed: &Placed| frontier.nodes[placed.node as usize].label;
    let ends = [root.span.start].into_iter().chain(gaps.iter().map(|gap| gap.span.end));
    let starts = gaps.iter().map(|gap| gap.span.start).chain([root.span.end]);
    match &gaps[..] {
        [gap] if gap.span == root.span => treebank.allows_unary(label(root), label(gap)),
        _ => !root.span.is_empty() && ends.zip(starts).filter(|(a, b)| a == b).count() <= max_scope,
    }
}
