//! A tree as tokens: `(NP` opens a node, and `)` closes it.
//!
//! A word that starts with a bracket once its leading backslashes are dropped is written with one
//! backslash more. Every other word stands for itself.

use std::borrow::Cow;

pub const CLOSE: &str = ")";

pub(super) enum Token<'a> {
    Open,
    Close,
    Word(&'a str),
}

impl<'a> Token<'a> {
    pub(super) fn read(token: &'a str) -> Self {
        match token.split_at_checked(1) {
            Some(("(", _)) => Self::Open,
            Some((CLOSE, "")) => Self::Close,
            Some(("\\", word)) if needs_escape(word) => Self::Word(word),
            _ => Self::Word(token),
        }
    }
}

pub fn open(label: &str) -> String {
    format!("({label}")
}

pub fn escaped(word: &str) -> Cow<'_, str> {
    if needs_escape(word) { format!("\\{word}").into() } else { word.into() }
}

/// The word that a token stands for; `None` for a bracket.
pub fn word(token: &str) -> Option<&str> {
    match Token::read(token) {
        Token::Word(word) => Some(word),
        _ => None,
    }
}

fn needs_escape(word: &str) -> bool {
    word.trim_start_matches('\\').starts_with(['(', ')'])
}
