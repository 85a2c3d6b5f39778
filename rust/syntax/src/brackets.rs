//! Penn Treebank brackets.
//!
//! In a word, `(` and `)` are written `-LRB-` and `-RRB-`. So that every word survives, a
//! backslash goes into any `-LRB` or `-RRB` that the word had already: `-\LRB-`.

use std::borrow::Cow;
use std::fmt;
use std::ops::RangeInclusive;

use groundmt_text::{Error, Interrupt, Result, is_space};

use crate::tree::too_deep;
use crate::{MAX_DEPTH, ROOT, Tree, TreeBuilder};

/// Every tree of a text, with its lines. A line between trees that starts with `#` is a comment.
pub fn read(text: &str, interrupt: &Interrupt) -> Result<Vec<(Tree, RangeInclusive<usize>)>> {
    let (mut trees, mut builder) = (Vec::new(), TreeBuilder::default());
    let (mut first_line, mut awaits_label) = (0, false);
    for (number, line) in (1..).zip(text.split('\n')) {
        if builder.depth() == 0 && !awaits_label && line.starts_with('#') {
            continue;
        }
        for piece in pieces(line) {
            interrupt.check()?;
            if std::mem::take(&mut awaits_label) {
                let unlabelled = matches!(piece, "(" | ")");
                if piece == "(" && builder.depth() > 0 {
                    return Err(unclosed(first_line, number, "a bracket without a label"));
                }
                if piece == ROOT
                    && builder.depth() > 0
                    && number > first_line
                    && starts_with_root(line)
                {
                    return Err(unclosed(first_line, number, "another ROOT"));
                }
                builder.open(if unlabelled { ROOT } else { piece });
                if !unlabelled {
                    continue;
                }
            }
            match (piece, builder.depth()) {
                ("(", MAX_DEPTH) => return Err(Error::at_line(number, too_deep())),
                ("(", 0) => (first_line, awaits_label) = (number, true),
                ("(", _) => awaits_label = true,
                (_, 0) => {
                    let found: String = piece.chars().take(30).collect();
                    let message = format!("expected '(' to start a tree, not '{found}'");
                    return Err(Error::at_line(number, message));
                }
                (")", 1) => {
                    trees.push((std::mem::take(&mut builder).finish(), first_line..=number));
                }
                (")", _) => builder.close(),
                (word, _) => builder.word(&unescape(word)),
            }
        }
    }
    if builder.depth() > 0 || awaits_label {
        return Err(Error::at_line(first_line, "the tree that starts here lacks a ')'"));
    }
    Ok(trees)
}

fn starts_with_root(line: &str) -> bool {
    line.strip_prefix('(').is_some_and(|rest| rest.starts_with(ROOT))
}

fn unclosed(first_line: usize, line: usize, found: &str) -> Error {
    Error::at_line(line, format!("{found} inside the tree of line {first_line}; is a ')' missing?"))
}

/// Brackets, labels and words.
fn pieces(line: &str) -> impl Iterator<Item = &str> {
    let mut rest = line;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(is_space);
        let end = rest.find(|c| c == '(' || c == ')' || is_space(c)).unwrap_or(rest.len());
        let piece;
        (piece, rest) = rest.split_at_checked(end.max(1))?;
        Some(piece)
    })
}

/// Refuses what would not be read back as one word.
pub fn word(text: &str) -> Result<&str> {
    match text.is_empty() || text.contains(is_space) {
        true => Err(Error::Input(format!("expected a label or one word, not {text:?}"))),
        false => Ok(text),
    }
}

/// A label as trees hold it. Unlike a word's, its brackets stay escaped.
pub fn label(text: &str) -> Result<Cow<'_, str>> {
    Ok(match word(text)?.contains(['(', ')']) {
        true => text.replace('(', "-LRB-").replace(')', "-RRB-").into(),
        false => text.into(),
    })
}

/// Whether the text after a hyphen is `LRB` or `RRB`, after any number of backslashes.
fn names_bracket(text: &str) -> bool {
    matches!(text.trim_start_matches('\\').get(..3), Some("LRB" | "RRB"))
}

pub fn escape(word: &str) -> Cow<'_, str> {
    if !word.contains(['(', ')', '-']) {
        return word.into();
    }
    let mut escaped = String::new();
    for (position, character) in word.char_indices() {
        match character {
            '(' => escaped.push_str("-LRB-"),
            ')' => escaped.push_str("-RRB-"),
            '-' if names_bracket(&word[position + 1..]) => escaped.push_str("-\\"),
            _ => escaped.push(character),
        }
    }
    escaped.into()
}

fn unescape(mut rest: &str) -> Cow<'_, str> {
    if !rest.contains("RB") {
        return rest.into();
    }
    let mut word = String::new();
    while let Some((before, after)) = rest.split_once('-') {
        let (character, skipped) = match after.get(..4) {
            Some("LRB-") => ('(', 4),
            Some("RRB-") => (')', 4),
            _ => ('-', usize::from(after.starts_with('\\') && names_bracket(after))),
        };
        word.push_str(before);
        word.push(character);
        rest = &after[skipped..];
    }
    (word + rest).into()
}

/// On one line; nothing for the empty tree.
impl fmt::Display for Tree {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut ends = Vec::new();
        for node in self.nodes() {
            out.write_str(if node == 0 { "" } else { " " })?;
            if self.is_word(node) {
                out.write_str(&escape(self.label(node)))?;
            } else {
                write!(out, "({}", self.label(node))?;
                ends.push(self.subtree(node).end);
            }
            while ends.pop_if(|end| *end == node + 1).is_some() {
                out.write_str(")")?;
            }
        }
        Ok(())
    }
}
