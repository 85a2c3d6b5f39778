//! Dependency trees, in the shape of phrase structure.

use std::cmp::Reverse;
use std::ops::Range;

use groundmt_text::tokens;

use crate::{MAX_DEPTH, ROOT, Tree, TreeBuilder};

/// A chain of so many words, with its root and last tag, nests as deep as a tree may.
pub const MAX_DEPENDENCY_WORDS: usize = MAX_DEPTH - 2;

pub struct Token<'a> {
    /// With spaces, it is several words under one tag.
    pub form: &'a str,
    pub tag: String,
    /// The position, from 0, of the token that it depends on.
    pub head: Option<usize>,
    pub relation: String,
}

/// Each token makes a phrase, named after its relation, of its tag and its dependents' phrases.
/// A dependent whose arc would cross another phrase is attached higher up. Past
/// [`MAX_DEPENDENCY_WORDS`], the tree has only tags.
pub fn tree_of(sentence: &[Token]) -> Result<Tree, String> {
    let mut phrases = Vec::new();
    if sentence.len() <= MAX_DEPENDENCY_WORDS {
        phrases.extend(spans(sentence)?.into_iter().zip(sentence));
    }
    // The next to open is last.
    phrases.sort_unstable_by_key(|(span, _)| (Reverse(span.start), span.end));
    let (mut builder, mut ends) = (TreeBuilder::default(), Vec::new());
    builder.open(ROOT);
    for (position, token) in sentence.iter().enumerate() {
        while let Some((span, head)) = phrases.pop_if(|(span, _)| span.start == position) {
            builder.open(&head.relation);
            ends.push(span.end);
        }
        builder.open(&token.tag);
        tokens(token.form).for_each(|word| builder.word(word));
        builder.close();
        while ends.pop_if(|end| *end == position + 1).is_some() {
            builder.close();
        }
    }
    Ok(builder.finish())
}

/// For each token, the longest run around it of the tokens below it.
fn spans(sentence: &[Token]) -> Result<Vec<Range<usize>>, String> {
    let subtrees = subtrees(sentence)?;
    let span = |(position, own): (usize, &Range<usize>)| {
        let is_below = |other: &&Range<usize>| own.contains(&other.start);
        let before = subtrees[..position].iter().rev().take_while(is_below).count();
        position - before..position + subtrees[position..].iter().take_while(is_below).count()
    };
    Ok(subtrees.iter().enumerate().map(span).collect())
}

/// For each token, its own place in pre-order and the places of the tokens below it.
fn subtrees(sentence: &[Token]) -> Result<Vec<Range<usize>>, String> {
    let (mut dependents, mut pending) = (vec![Vec::new(); sentence.len()], Vec::new());
    for (position, Token { form, head, .. }) in sentence.iter().enumerate() {
        let siblings = head.map_or(Some(&mut pending), |head| dependents.get_mut(head));
        let outside = || format!("the head of {form:?} is outside the sentence");
        siblings.ok_or_else(outside)?.push(position);
    }
    let mut top_down = Vec::new();
    while let Some(position) = pending.pop() {
        top_down.push(position);
        pending.extend(&dependents[position]);
    }
    if top_down.len() < sentence.len() {
        return Err("the heads form a cycle".into());
    }
    let mut subtrees = vec![0..0; sentence.len()];
    for (place, &position) in top_down.iter().enumerate().rev() {
        let end = dependents[position].iter().map(|&below| subtrees[below].end).max();
        subtrees[position] = place..end.unwrap_or(place + 1);
    }
    Ok(subtrees)
}
