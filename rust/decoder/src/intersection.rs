//! The intersection of a forest with one target string.

use std::convert::Infallible;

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
    /// For each old node, its parts, ordered by their start.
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
    let Ok(builder) = try_intersect(forest, target, |_| Ok::<_, Infallible>(()));
    builder
}

/// `check` is told the number of edges so far, and may stop the work.
pub fn try_intersect<'a, E>(
    forest: &Forest,
    target: impl Iterator<Item = &'a str>,
    check: impl Fn(usize) -> Result<(), E>,
) -> Result<Option<ForestBuilder>, E> {
    let Some(target) = target.map(|word| forest.words().id(word)).collect() else {
        return Ok(None);
    };
    let mut matcher = Matcher { forest, target, parts: vec![], found: vec![], tails: vec![] };
    let mut builder = ForestBuilder::default();
    let mut edges = 0;
    for node in forest.nodes() {
        for edge in forest.incoming(node) {
            matcher.match_edge(edge);
            check(edges + matcher.found.len())?;
        }
        edges += matcher.found.len();
        if Some(node) == forest.goal() {
            matcher.found.retain(|way| (way.0, way.1) == (0, matcher.target.len()));
        }
        matcher.found.sort_by_key(|way| (way.0, way.1));
        let parts = matcher.found.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)).map(|ways| {
            for (.., edge, tails) in ways {
                let (rule, score) = (forest.rule(*edge), forest.score(*edge));
                builder.push_edge(rule, score, tails.iter().copied(), []);
            }
            Part { start: ways[0].0, end: ways[0].1, node: builder.end_node() }
        });
        matcher.parts.push(parts.collect());
        matcher.found.clear();
    }
    Ok(matcher.parts.last().is_some_and(|goal| !goal.is_empty()).then_some(builder))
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
                let mut index = self.parts[tail].partition_point(|part| part.start < end);
                while let Some(part) = self.parts[tail].get(index).filter(|part| part.start == end)
                {
                    self.tails[position as usize] = part.node;
                    self.extend(edge, rest, start, part.end);
                    index += 1;
                }
            }
        }
    }
}
