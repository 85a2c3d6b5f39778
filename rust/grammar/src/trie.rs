use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::{Names, RuleGroup, Symbol};

const WORD_BITS: u32 = 16;

/// A prefix of some source sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TrieNode(u32);

/// Rule groups that share their [`Names`], indexed by source side.
#[derive(Debug)]
pub struct Grammar {
    names: Arc<Names>,
    /// Sorted by the trie node where their source side ends.
    groups: Vec<Arc<RuleGroup>>,
    /// For each trie node, where its groups start; then their number.
    first_group: Vec<u32>,
    /// For each trie node, the [`bit`]s of the symbols that follow it. They spare most failing
    /// look-ups, of which a grammar with many labels has millions for a sentence.
    followers: Vec<u32>,
    children: FxHashMap<(TrieNode, Symbol), TrieNode>,
}

impl Grammar {
    pub const ROOT: TrieNode = TrieNode(0);

    pub fn new(names: Arc<Names>, groups: impl IntoIterator<Item = Arc<RuleGroup>>) -> Self {
        let mut children = FxHashMap::default();
        let mut followers = vec![0];
        let mut placed = Vec::new();
        for group in groups.into_iter().filter(|group| !group.is_empty()) {
            let mut node = Self::ROOT;
            for &symbol in &group.source {
                followers[node.0 as usize] |= bit(symbol);
                node = *children.entry((node, symbol)).or_insert_with(|| {
                    followers.push(0);
                    TrieNode(followers.len() as u32 - 1)
                });
            }
            placed.push((node.0, group));
        }
        placed.sort_by_key(|&(node, _)| node);
        let mut first_group = Vec::with_capacity(followers.len() + 1);
        for (index, &(node, _)) in (0..).zip(&placed) {
            first_group.resize(node as usize + 1, index);
        }
        first_group.resize(followers.len() + 1, placed.len() as u32);
        let groups = placed.into_iter().map(|(_, group)| group).collect();
        Self { names, groups, first_group, followers, children }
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
        let may_follow = self.followers[prefix.0 as usize] & bit(symbol) != 0;
        may_follow.then(|| self.children.get(&(prefix, symbol)).copied())?
    }

    #[inline]
    pub fn can_extend(&self, prefix: TrieNode) -> bool {
        self.followers[prefix.0 as usize] != 0
    }

    #[inline]
    pub fn can_extend_by_gap(&self, prefix: TrieNode) -> bool {
        self.followers[prefix.0 as usize] >> WORD_BITS != 0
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
