//! CoNLL-U: the basic dependencies of the syntactic words, without multiword tokens or empty nodes.

use groundmt_text::{Error, Interrupt, Result, is_space, tokens};
use smallvec::SmallVec;

use crate::dependencies::{Token, tree_of};
use crate::{Tree, brackets};

/// Every tree of a text, with its first line and its number of tokens.
pub fn read(text: &str, interrupt: &Interrupt) -> Result<Vec<(Tree, usize, usize)>> {
    let (mut trees, mut sentence, mut first_line) = (Vec::new(), Vec::new(), None);
    for (number, line) in (1..).zip(text.lines().chain([""])) {
        interrupt.check()?;
        if line.starts_with('#') {
            continue;
        }
        let line = line.trim_matches(is_space);
        if !line.is_empty() {
            first_line.get_or_insert(number);
            let token = token(line, sentence.len() + 1);
            sentence.extend(token.map_err(|mistake| Error::at_line(number, mistake))?);
        } else if let Some(first) = first_line.take() {
            let named =
                |mistake| Error::Input(format!("the sentence from line {first}: {mistake}"));
            trees.push((tree_of(&sentence).map_err(named)?, first, sentence.len()));
            sentence.clear();
        }
    }
    Ok(trees)
}

/// `None` for a multiword token such as `1-2`, and for an empty node such as `1.1`.
fn token(line: &str, expected: usize) -> std::result::Result<Option<Token<'_>>, String> {
    let columns: SmallVec<[_; 10]> = match line.contains('\t') {
        true => line.split('\t').map(|column| column.trim_matches(is_space)).collect(),
        false => tokens(line).collect(),
    };
    let [id, form, _, universal_tag, own_tag, _, head, relation, ..] = columns[..] else {
        let found = columns.len();
        return Err(format!("expected the 10 tab-separated columns of CoNLL-U, not {found}"));
    };
    if id.split_once(['-', '.']).and_then(|(a, b)| number(a).and(number(b))).is_some() {
        return Ok(None);
    }
    if number(id) != Some(expected) {
        let hint = if id == "1" { "; a blank line must end each sentence" } else { "" };
        return Err(format!("expected word {expected}, not '{id:.30}'{hint}"));
    }
    let Some(head) = number(head) else {
        return Err(format!("expected the number of a head in column 7, not '{head:.30}'"));
    };
    if form.is_empty() {
        return Err("expected a word in column 2".into());
    }
    let label = |text: &str| brackets::label(text).map(Into::into).map_err(|e| e.to_string());
    Ok(Some(Token {
        form,
        tag: label(filled(universal_tag).or(filled(own_tag)).unwrap_or("X"))?,
        head: head.checked_sub(1),
        relation: label(&filled(relation).unwrap_or("dep").to_lowercase())?,
    }))
}

fn number(digits: &str) -> Option<usize> {
    digits.parse().ok()
}

fn filled(column: &str) -> Option<&str> {
    Some(column).filter(|column| !matches!(*column, "" | "_"))
}
