//! Head rules for Penn Treebank labels. Function words are heads: a preposition of its phrase, an
//! auxiliary of its verb phrase, a complementiser of its clause.

use crate::tree::category;
use crate::{Node, Tree};

#[derive(Clone, Copy)]
enum Side {
    Left,
    Right,
}
use Side::{Left, Right};

/// The first child from that side that has one of the labels.
type Search = (Side, &'static [&'static str]);

const VERBS: &[&str] = &["MD", "TO", "VB", "VBD", "VBG", "VBN", "VBP", "VBZ"];
const NOUNS: &[&str] = &["NN", "NNS", "NNP", "NNPS", "NX", "NML", "POS", "PRP", "EX", "WP"];
const ADJECTIVES: &[&str] = &["JJ", "JJR", "JJS"];
const CLAUSES: &[&str] = &["S", "SQ", "SINV", "SBARQ", "FRAG"];
/// Heads only where there is nothing else.
const MINOR: &[&str] = &[".", ",", ":", "``", "''", "-LRB-", "-RRB-", "HYPH", "NFP", "CC", "PRN"];

/// The searches to try in turn, and the side to take the head from if all fail.
fn rule(label: &str) -> (&'static [Search], Side) {
    match label {
        "S" => (&[(Left, &["VP"]), (Left, CLAUSES), (Right, &["ADJP", "NP", "PP"])], Left),
        "SQ" | "SINV" => (&[(Left, VERBS), (Left, &["VP"]), (Left, CLAUSES)], Left),
        "SBAR" => (&[(Right, &["IN", "DT"]), (Left, CLAUSES), (Left, &["SBAR"])], Left),
        "SBARQ" => (&[(Left, CLAUSES), (Left, &["VP"])], Left),
        "VP" => (&[(Left, VERBS), (Left, &["VP"])], Left),
        "PP" | "WHPP" => (&[(Right, &["IN", "TO"]), (Left, VERBS), (Left, &["PP"])], Left),
        "NP" | "NX" | "NML" | "NAC" | "WHNP" => {
            (&[(Right, NOUNS), (Left, &["NP", "WHNP"]), (Right, &["CD", "QP", "$"])], Right)
        }
        "ADJP" | "WHADJP" => {
            (&[(Right, ADJECTIVES), (Left, &["ADJP"]), (Right, &["VBN", "VBG"])], Right)
        }
        "ADVP" | "WHADVP" => (&[(Right, &["RB", "RBR", "RBS", "WRB"]), (Left, &["ADVP"])], Right),
        "QP" => (&[(Right, &["CD"])], Right),
        "FRAG" | "RRC" => (&[(Left, &["VP", "S", "NP"])], Left),
        _ => (&[], Left),
    }
}

impl Tree {
    /// The child that is the node's head; `None` for a word.
    ///
    /// A label without a rule takes its only tag, if it has just one. That is the head in a tree
    /// made from dependencies.
    pub fn head_child(&self, node: Node) -> Option<Node> {
        let find = |side, wanted: &dyn Fn(&str) -> bool| {
            let mut found = self.children(node).filter(|&c| wanted(category(self.label(c))));
            match side {
                Left => found.next(),
                Right => found.last(),
            }
        };
        let (searches, side) = rule(category(self.label(node)));
        let only_tag = || {
            let mut tags = self.children(node).filter(|&child| self.is_tag(child));
            let is_relation = self.label(node).starts_with(char::is_lowercase);
            let is_head = |&tag: &Node| is_relation || !MINOR.contains(&self.label(tag));
            tags.next().filter(|_| searches.is_empty() && tags.next().is_none()).filter(is_head)
        };
        (searches.iter().find_map(|&(side, labels)| find(side, &|label| labels.contains(&label))))
            .or_else(only_tag)
            .or_else(|| find(side, &|label| !MINOR.contains(&label)))
            .or_else(|| self.children(node).next())
    }

    /// For each word, the position of the word that it depends on; `None` for the root's head.
    pub fn dependencies(&self) -> Vec<Option<usize>> {
        let mut governors = vec![None; self.word_count()];
        let mut head_words = vec![0; self.nodes().len()];
        for node in self.nodes().rev() {
            let head = self.head_child(node);
            head_words[node] = head.map_or(self.span(node).start, |head| head_words[head]);
            for child in self.children(node).filter(|&child| Some(child) != head) {
                governors[head_words[child]] = Some(head_words[node]);
            }
        }
        governors
    }
}
