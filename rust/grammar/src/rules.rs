use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use groundmt_text::{Link, Ragged, Vocabulary, WordId};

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
    targets: Ragged<Symbol>,
    features: Ragged<(u32, f32)>,
    links: Ragged<Link>,
}

impl RuleGroup {
    pub fn new(names: Arc<Names>, label: Label, source: Vec<Symbol>) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        let (targets, features, links) = Default::default();
        Self { id, names, label, source, targets, features, links }
    }

    /// Makes room for `rules` more rules, with these numbers of items between them.
    pub fn reserve(&mut self, rules: usize, target_symbols: usize, features: usize, links: usize) {
        self.targets.reserve(rules, target_symbols);
        self.features.reserve(rules, features);
        self.links.reserve(rules, links);
    }

    pub fn push(&mut self, rule: Rule) {
        self.targets.push(rule.target.iter().copied());
        self.features.push(rule.features.iter().copied());
        self.links.push(rule.links.iter().copied());
    }

    /// Unique in this process: the key under which decoders cache what they derive from the group.
    #[inline]
    pub fn id(&self) -> u64 {
        self.id
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.targets.len()
    }

    pub fn is_empty(&self) -> bool {
        self.targets.is_empty()
    }

    #[inline]
    pub fn rule(&self, index: usize) -> Rule<'_> {
        Rule {
            target: &self.targets[index],
            features: &self.features[index],
            links: &self.links[index],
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
