//! The nodes at which a tree can be cut without cutting a link, and so its minimal rules
//! (Galley et al. 2004).

use std::ops::Range;

use groundmt_grammar::Label;
use groundmt_text::Link;
use smallvec::SmallVec;

use crate::treebank::{Mark, Pair, Treebank};

pub type Nodes = SmallVec<[u32; 4]>;

pub struct Node {
    pub label: Label,
    pub marks: Range<usize>,
    pub words: usize,
    /// From its first link to its last on the string side: so each unaligned word belongs to the
    /// highest rule that can take it. The root has the whole string; an unaligned node has none.
    pub span: Range<usize>,
    /// The frontier nodes that are the gaps of its minimal rule.
    pub gaps: Nodes,
}

#[derive(Default)]
pub struct Frontier {
    /// Children come before their parents. Unaligned nodes are here too, but are never gaps.
    pub nodes: Vec<Node>,
    /// For each position on the string side, and for the end, the number of links before it.
    links_before: Vec<usize>,
}

struct OpenNode {
    label: Label,
    first_mark: usize,
    first_word: usize,
    first_gap: usize,
    reach: Option<(usize, usize)>,
}

impl Frontier {
    pub fn new(treebank: &Treebank, pair: Pair) -> Self {
        if pair.links.is_empty() {
            return Self::default();
        }
        let links_before = counts_before(pair.string.len(), pair.links, |link| link.target);
        let tree_links = counts_before(pair.words.len(), pair.links, |link| link.source);
        let (mut nodes, mut open) = (Vec::<Node>::new(), Vec::<OpenNode>::new());
        let (mut gaps, mut words) = (Nodes::new(), 0);
        for (at, &mark) in pair.marks.iter().enumerate() {
            let reach = match mark {
                Mark::Open(label) => {
                    let (first_word, first_gap) = (words, gaps.len());
                    open.push(OpenNode {
                        label,
                        first_mark: at,
                        first_word,
                        first_gap,
                        reach: None,
                    });
                    continue;
                }
                Mark::Word(_) => {
                    words += 1;
                    let links = &pair.links[tree_links[words - 1]..tree_links[words]];
                    let ends = links.first().zip(links.last());
                    ends.map(|(first, last)| (first.target as usize, last.target as usize + 1))
                }
                Mark::Close => {
                    let own = open.pop().expect("brackets are balanced");
                    let (start, end) = if open.is_empty() {
                        (0, pair.string.len())
                    } else {
                        own.reach.unwrap_or((0, 0))
                    };
                    // Its links all end in its span; no others do if the numbers are equal.
                    let own_links = tree_links[words] - tree_links[own.first_word];
                    if own_links == links_before[end] - links_before[start] {
                        let mut below: Nodes = gaps.drain(own.first_gap..).collect();
                        while let [only] = below[..]
                            && let child = &nodes[only as usize]
                            && child.span == (start..end)
                            && !treebank.allows_unary(own.label, child.label)
                        {
                            below = child.gaps.clone();
                        }
                        gaps.extend((own_links > 0).then_some(nodes.len() as u32));
                        nodes.push(Node {
                            label: own.label,
                            marks: own.first_mark..at + 1,
                            words: words - own.first_word,
                            span: start..end,
                            gaps: below,
                        });
                    }
                    own.reach
                }
            };
            if let Some((above, (start, end))) = open.last_mut().zip(reach) {
                let (first, last) = above.reach.unwrap_or((start, end));
                above.reach = Some((first.min(start), last.max(end)));
            }
        }
        Self { nodes, links_before }
    }

    /// False for a position outside the string.
    pub fn is_unaligned(&self, position: usize) -> bool {
        matches!(self.links_before.get(position..=position + 1), Some([a, b]) if a == b)
    }
}

fn counts_before(length: usize, links: &[Link], position: impl Fn(&Link) -> u16) -> Vec<usize> {
    let mut counts = vec![0; length + 1];
    links.iter().for_each(|link| counts[position(link) as usize + 1] += 1);
    (0..length).for_each(|at| counts[at + 1] += counts[at]);
    counts
}
