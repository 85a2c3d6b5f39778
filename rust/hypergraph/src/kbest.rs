//! Lazy k-best lists: Huang and Chiang (2005), Algorithm 3. For distinct lists, every node drops
//! the derivations whose words it has already produced (Huang, Knight and Joshi 2006).

use std::collections::BinaryHeap;
use std::ops::Range;
use std::sync::Arc;

use groundmt_text::WordId;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use xxhash_rust::xxh3::xxh3_64;

use crate::semiring::{self, Viterbi};
use crate::{EdgeId, FeatureMatrix, FeatureSummer, Fingerprint, Forest, NodeId, Scored, Target};

#[derive(Clone, Copy)]
struct Derivation {
    /// Its score, and where it is in `choices`.
    choice: Scored,
    words: Fingerprint,
}

#[derive(Default)]
struct NodeList {
    found: Vec<Derivation>,
    candidates: BinaryHeap<Scored>,
    seen: HashTable<u64>,
    /// The last candidate taken, whose successors are queued only when more are wanted.
    latest: Option<u32>,
    started: bool,
}

/// The best derivations of a forest, found as they are asked for.
pub struct KBest {
    forest: Arc<Forest>,
    search: Search,
}

struct Search {
    distinct: bool,
    best: Vec<Viterbi>,
    word_hashes: Vec<u64>,
    lists: Vec<NodeList>,
    /// Runs of an edge followed by a rank for each of its tails.
    choices: Vec<u32>,
}

impl KBest {
    pub fn new(forest: Arc<Forest>, distinct: bool) -> Self {
        let words = forest.words();
        let search = Search {
            distinct,
            best: semiring::inside(&forest),
            word_hashes: (0..words.len() as WordId).map(|id| xxh3_64(words.bytes(id))).collect(),
            lists: forest.nodes().map(|_| NodeList::default()).collect(),
            choices: Vec::new(),
        };
        Self { forest, search }
    }

    pub fn forest(&self) -> &Arc<Forest> {
        &self.forest
    }

    /// How many entries are found so far.
    pub fn len(&self) -> usize {
        self.entries().len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Searches on until there are `k` entries, or no more.
    pub fn find(&mut self, k: usize) {
        let Some(goal) = self.forest.goal() else { return };
        while self.len() < k && self.search.find_next(&self.forest, goal) {}
    }

    /// Adds the derivation that takes `choose(node)` at each node, and ends the search.
    pub(crate) fn append(&mut self, choose: &impl Fn(NodeId) -> EdgeId) {
        let Some(goal) = self.forest.goal() else { return };
        self.search.insert(&self.forest, goal, choose);
        let list = &mut self.search.lists[goal as usize];
        list.candidates.clear();
        (list.latest, list.started) = (None, true);
    }

    pub fn score(&self, entry: usize) -> f32 {
        self.entries()[entry].choice.score()
    }

    /// A hash of the entry's words, which is the same in any forest.
    pub fn fingerprint(&self, entry: usize) -> u64 {
        self.entries()[entry].words.hash
    }

    pub fn visit_words(&self, entry: usize, visit: &mut impl FnMut(WordId)) {
        self.words_of(&self.entries()[entry], visit);
    }

    pub fn write_text(&self, entry: usize, text: &mut Vec<u8>) {
        text.clear();
        self.visit_words(entry, &mut |word| {
            text.extend_from_slice(self.forest.words().bytes(word));
            text.push(b' ');
        });
        text.pop();
    }

    /// From the top down, and in the order of each edge's tails.
    pub fn edges(&self, entry: usize) -> Vec<EdgeId> {
        let mut edges = Vec::new();
        self.edges_of(&self.entries()[entry], &mut |edge| edges.push(edge));
        edges
    }

    pub fn features(&self, entries: Range<usize>) -> FeatureMatrix {
        let mut summer = FeatureSummer::new(&self.forest);
        self.add_features(entries, &mut summer);
        summer.finish()
    }

    /// Adds a row for each entry to a summer of this list's forest.
    pub fn add_features(&self, entries: Range<usize>, summer: &mut FeatureSummer) {
        for derivation in &self.entries()[entries] {
            self.edges_of(derivation, &mut |edge| summer.add(edge, 1.0));
            summer.end_row();
        }
    }

    fn entries(&self) -> &[Derivation] {
        self.search.lists.last().map_or(&[], |goal| &goal.found)
    }

    fn words_of(&self, derivation: &Derivation, visit: &mut impl FnMut(WordId)) {
        let (edge, ranks) = self.search.choice(derivation.choice.index());
        let tails = self.forest.tails(edge);
        for &symbol in self.forest.target(edge) {
            match symbol {
                Target::Word(word) => visit(word),
                Target::Tail(n) => {
                    self.words_of(self.search.found(tails[n as usize], ranks[n as usize]), visit);
                }
            }
        }
    }

    fn edges_of(&self, derivation: &Derivation, visit: &mut impl FnMut(EdgeId)) {
        let (edge, ranks) = self.search.choice(derivation.choice.index());
        visit(edge);
        for (&tail, &rank) in self.forest.tails(edge).iter().zip(ranks) {
            self.edges_of(self.search.found(tail, rank), visit);
        }
    }
}

impl Search {
    #[inline]
    fn choice(&self, index: u32) -> (EdgeId, &[u32]) {
        (self.choices[index as usize], &self.choices[index as usize + 1..])
    }

