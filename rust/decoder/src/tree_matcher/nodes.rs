//! Reads a tree's tokens into the nodes that get translations of their own.

use std::ops::Range;

use groundmt_text::{Error, Result};
use smallvec::{SmallVec, smallvec};

use super::notation::Token;

pub struct Node {
    /// Its tokens, brackets included. A word with siblings has none; nor has a group
    /// of a node's first children, which keeps the number of children to two.
    pub written: Option<Range<usize>>,
    pub words: Range<usize>,
    pub children: SmallVec<[usize; 2]>,
}

/// Children come before their parents, and the last node is the root.
pub fn read(tokens: &[&str]) -> Result<Vec<Node>> {
    let mistake = |what: &str| Err(Error::Input(format!("expected a tree, but {what}")));
    let mut nodes = Vec::new();
    // Each open bracket's position, and where its children start in `orphans`.
    let mut open = Vec::new();
    let mut orphans = Vec::new();
    let mut words = 0;
    for (position, &token) in tokens.iter().enumerate() {
        match Token::read(token) {
            Token::Open => {
                open.push((position, orphans.len()));
                continue;
            }
            Token::Word(_) => {
                nodes.push(Node { written: None, words: words..words + 1, children: smallvec![] });
                words += 1;
            }
            Token::Close => {
                let Some((start, first_child)) = open.pop() else {
                    return mistake("a bracket closes that was not opened");
                };
                let Some(mut node) = joined(&mut nodes, orphans.drain(first_child..)) else {
                    return mistake("a node has no words");
                };
                if nodes[node].written.is_some() {
                    let words = nodes[node].words.clone();
                    nodes.push(Node { written: None, words, children: smallvec![node] });
                    node += 1;
                }
                nodes[node].written = Some(start..position + 1);
            }
        }
        orphans.push(nodes.len() - 1);
    }
    if !open.is_empty() {
        return mistake("a bracket is not closed");
    }
    joined(&mut nodes, orphans.into_iter());
    Ok(nodes)
}

/// The one node over all the siblings, which is then the last of `nodes`.
fn joined(nodes: &mut Vec<Node>, siblings: impl Iterator<Item = usize>) -> Option<usize> {
    siblings.reduce(|left, right| {
        let words = nodes[left].words.start..nodes[right].words.end;
        nodes.push(Node { written: None, words, children: smallvec![left, right] });
        nodes.len() - 1
    })
}
