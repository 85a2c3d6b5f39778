//! The form in which both models see a tree: no node has more than two children, and every word
//! has a tag of its own.

use std::borrow::Cow;

use groundmt_decoder::{FRAGMENT, PHRASE, tree_matcher};
use groundmt_syntax::{Node, Tree};

/// The label of a whole string-to-tree derivation.
pub const GOAL: &str = "GOAL";
/// Starts the labels of the nodes that are added here.
const ADDED: char = '@';
const ESCAPE: char = '\\';

pub enum Bracketed<'a> {
    Open(Cow<'a, str>),
    Word(&'a str),
    Close,
}

/// The tokens that the tree matcher reads, joined by spaces.
pub fn tree_input(tree: &Tree) -> String {
    let tokens = binarized(tree).into_iter().map(|item| match item {
        Bracketed::Open(label) => tree_matcher::open(&label).into(),
        Bracketed::Word(word) => tree_matcher::escaped(word),
        Bracketed::Close => tree_matcher::CLOSE.into(),
    });
    tokens.collect::<Vec<_>>().join(" ")
}

/// The treebank's own name for a label; `None` for that of an added node.
pub fn original(label: &str) -> Option<&str> {
    (!label.starts_with(ADDED)).then(|| label.strip_prefix(ESCAPE).unwrap_or(label))
}

/// The added nodes that open before a node and close after it, and the parent that they belong to.
#[derive(Clone, Copy, Default)]
struct Wrapping {
    parent: Node,
    opens: usize,
    closes: usize,
}

pub fn binarized(tree: &Tree) -> Vec<Bracketed<'_>> {
    let mut wrappings = vec![Wrapping::default(); tree.nodes().len()];
    let (mut items, mut open) = (Vec::new(), Vec::new());
    let close = |count| std::iter::repeat_with(|| Bracketed::Close).take(count);
    for node in tree.nodes() {
        let Wrapping { parent, opens, closes } = wrappings[node];
        let added = || format!("{ADDED}{}", tree.label(parent));
        items.extend((0..opens).map(|_| Bracketed::Open(added().into())));
        if !tree.is_word(node) {
            items.push(Bracketed::Open(escaped(tree.label(node))));
            wrap_children(tree, node, &mut wrappings);
            open.push(node);
            continue;
        }
        let lacks_tag = tree.subtree(parent).len() > 2;
        items.extend(lacks_tag.then(|| Bracketed::Open(format!("{ADDED}{}", added()).into())));
        items.push(Bracketed::Word(tree.label(node)));
        items.extend(close(usize::from(lacks_tag) + closes));
        while let Some(done) = open.pop_if(|above| tree.subtree(*above).end == node + 1) {
            items.extend(close(1 + wrappings[done].closes));
        }
    }
    items
}

/// The head takes the children to its right, nearest first, and then those to its left.
fn wrap_children(tree: &Tree, parent: Node, wrappings: &mut [Wrapping]) {
    let children: Vec<Node> = tree.children(parent).collect();
    children.iter().for_each(|&child| wrappings[child].parent = parent);
    let last = children.len() - 1;
    let head = tree.head_child(parent);
    let head = children.iter().position(|&child| Some(child) == head).unwrap_or(last);
    let rightwards = (head + 1..=last).map(|end| (head, end));
    let leftwards = (0..head).rev().map(|start| (start, last));
    for (start, end) in rightwards.chain(leftwards).filter(|&span| span != (0, last)) {
        wrappings[children[start]].opens += 1;
        wrappings[children[end]].closes += 1;
    }
}

/// Keeps a treebank's labels apart from those of the decoder and of added nodes.
fn escaped(label: &str) -> Cow<'_, str> {
    let is_reserved =
        [PHRASE, FRAGMENT, GOAL].contains(&label) || label.starts_with([ADDED, ESCAPE]);
    if is_reserved { format!("{ESCAPE}{label}").into() } else { label.into() }
}
