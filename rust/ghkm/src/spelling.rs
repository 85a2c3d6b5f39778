//! Writes an instance as a rule's source side, target side and links.

use std::fmt::Write;
use std::ops::Range;

use groundmt_decoder::tree_matcher;
use groundmt_grammar::{Label, Names, Symbol};
use groundmt_text::{Link, Vocabulary, WordId};

use crate::Direction::{StringToTree, TreeToString};
use crate::binarization::original;
use crate::fragments::Instance;
use crate::frontier::Frontier;
use crate::treebank::{Mark, Pair, Treebank};

/// Starts the name of the feature, always 0, that holds a string-to-tree rule's fragment.
pub const SKELETON: &str = "Tree:";

#[derive(Clone, Copy, Hash)]
pub enum Bone {
    Open(Label),
    Leaf,
    Close,
}

#[derive(Clone, Default)]
pub struct Spelled {
    pub label: Label,
    pub source: Vec<Symbol>,
    pub target: Vec<Symbol>,
    pub links: Vec<Link>,
    /// The shape of a target fragment, which the target side lacks.
    pub skeleton: Vec<Bone>,
}

/// A tree-to-string grammar's source words are the corpus's, then `)`, then an opening bracket for
/// each label.
pub fn names(treebank: &Treebank) -> Names {
    let (tree_words, labels) = (&treebank.tree_side.vocabulary, treebank.labels.clone());
    let tree_words = match treebank.direction {
        StringToTree => tree_words.clone(),
        TreeToString => {
            let words = tree_words.iter().map(tree_matcher::escaped);
            let opening = labels.iter().map(|label| tree_matcher::open(label).into());
            let mut tokens = Vocabulary::default();
            for token in words.chain([tree_matcher::CLOSE.into()]).chain(opening) {
                tokens.intern(&token);
            }
            tokens
        }
    };
    let (source_words, target_words) =
        treebank.direction.oriented(tree_words, treebank.string_side.vocabulary.clone());
    Names { source_words, target_words, labels, features: Vocabulary::default() }
}

impl Spelled {
    /// Reuses its buffers for another instance.
    pub fn spell(&mut self, treebank: &Treebank, pair: Pair, frontier: &Frontier, rule: &Instance) {
        let Self { label, source, target, links, skeleton } = self;
        source.clear();
        target.clear();
        links.clear();
        skeleton.clear();
        let (tree, string) = treebank.direction.oriented(&mut *source, &mut *target);
        let node = |index: u32| &frontier.nodes[index as usize];
        *label = node(rule.root.node).label;

        // On both sides, gaps start with their numbers in `rule.gaps`.
        let mut position = rule.root.span.start;
        let words = |span: Range<usize>| pair.string[span].iter().copied().map(Symbol::Word);
        for (number, gap) in (0..).zip(&rule.gaps) {
            string.extend(words(position..gap.span.start));
            string.push(Symbol::Gap(number));
            position = gap.span.end;
        }
        string.extend(words(position..rule.root.span.end));
        let in_string = |position: usize| {
            let before = rule.gaps.iter().filter(|gap| gap.span.end <= position);
            position - rule.root.span.start - before.map(|gap| gap.span.len() - 1).sum::<usize>()
        };

        let close = treebank.tree_side.vocabulary.len() as WordId;
        let mut marks = node(rule.root.node).marks.clone();
        while let Some(at) = marks.next() {
            let gap = rule.gaps.iter().position(|gap| node(gap.node).marks.start == at);
            let (bone, symbol) = match (gap, pair.marks[at]) {
                (Some(gap), _) => {
                    marks.start = node(rule.gaps[gap].node).marks.end;
                    (Bone::Leaf, Symbol::Gap(gap as u32))
                }
                (None, Mark::Word(word)) => {
                    let first = pair.links.partition_point(|link| u32::from(link.source) < word);
                    let own =
                        pair.links[first..].iter().take_while(|l| u32::from(l.source) == word);
                    links.extend(own.map(|link| {
                        let target = in_string(link.target as usize) as u16;
                        treebank.direction.link(Link { source: tree.len() as u16, target })
                    }));
                    (Bone::Leaf, Symbol::Word(pair.words[word as usize]))
                }
                (None, Mark::Open(label)) => (Bone::Open(label), Symbol::Word(close + 1 + label)),
                (None, Mark::Close) => (Bone::Close, Symbol::Word(close)),
            };
            let has_skeleton = treebank.direction == StringToTree;
            skeleton.extend(has_skeleton.then_some(bone));
            tree.extend((!has_skeleton || matches!(bone, Bone::Leaf)).then_some(symbol));
        }
        links.sort_unstable();

        for symbol in target.iter_mut().filter(|symbol| is_gap(symbol)) {
            let gaps = source.iter().filter(|symbol| is_gap(symbol));
            *symbol = Symbol::Gap(gaps.take_while(|&gap| gap != symbol).count() as u32);
        }
        for symbol in source {
            if let Symbol::Gap(gap) = symbol {
                *gap = node(rule.gaps[*gap as usize].node).label;
            }
        }
    }

    /// What may differ between the occurrences of one rule.
    pub fn variant(&self) -> impl std::hash::Hash {
        (&self.links, &self.skeleton)
    }
}

/// Such as `Tree:(NP(DT*)*)`, with a star for each target symbol and without added nodes.
pub fn skeleton_name(skeleton: &[Bone], labels: &Vocabulary) -> String {
    let (mut name, mut shown) = (SKELETON.to_owned(), Vec::new());
    for &bone in skeleton {
        match bone {
            Bone::Open(label) => {
                let label = original(labels.word(label));
                shown.push(label.is_some());
                name.extend(label.map(|_| '('));
                for letter in label.unwrap_or_default().chars() {
                    if "()*%=;".contains(letter) {
                        write!(name, "%{:X}", letter as u8).expect("writing to a string");
                    } else {
                        name.push(letter);
                    }
                }
            }
            Bone::Leaf => name.push('*'),
            Bone::Close => name.extend((shown.pop() == Some(true)).then_some(')')),
        }
    }
    name
}

fn is_gap(symbol: &Symbol) -> bool {
    matches!(symbol, Symbol::Gap(_))
}
