use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use groundmt_text::{Link, Vocabulary, WordId};

pub type Label = u32;

/// One position of a rule's side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Symbol {
    Word(WordId),
    /// On the source side, the gap's label. On the target side, which source gap it is, from 0.
    Gap(u32),
}

impl Symbol {
    #[inline]
    pub fn word(&self) -> Option<WordId> {
        match *self {
            Self::Word(word) => Some(word),
            Self::Gap(_) => None,
        }
    }
}

/// The strings behind the ids in a grammar's rules.
#[derive(Clone, Debug, Default)]
pub struct Names {
    pub source_words: Vocabulary,
    pub target_words: Vocabulary,
    pub labels: Vocabulary,
    pub features: Vocabulary,
}

/// A rule, less what it shares with its group.
#[derive(Clone, Copy, Debug)]
pub struct Rule<'a> {
    /// Uses each of the source's gaps exactly once.
    pub target: &'a [Symbol],
    /// Ids in [`Names::features`], with their values.
    pub features: &'a [(u32, f32)],
    /// Between positions in the two sides, gaps counted. May be empty.
    pub links: &'a [Link],
}

/// The rules that share a left-hand side and a source side.
#[derive(Debug)]
pub struct RuleGroup {
    id: u64,
    pub names: Arc<Names>,
    pub label: Label,
    pub source: Vec<Symbol>,
    /// Where each rule ends in the three arrays below. Most groups have a rule or two, so bounds
    /// for each array would take more memory than the rules.
    ends: Vec<[u32; 3]>,
    targets: Vec<Symbol>,
    features: Vec<(u32, f32)>,
    links: Vec<Link>,
}

impl RuleGroup {
    pub fn new(names: Arc<Names>, label: Label, source: Vec<Symbol>) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        let (ends, targets, features, links) = Default::default();
        Self { id, names, label, source, ends, targets, features, links }
    }

    /// Makes room for `rules` more rules, with these numbers of items between them.
    pub fn reserve(&mut self, rules: usize, target_symbols: usize, features: usize, links: usize) {
        self.ends.reserve_exact(rules);
        self.targets.reserve_exact(target_symbols);
        self.features.reserve_exact(features);
        self.links.reserve_exact(links);
    }

    pub fn push(&mut self, rule: Rule) {
        self.targets.extend(rule.target);
        self.features.extend(rule.features);
        self.links.extend(rule.links);
        let ends = [self.targets.len(), self.features.len(), self.links.len()];
        self.ends.push(ends.map(|end| u32::try_from(end).expect("fewer than 2^32 items")));
    }

    /// Unique in this process: the key under which decoders cache what they derive from the group.
    #[inline]
    pub fn id(&self) -> u64 {
        self.id
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    #[inline]
    pub fn rule(&self, index: usize) -> Rule<'_> {
        let starts = index.checked_sub(1).map_or([0; 3], |before| self.ends[before]);
        let range = |array: usize| starts[array] as usize..self.ends[index][array] as usize;
        Rule {
            target: &self.targets[range(0)],
            features: &self.features[range(1)],
            links: &self.links[range(2)],
        }
    }

    #[inline]
    pub fn rules(&self) -> impl ExactSizeIterator<Item = Rule<'_>> {
        (0..self.len()).map(|index| self.rule(index))
    }

    /// The labels of the source's gaps, left to right.
    #[inline]
    pub fn gaps(&self) -> impl Iterator<Item = Label> {
        self.source.iter().filter_map(|symbol| match *symbol {
            Symbol::Gap(label) => Some(label),
            Symbol::Word(_) => None,
        })
    }
}
