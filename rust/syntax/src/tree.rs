use std::ops::Range;

use groundmt_text::{Error, Result, tokens};

/// A node's position in pre-order: the root is 0, and children come after their parent.
pub type Node = usize;

/// The most brackets that a user's tree may have open at once.
pub const MAX_DEPTH: usize = 1000;
/// The label of a root that has none.
pub const ROOT: &str = "ROOT";
const EMPTY_ELEMENT: &str = "-NONE-";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Entry {
    label_end: u32,
    subtree_end: u32,
    first_word: u32,
    end_word: u32,
}

/// A phrase-structure tree. Its leaves are words. The tree of an empty sentence has no nodes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tree {
    labels: String,
    entries: Vec<Entry>,
}

impl Tree {
    /// `(ROOT (X word) (X word) …)`.
    pub fn flat<'a>(words: impl IntoIterator<Item = &'a str>) -> Self {
        let mut builder = TreeBuilder::default();
        builder.open(ROOT);
        for word in words {
            builder.open("X");
            builder.word(word);
            builder.close();
        }
        builder.finish()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// In reverse, they are in bottom-up order.
    pub fn nodes(&self) -> Range<Node> {
        0..self.entries.len()
    }

    /// A category, or the word itself.
    #[inline]
    pub fn label(&self, node: Node) -> &str {
        let start = node.checked_sub(1).map_or(0, |before| self.entries[before].label_end);
        &self.labels[start as usize..self.entries[node].label_end as usize]
    }

    /// The node and all below it.
    #[inline]
    pub fn subtree(&self, node: Node) -> Range<Node> {
        node..self.entries[node].subtree_end as Node
    }

    #[inline]
    pub fn is_word(&self, node: Node) -> bool {
        self.subtree(node).len() == 1
    }

    /// Whether all its children are words.
    pub fn is_tag(&self, node: Node) -> bool {
        !self.is_word(node) && self.subtree(node).len() == 1 + self.span(node).len()
    }

    #[inline]
    pub fn children(&self, node: Node) -> impl Iterator<Item = Node> + Clone {
        let end = self.subtree(node).end;
        let inside = move |child| (child < end).then_some(child);
        std::iter::successors(inside(node + 1), move |&child| inside(self.subtree(child).end))
    }

    /// The positions of the words below the node.
    #[inline]
    pub fn span(&self, node: Node) -> Range<usize> {
        self.entries[node].first_word as usize..self.entries[node].end_word as usize
    }

    pub fn word_count(&self) -> usize {
        self.entries.first().map_or(0, |root| root.end_word as usize)
    }

    pub fn words(&self) -> impl Iterator<Item = &str> + Clone {
        self.nodes().filter(|&node| self.is_word(node)).map(|node| self.label(node))
    }

    /// The most brackets that are open at once.
    pub fn depth(&self) -> usize {
        let mut depths = vec![0; self.entries.len()];
        for node in self.nodes().rev() {
            depths[node] = self.children(node).map(|child| depths[child] + 1).max().unwrap_or(0);
        }
        depths.first().copied().unwrap_or(0)
    }

    /// Without empty elements such as traces, and with `NP` for `NP-SBJ-1` or `NP=2` unless
    /// `function_tags` says to keep them.
    pub fn cleaned(&self, function_tags: bool) -> Self {
        let mut builder = TreeBuilder::default();
        builder.copy(self, self.nodes(), |node| match self.label(node) {
            word if self.is_word(node) => Some(word),
            EMPTY_ELEMENT => None,
            label if function_tags || self.is_tag(node) => Some(label),
            label => Some(category(label)),
        });
        builder.finish()
    }

    /// Replaces each word by the tokens of a text. A tag is repeated for each, or goes with its word.
    pub fn with_words(&self, texts: &[impl AsRef<str>]) -> Result<Self> {
        if texts.len() != self.word_count() {
            let (expected, found) = (self.word_count(), texts.len());
            return Err(Error::Input(format!("the tree has {expected} words, not {found}")));
        }
        let (mut builder, mut ends) = (TreeBuilder::default(), Vec::new());
        for node in self.nodes() {
            if self.is_word(node) {
                let is_tagged = node > 1 && self.subtree(node - 1).len() == 2;
                for (count, token) in tokens(texts[self.span(node).start].as_ref()).enumerate() {
                    if count > 0 && is_tagged {
                        builder.close();
                        builder.open(self.label(node - 1));
                    }
                    builder.word(token);
                }
            } else {
                builder.open(self.label(node));
                ends.push(self.subtree(node).end);
            }
            while ends.pop_if(|end| *end == node + 1).is_some() {
                builder.close();
            }
        }
        Ok(builder.finish())
    }
}

/// A label without function tags and indices.
pub(crate) fn category(label: &str) -> &str {
    label.split(['-', '=']).next().filter(|first| !first.is_empty()).unwrap_or(label)
}

pub(crate) fn too_deep() -> String {
    format!("a tree may nest {MAX_DEPTH} levels deep at most")
}

/// Takes a tree in the order of its brackets. Nodes without words below them are left out.
#[derive(Default)]
pub struct TreeBuilder {
    tree: Tree,
    open: Vec<Node>,
    words: u32,
}

impl TreeBuilder {
    pub fn depth(&self) -> usize {
        self.open.len()
    }

    pub fn open(&mut self, label: &str) {
        let Tree { labels, entries } = &mut self.tree;
        self.open.push(entries.len());
        labels.push_str(label);
        let label_end = labels.len() as u32;
        entries.push(Entry { label_end, subtree_end: 0, first_word: self.words, end_word: 0 });
    }

    pub fn word(&mut self, word: &str) {
        self.open(word);
        self.words += 1;
        self.close();
    }

    pub fn close(&mut self) {
        let Tree { labels, entries } = &mut self.tree;
        let node = self.open.pop().expect("a node is open");
        if entries[node].first_word == self.words {
            entries.truncate(node);
            labels.truncate(entries.last().map_or(0, |last| last.label_end as usize));
        } else {
            (entries[node].subtree_end, entries[node].end_word) =
                (entries.len() as u32, self.words);
        }
    }

    /// Adds whole subtrees with new labels, leaving out those that `label` gives none.
    pub fn copy<'a>(
        &mut self,
        tree: &Tree,
        nodes: Range<Node>,
        mut label: impl FnMut(Node) -> Option<&'a str>,
    ) {
        let (mut node, mut ends) = (nodes.start, Vec::new());
        while node < nodes.end {
            match label(node) {
                None => node = tree.subtree(node).end - 1,
                Some(word) if tree.is_word(node) => self.word(word),
                Some(label) => {
                    self.open(label);
                    ends.push(tree.subtree(node).end);
                }
            }
            node += 1;
            while ends.pop_if(|end| *end == node).is_some() {
                self.close();
            }
        }
    }

    /// Closes whatever is open.
    pub fn finish(mut self) -> Tree {
        while !self.open.is_empty() {
            self.close();
        }
        self.tree
    }

    /// The same, refusing a tree that nests deeper than [`MAX_DEPTH`].
    pub fn finish_within_limit(self) -> Result<Tree> {
        let tree = self.finish();
        if tree.depth() > MAX_DEPTH { Err(Error::Input(too_deep())) } else { Ok(tree) }
    }
}