    #[inline]
    fn found(&self, node: NodeId, rank: u32) -> &Derivation {
        &self.lists[node as usize].found[rank as usize]
    }

    /// Whether the node has that rank, which is at most one past those found.
    #[inline]
    fn reach(&mut self, forest: &Forest, node: NodeId, rank: u32) -> bool {
        (rank as usize) < self.lists[node as usize].found.len() || self.find_next(forest, node)
    }

    fn find_next(&mut self, forest: &Forest, node: NodeId) -> bool {
        if !self.lists[node as usize].started {
            self.queue_edges(forest, node);
        }
        loop {
            if let Some(latest) = self.lists[node as usize].latest.take() {
                self.queue_successors(forest, node, latest);
            }
            let Some(choice) = self.lists[node as usize].candidates.pop() else { return false };
            let words = self.fingerprint(forest, choice.index());
            let list = &mut self.lists[node as usize];
            list.latest = Some(choice.index());
            if self.distinct {
                // The low bits of a polynomial hash are weak, and the table indexes by them.
                let spread = |hash: &u64| hash ^ (hash >> 32);
                match list.seen.entry(spread(&words.hash), |&seen| seen == words.hash, spread) {
                    Entry::Occupied(_) => continue,
                    Entry::Vacant(slot) => slot.insert(words.hash),
                };
            }
            list.found.push(Derivation { choice, words });
            return true;
        }
    }

    /// Returns the new derivation's rank, which says nothing of its score.
    fn insert(&mut self, forest: &Forest, node: NodeId, choose: &impl Fn(NodeId) -> EdgeId) -> u32 {
        let (edge, index) = (choose(node), self.choices.len());
        self.choices.resize(index + 1 + forest.tails(edge).len(), edge);
        let mut score = forest.score(edge);
        for (position, &tail) in forest.tails(edge).iter().enumerate() {
            let rank = self.insert(forest, tail, choose);
            self.choices[index + 1 + position] = rank;
            score += self.found(tail, rank).choice.score();
        }
        let words = self.fingerprint(forest, index as u32);
        let found = &mut self.lists[node as usize].found;
        found.push(Derivation { choice: Scored::new(score, index as u32), words });
        found.len() as u32 - 1
    }

    fn queue_edges(&mut self, forest: &Forest, node: NodeId) {
        let candidates = forest.incoming(node).map(|edge| {
            let index = self.choices.len();
            self.choices.push(edge);
            self.choices.resize(index + 1 + forest.tails(edge).len(), 0);
            Scored::new(semiring::edge_inside(forest, edge, &self.best).0, index as u32)
        });
        let list = &mut self.lists[node as usize];
        (list.candidates, list.started) = (candidates.collect(), true);
    }

    /// Raises one rank, but none left of a rank already raised: so each choice is queued once.
    fn queue_successors(&mut self, forest: &Forest, node: NodeId, index: u32) {
        let (edge, first) = (self.choices[index as usize], index as usize + 1);
        let tails = forest.tails(edge);
        for (raised, &tail) in tails.iter().enumerate().rev() {
            let rank = self.choices[first + raised];
            if self.reach(forest, tail, rank + 1) {
                let successor = self.choices.len() as u32;
                self.choices.push(edge);
                let mut score = forest.score(edge);
                for (position, &tail) in tails.iter().enumerate() {
                    let rank = self.choices[first + position] + u32::from(position == raised);
                    self.choices.push(rank);
                    score += self.found(tail, rank).choice.score();
                }
                self.lists[node as usize].candidates.push(Scored::new(score, successor));
            }
            if rank > 0 {
                break;
            }
        }
    }

    fn fingerprint(&mut self, forest: &Forest, index: u32) -> Fingerprint {
        let edge = self.choices[index as usize];
        let tails = forest.tails(edge);
        forest.target(edge).iter().fold(Fingerprint::EMPTY, |words, &symbol| {
            words.then(match symbol {
                Target::Word(word) => Fingerprint::item(self.word_hashes[word as usize]),
                Target::Tail(n) => {
                    let (tail, rank) = (tails[n as usize], self.choices[(index + 1 + n) as usize]);
                    self.reach(forest, tail, rank);
                    self.found(tail, rank).words
                }
            })
        })
    }
}
