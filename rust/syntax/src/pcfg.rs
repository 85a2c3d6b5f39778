use std::ops::Range;

use groundmt_text::Ragged;

pub type Symbol = u32;

/// The symbols that yield one word, each with the log probability that it does.
pub type Tags = [(Symbol, f32)];

/// Has two children, or one.
#[derive(Clone, Copy, Debug)]
pub struct Rule {
    pub parent: Symbol,
    pub left: Symbol,
    pub right: Option<Symbol>,
    pub log_probability: f32,
}

/// The pairs of children that share a left one. Those whose right child can only be one word
/// long come last.
#[derive(Clone, Default)]
pub(crate) struct Pairs {
    pub all: Range<usize>,
    pub wide: Range<usize>,
}

/// The rules above the words, indexed for CKY.
pub struct Pcfg {
    /// What trees call each symbol. The children of one without a label take its place.
    pub(crate) labels: Vec<Option<String>>,
    pub(crate) start: Symbol,
    pub(crate) by_parent: Ragged<Rule>,
    pub(crate) unary: Vec<Rule>,
    pub(crate) pairs_by_left: Vec<Pairs>,
    /// For each pair, its right child.
    pub(crate) rights: Vec<Symbol>,
    /// For each pair, its rules' parents and log probabilities.
    pub(crate) parents: Ragged<(Symbol, f32)>,
}

impl Pcfg {
    /// A unary rule's parent must have a higher number than its child, so there is no cycle.
    pub fn new(labels: Vec<Option<String>>, start: Symbol, mut rules: Vec<Rule>) -> Self {
        rules.sort_by_key(|rule| rule.parent);
        let mut rest = &rules[..];
        let by_parent: Ragged<Rule> = (0..labels.len() as Symbol)
            .map(|parent| {
                let own;
                (own, rest) = rest.split_at(rest.partition_point(|rule| rule.parent == parent));
                own.iter().copied()
            })
            .collect();

        let mut is_wide = vec![false; labels.len()];
        for rule in &rules {
            is_wide[rule.parent as usize] |= rule.right.is_some() || is_wide[rule.left as usize];
        }
        let (unary, mut binary): (Vec<_>, Vec<_>) = rules.iter().partition(|r| r.right.is_none());
        let pair = |rule: &Rule| {
            let right = rule.right.expect("the rule is binary");
            (rule.left, !is_wide[right as usize], right)
        };
        binary.sort_by_key(pair);

        let mut pairs_by_left = vec![Pairs::default(); labels.len()];
        let (mut rights, mut parents) = (Vec::new(), Ragged::default());
        for group in binary.chunk_by(|one, other| pair(one) == pair(other)) {
            let (left, is_narrow, right) = pair(&group[0]);
            let Pairs { all, wide } = &mut pairs_by_left[left as usize];
            if all.end == 0 {
                (*all, *wide) = (rights.len()..rights.len(), rights.len()..rights.len());
            }
            all.end += 1;
            wide.end += usize::from(!is_narrow);
            rights.push(right);
            parents.push(group.iter().map(|rule| (rule.parent, rule.log_probability)));
        }
        Self { labels, start, by_parent, unary, pairs_by_left, rights, parents }
    }
}
