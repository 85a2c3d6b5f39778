use std::sync::Arc;

use groundmt_text::{Interrupt, Result};
use rustc_hash::FxHashMap;

use crate::{Names, RuleGroup, Symbol};

const WORD_BITS: u32 = 16;

/// A prefix of some source sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TrieNode(u32);

/// The prefixes of source sides, numbered as they are first seen.
#[derive(Debug)]
pub(crate) struct Trie {
    /// For each node, the [`bit`]s of the symbols that follow it. They spare most failing
    /// look-ups, of which a grammar with many labels has millions for a sentence.
    followers: Vec<u32>,
    children: FxHashMap<(TrieNode, Symbol), TrieNode>,
}

impl Default for Trie {
    fn default() -> Self {
        Self { followers: vec![0], children: FxHashMap::default() }
    }
}

impl Trie {
    pub fn insert(&mut self, source: &[Symbol]) -> TrieNode {
        source.iter().fold(Grammar::ROOT, |node, &symbol| {
            self.followers[node.0 as usize] |= bit(symbol);
            *self.children.entry((node, symbol)).or_insert_with(|| {
                self.followers.push(0);
                TrieNode(self.followers.len() as u32 - 1)
            })
        })
    }
}

/// Rule groups that share their [`Names`], indexed by source side.
#[derive(Debug)]
pub struct Grammar {
    names: Arc<Names>,
    trie: Trie,
    /// Sorted by the trie node where their source side ends.
    groups: Vec<Arc<RuleGroup>>,
    /// For each trie node, where its groups start; then their number.
    first_group: Vec<u32>,
}

impl Grammar {
    pub const ROOT: TrieNode = TrieNode(0);

    pub fn new(names: Arc<Names>, groups: impl IntoIterator<Item = Arc<RuleGroup>>) -> Self {
        let mut trie = Trie::default();
        let groups = groups.into_iter().filter(|group| !group.is_empty());
        let placed = groups.map(|group| (trie.insert(&group.source), group)).collect();
        Self::from_trie(names, trie, placed)
    }

    /// As [`Self::new`], for so many groups that Ctrl-C cannot wait.
    pub fn large(
        names: Arc<Names>,
        groups: impl IntoIterator<Item = Arc<RuleGroup>>,
        interrupt: &Interrupt,
    ) -> Result<Self> {
        let grammar =
            Self::new(names, groups.into_iter().take_while(|_| interrupt.check().is_ok()));
        interrupt.check().map(|()| grammar)
    }

    /// Each group comes with the node of its source side.
    pub(crate) fn from_trie(
        names: Arc<Names>,
        trie: Trie,
        mut placed: Vec<(TrieNode, Arc<RuleGroup>)>,
    ) -> Self {
        placed.sort_by_key(|(node, _)| node.0);
        let mut first_group = Vec::with_capacity(trie.followers.len() + 1);
        for (index, (node, _)) in (0..).zip(&placed) {
            first_group.resize(node.0 as usize + 1, index);
        }
        first_group.resize(trie.followers.len() + 1, placed.len() as u32);
        let groups = placed.into_iter().map(|(_, group)| group).collect();
        Self { names, trie, groups, first_group }
    }

    #[inline]
    pub fn names(&self) -> &Arc<Names> {
        &self.names
    }

    pub fn groups(&self) -> &[Arc<RuleGroup>] {
        &self.groups
    }

    #[inline]
    pub fn extend(&self, prefix: TrieNode, symbol: Symbol) -> Option<TrieNode> {
        let may_follow = self.trie.followers[prefix.0 as usize] & bit(symbol) != 0;
        may_follow.then(|| self.trie.children.get(&(prefix, symbol)).copied())?
    }

    #[inline]
    pub fn can_extend(&self, prefix: TrieNode) -> bool {
        self.trie.followers[prefix.0 as usize] != 0
    }

    #[inline]
    pub fn can_extend_by_gap(&self, prefix: TrieNode) -> bool {
        self.trie.followers[prefix.0 as usize] >> WORD_BITS != 0
    }

    /// The groups whose whole source side is `prefix`: one for each left-hand side.
    #[inline]
    pub fn groups_at(&self, prefix: TrieNode) -> &[Arc<RuleGroup>] {
        let node = prefix.0 as usize;
        &self.groups[self.first_group[node] as usize..self.first_group[node + 1] as usize]
    }
}

#[inline]
fn bit(symbol: Symbol) -> u32 {
    match symbol {
        Symbol::Word(word) => 1 << (word % WORD_BITS),
        Symbol::Gap(label) => 1 << (WORD_BITS + label % (u32::BITS - WORD_BITS)),
    }
}
