//! Binarised trees as numbers, with the strings that they are aligned to.

use groundmt_grammar::Label;
use groundmt_syntax::Tree;
use groundmt_text::{Corpus, Error, Interrupt, Link, Ragged, Result, Vocabulary, WordId};

use crate::Direction;
use crate::binarization::{Bracketed, binarized};

#[derive(Clone, Copy)]
pub enum Mark {
    Open(Label),
    /// Its position in the sentence.
    Word(u32),
    Close,
}

pub struct Treebank<'a> {
    pub direction: Direction,
    pub labels: Vocabulary,
    /// For each label, the mean height of its nodes.
    heights: Vec<f64>,
    marks: Ragged<Mark>,
    pub tree_side: &'a Corpus,
    pub string_side: &'a Corpus,
    /// From the tree side to the string side, sorted.
    links: Ragged<Link>,
}

#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub marks: &'a [Mark],
    pub words: &'a [WordId],
    pub string: &'a [WordId],
    pub links: &'a [Link],
}

impl<'a> Treebank<'a> {
    /// `links` must lie within their pairs.
    pub fn new(
        [sources, targets]: [&'a Corpus; 2],
        trees: &[&Tree],
        links: &Ragged<Link>,
        direction: Direction,
        interrupt: &Interrupt,
    ) -> Result<Self> {
        let (tree_side, string_side) = direction.oriented(sources, targets);
        check_words(trees, tree_side)?;
        let (mut labels, mut marks) = (Vocabulary::default(), Ragged::default());
        for tree in trees {
            interrupt.check()?;
            let mut positions = 0..;
            marks.push(binarized(tree).into_iter().map(|item| match item {
                Bracketed::Open(label) => Mark::Open(labels.intern(&label)),
                Bracketed::Word(_) => Mark::Word(positions.next().unwrap_or_default()),
                Bracketed::Close => Mark::Close,
            }));
        }
        let links = links.iter().map(|links| {
            let mut links: Vec<_> = links.iter().map(|&link| direction.link(link)).collect();
            links.sort_unstable();
            links
        });
        let heights = mean_heights(marks.items(), labels.len());
        Ok(Self {
            direction,
            labels,
            heights,
            marks,
            tree_side,
            string_side,
            links: links.collect(),
        })
    }

    pub fn len(&self) -> usize {
        self.marks.len()
    }

    pub fn pair(&self, index: usize) -> Pair<'_> {
        Pair {
            marks: &self.marks[index],
            words: &self.tree_side.sentences[index],
            string: &self.string_side.sentences[index],
            links: &self.links[index],
        }
    }

    /// Whether a rule for `parent` may have a lone gap for `child` as its string side. A chart
    /// needs such rules to form no cycle, so they only lead to labels that tend to stand higher.
    pub fn allows_unary(&self, parent: Label, child: Label) -> bool {
        let rank = |label: Label| (self.heights[label as usize], label);
        self.direction == Direction::TreeToString || rank(parent) > rank(child)
    }
}

impl Direction {
    /// The tree's and the string's from the source's and the target's, and the reverse.
    pub(crate) fn oriented<T>(self, first: T, second: T) -> (T, T) {
        if self == Self::TreeToString { (first, second) } else { (second, first) }
    }

    pub(crate) fn link(self, link: Link) -> Link {
        let (source, target) = self.oriented(link.source, link.target);
        Link { source, target }
    }
}

fn check_words(trees: &[&Tree], side: &Corpus) -> Result<()> {
    if trees.len() != side.sentences.len() {
        let (pairs, trees) = (side.sentences.len(), trees.len());
        return Err(Error::Input(format!("there are {pairs} sentence pairs but {trees} trees")));
    }
    for (line, (tree, sentence)) in (1..).zip(trees.iter().zip(side.sentences.iter())) {
        let words = sentence.iter().map(|&word| side.vocabulary.word(word));
        if !tree.is_empty() && !tree.words().eq(words.clone()) {
            let [expected, found] =
                [words.collect::<Vec<_>>(), tree.words().collect()].map(|words| words.join(" "));
            let message = format!("expected a tree of {expected:.200}, not of {found:.200}");
            return Err(Error::at_line(line, message));
        }
    }
    Ok(())
}

fn mean_heights(marks: &[Mark], labels: usize) -> Vec<f64> {
    let mut totals = vec![(0.0, 0.0); labels];
    let mut open: Vec<(Label, u32)> = Vec::new();
    for &mark in marks {
        if let Mark::Open(label) = mark {
            open.push((label, 0));
        } else if let Some((label, height)) = open.pop_if(|_| matches!(mark, Mark::Close)) {
            let (sum, count) = &mut totals[label as usize];
            (*sum, *count) = (*sum + f64::from(height), *count + 1.0);
            if let Some((_, above)) = open.last_mut() {
                *above = u32::max(*above, height + 1);
            }
        }
    }
    totals.into_iter().map(|(sum, count)| sum / count).collect()
}
