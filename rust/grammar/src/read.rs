//! Reads cdec's grammar format: `[X] ||| source ||| target ||| features ||| links`.

use std::sync::LazyLock;

use groundmt_text::{Error, Link, Result, tokens};

use crate::builder::Parsed;
use crate::notation::{Field, SEPARATOR, bracketed};
use crate::{Grammar, GrammarBuilder, NamedRule, NamedSymbol};

/// cdec names a feature that has no name after its position, and allows a hundred of them.
static POSITIONAL_NAMES: LazyLock<Vec<String>> =
    LazyLock::new(|| (0..100).map(positional_name).collect());

pub(crate) fn positional_name(position: usize) -> String {
    format!("PhraseModel_{position}")
}

#[derive(Default)]
pub struct GrammarReader {
    builder: GrammarBuilder,
    lines_read: usize,
}

impl GrammarReader {
    /// Whether `line` is laid out as a rule.
    pub fn recognises(line: &str) -> bool {
        parse_rule(line, &mut NamedRule::default(), &mut Vec::new()).is_ok()
    }

    /// Takes the file's next lines, which must be whole.
    pub fn read(&mut self, lines: &str) -> Result<()> {
        let (mut rule, mut gap_labels) = (NamedRule::default(), Vec::new());
        read_lines(lines, &mut self.lines_read, |line| {
            parse_rule(line, &mut rule, &mut gap_labels).and_then(|()| self.builder.add(&rule))
        })
    }

    pub fn finish(self) -> Grammar {
        self.builder.finish()
    }
}

impl GrammarBuilder {
    /// Adds the rule on one line in cdec's format.
    pub fn add_line(&mut self, line: &str) -> Parsed<()> {
        let mut rule = NamedRule::default();
        parse_rule(line, &mut rule, &mut Vec::new())?;
        self.add(&rule)
    }
}

/// Skips blank lines, and gives a mistake its line number.
#[inline]
pub(crate) fn read_lines<'a>(
    lines: &'a str,
    lines_read: &mut usize,
    mut read: impl FnMut(&'a str) -> Parsed<()>,
) -> Result<()> {
    for line in lines.lines() {
        *lines_read += 1;
        if tokens(line).next().is_some() {
            read(line).map_err(|mistake| Error::at_line(*lines_read, mistake))?;
        }
    }
    Ok(())
}

fn parse_rule<'a>(
    line: &'a str,
    rule: &mut NamedRule<'a>,
    gap_labels: &mut Vec<&'a str>,
) -> Parsed<()> {
    const LAYOUT: &str = "expected a rule such as `[X] ||| source ||| target ||| Name=1`";
    let NamedRule { label, source, target, features, links } = rule;
    source.clear();
    target.clear();
    features.clear();
    links.clear();
    gap_labels.clear();

    let mut tokens = tokens(line);
    *label = tokens.next().and_then(bracketed).ok_or(LAYOUT)?;
    if tokens.next() != Some(SEPARATOR) {
        return Err(LAYOUT.into());
    }
    let mut field = 0;
    for token in tokens {
        match field {
            _ if token == SEPARATOR => field += 1,
            0 => source.push(source_symbol(token, gap_labels)),
            1 => target.push(target_symbol(token, gap_labels)),
            2 => match Field::Features.unescape(token) {
                Some(whole) => features.push(feature(whole, features.len())?),
                None if token.bytes().all(|byte| byte != b';') => {
                    features.push(feature(token, features.len())?)
                }
                None => {
                    for piece in token.split(';').filter(|piece| !piece.is_empty()) {
                        features.push(feature(piece, features.len())?);
                    }
                }
            },
            3 => links.push(link(token)?),
            _ => return Err(format!("expected nothing after the links, found `{token}`")),
        }
    }
    if field == 0 { Err(LAYOUT.into()) } else { Ok(()) }
}

fn source_symbol<'a>(token: &'a str, gap_labels: &mut Vec<&'a str>) -> NamedSymbol<'a> {
    let Some(gap) = Field::Source.gap(token) else {
        return NamedSymbol::Word(Field::Source.unescape(token).unwrap_or(token));
    };
    let label = gap.label.unwrap_or_default();
    gap_labels.push(label);
    NamedSymbol::Gap { index: gap.index.unwrap_or(gap_labels.len()), label }
}

fn target_symbol<'a>(token: &'a str, gap_labels: &[&'a str]) -> NamedSymbol<'a> {
    let Some(gap) = Field::Target.gap(token) else {
        return NamedSymbol::Word(Field::Target.unescape(token).unwrap_or(token));
    };
    let index = gap.index.unwrap_or_default();
    let label = gap.label.or_else(|| gap_labels.get(index - 1).copied());
    NamedSymbol::Gap { index, label: label.unwrap_or_default() }
}

fn feature(token: &str, position: usize) -> Parsed<(&str, f32)> {
    let unnamed = || Some((POSITIONAL_NAMES.get(position)?.as_str(), token));
    split_at_last(token, b'=')
        .or_else(unnamed)
        .and_then(|(name, value)| Some((name, value.parse().ok()?)))
        .ok_or_else(|| format!("expected a feature such as Name=0.5, found `{token}`"))
}

/// On a few bytes, this is much quicker than `rsplit_once`.
#[inline]
fn split_at_last(token: &str, separator: u8) -> Option<(&str, &str)> {
    let at = token.bytes().rposition(|byte| byte == separator)?;
    Some((&token[..at], &token[at + 1..]))
}

#[inline]
pub(crate) fn link(token: &str) -> Parsed<Link> {
    split_at_last(token, b'-')
        .and_then(|(source, target)| {
            Some(Link { source: source.parse().ok()?, target: target.parse().ok()? })
        })
        .ok_or_else(|| format!("expected a link such as 0-1, found `{token}`"))
}
