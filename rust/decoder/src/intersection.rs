//! The intersection of a forest with one target string.

use groundmt_hypergraph::{EdgeId, Forest, ForestBuilder, NodeId, Target};
use groundmt_text::WordId;

/// A node of the new forest: an old node that yields the target's words from `start` to `end`.
struct Part {
    start: usize,
    end: usize,
    node: NodeId,
}

struct Matcher<'a> {
    forest: &'a Forest,
    target: Vec<WordId>,
    /// For each old node, its parts.
    parts: Vec<Vec<Part>>,
    /// The start, end, old edge and new tails of each way to derive the node in hand.
    found: Vec<(usize, usize, EdgeId, Vec<NodeId>)>,
    tails: Vec<NodeId>,
}

/// The derivations of `target`, if it has any. Rules keep their numbers, but not their words.
pub fn intersect<'a>(
    forest: &Forest,
    target: impl Iterator<Item = &'a str>,
) -> Option<ForestBuilder> {
    let target = target.map(|word| forest.words().id(word)).collect::<Option<_>>()?;
    let mut matcher = Matcher { forest, target, parts: vec![], found: vec![], tails: vec![] };
    let mut builder = ForestBuilder::default();
    for node in forest.nodes() {
        forest.incoming(node).for_each(|edge| matcher.match_edge(edge));
        if Some(node) == forest.goal() {
            matcher.found.retain(|way| (way.0, way.1) == (0, matcher.target.len()));
        }
        matcher.found.sort_by_key(|way| (way.0, way.1));
        let parts = matcher.found.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)).map(|ways| {
            for (.., edge, tails) in ways {
                builder.push_edge(
                    forest.rule(*edge),
                    forest.score(*edge),
                    tails.iter().copied(),
                    [],
                );
            }
            Part { start: ways[0].0, end: ways[0].1, node: builder.end_node() }
        });
        matcher.parts.push(parts.collect());
        matcher.found.clear();
    }
    matcher.parts.last().is_some_and(|goal| !goal.is_empty()).then_some(builder)
}

impl Matcher<'_> {
    fn match_edge(&mut self, edge: EdgeId) {
        let tails = self.forest.tails(edge);
        if tails.iter().any(|&tail| self.parts[tail as usize].is_empty()) {
            return;
        }
        self.tails.resize(tails.len(), 0);
        for start in 0..=self.target.len() {
            self.extend(edge, self.forest.target(edge), start, start);
        }
    }

    fn extend(&mut self, edge: EdgeId, rest: &[Target], start: usize, end: usize) {
        match rest.split_first() {
            None => self.found.push((start, end, edge, self.tails.clone())),
            Some((Target::Word(word), rest)) => {
                if self.target.get(end) == Some(word) {
                    self.extend(edge, rest, start, end + 1);
                }
            }
            Some((&Target::Tail(position), rest)) => {
                let tail = self.forest.tails(edge)[position as usize] as usize;
                for index in 0..self.parts[tail].len() {
                    let part = &self.parts[tail][index];
                    if part.start == end {
                        self.tails[position as usize] = part.node;
                        self.extend(edge, rest, start, part.end);
                    }
                }
            }
        }
    }
}
