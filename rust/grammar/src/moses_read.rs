//! Reads Moses's phrase tables, `source ||| target ||| scores ||| links ||| counts ||| sparse
//! features ||| properties`, and its reordering tables, `source ||| target ||| scores`.

use std::borrow::Cow;

use groundmt_text::{Error, Result, tokens};
use rustc_hash::FxHashMap;

use crate::builder::Parsed;
use crate::moses_notation::{LOWEST_LOG, REORDERING_PROPERTY, unescape};
use crate::notation::{SEPARATOR, bracketed};
use crate::read::{link, positional_name, read_lines};
use crate::{Grammar, GrammarBuilder, NamedRule, NamedSymbol, REORDERING_FEATURES};

type Orientations = [f32; REORDERING_FEATURES.len()];

/// The logs of the orientations' probabilities, by phrase pair.
#[derive(Default)]
pub struct ReorderingTable {
    pairs: FxHashMap<String, Orientations>,
    lines_read: usize,
}

impl ReorderingTable {
    /// Takes the file's next lines, which must be whole.
    pub fn read(&mut self, lines: &str) -> Result<()> {
        read_lines(lines, &mut self.lines_read, |line| {
            let [source, target, scores] = fields(line)?;
            self.pairs.insert(key(source, target), orientations(tokens(scores))?);
            Ok(())
        })
    }
}

pub struct PhraseTableReader {
    builder: GrammarBuilder,
    /// Those of the columns. Without them, the first line says how many there are.
    names: Option<Vec<String>>,
    has_escapes: bool,
    reordering: Option<ReorderingTable>,
    found_reordering: bool,
    lines_read: usize,
}

impl PhraseTableReader {
    pub fn new(
        names: Option<Vec<String>>,
        has_escapes: bool,
        reordering: Option<ReorderingTable>,
    ) -> Self {
        let builder = GrammarBuilder::default();
        Self { builder, names, has_escapes, reordering, found_reordering: false, lines_read: 0 }
    }

    /// Whether `line` is from a phrase table, and not from a grammar in cdec's format.
    pub fn recognises(line: &str) -> bool {
        fields(line).is_ok_and(|[source, _, scores, ..]: [_; 7]| {
            !is_label(source)
                && tokens(scores).next().is_some_and(|score| score.starts_with(is_numeral))
        })
    }

    /// Takes the file's next lines, which must be whole.
    pub fn read(&mut self, lines: &str) -> Result<()> {
        let mut lines_read = self.lines_read;
        read_lines(lines, &mut lines_read, |line| self.add(line))?;
        self.lines_read = lines_read;
        Ok(())
    }

    pub fn finish(self) -> Result<Grammar> {
        let grammar = self.builder.finish();
        if self.reordering.is_some() && !self.found_reordering && !grammar.groups().is_empty() {
            return Err(Error::Input("the reordering table has none of its phrase pairs".into()));
        }
        Ok(grammar)
    }

    fn add(&mut self, line: &str) -> Parsed<()> {
        let [source, target, scores, links, _counts, sparse, properties] = fields(line)?;
        if [source, target].into_iter().all(ends_with_label) {
            return Err("expected a phrase pair, found a hierarchical rule with its labels \
                        (brackets in a word are written &#91; and &#93;)"
                .into());
        }
        let scores = match tokens(scores).map(log_of).collect::<Parsed<Vec<_>>>() {
            Err(_) if is_label(source) => {
                return Err("expected a Moses phrase table, found a rule in cdec's format".into());
            }
            scores => scores?,
        };
        let positional = || (0..scores.len()).map(positional_name).collect();
        let names = self.names.get_or_insert_with(positional);
        if names.len() != scores.len() {
            return Err(format!("expected {} scores, found {}", names.len(), scores.len()));
        }
        let mut features: Vec<_> = names.iter().map(String::as_str).zip(scores).collect();
        features.extend(sparse_features(sparse)?);
        let orientations = match &self.reordering {
            Some(table) => table.pairs.get(&key(source, target)).copied(),
            None => reordering_property(properties)?,
        };
        self.found_reordering |= orientations.is_some();
        features.extend(REORDERING_FEATURES.into_iter().zip(orientations.into_iter().flatten()));

        let [source, target] = [source, target]
            .map(|side| if self.has_escapes { unescape(side) } else { Cow::from(side) });
        self.builder.add(&NamedRule {
            label: "X",
            source: tokens(&source).map(NamedSymbol::Word).collect(),
            target: tokens(&target).map(NamedSymbol::Word).collect(),
            features,
            links: tokens(links).map(link).collect::<Parsed<_>>()?,
        })
    }
}

/// At least three; those that the line lacks are empty.
fn fields<const MOST: usize>(line: &str) -> Parsed<[&str; MOST]> {
    let mut found = line.split(SEPARATOR);
    let fields: [_; MOST] = std::array::from_fn(|_| found.next());
    if fields[2].is_none() {
        return Err("expected a phrase pair such as `source ||| target ||| 0.5 0.25`".into());
    }
    match found.flat_map(tokens).next() {
        Some(token) => Err(format!("expected at most {MOST} fields, found `{token}` after them")),
        None => Ok(fields.map(Option::unwrap_or_default)),
    }
}

fn key(source: &str, target: &str) -> String {
    tokens(source).chain([SEPARATOR]).chain(tokens(target)).flat_map(|word| [word, " "]).collect()
}

fn is_numeral(character: char) -> bool {
    character.is_ascii_digit() || "+-.".contains(character)
}

fn is_label(field: &str) -> bool {
    tokens(field).count() == 1 && bracketed(field.trim()).is_some()
}

fn ends_with_label(side: &str) -> bool {
    tokens(side).skip(1).last().and_then(bracketed).is_some()
}

fn log_of(score: &str) -> Parsed<f32> {
    match score.parse::<f64>() {
        Ok(value) if value >= 0.0 && value.is_finite() => Ok((value.ln() as f32).max(LOWEST_LOG)),
        _ => Err(format!("expected a probability such as 0.5 (not its log), found `{score}`")),
    }
}

fn orientations<'a>(scores: impl Iterator<Item = &'a str>) -> Parsed<Orientations> {
    scores.map(log_of).collect::<Parsed<Vec<_>>>()?.try_into().map_err(|scores: Vec<_>| {
        format!("expected the 6 scores of an msd-bidirectional-fe model, found {}", scores.len())
    })
}

fn reordering_property(properties: &str) -> Parsed<Option<Orientations>> {
    let Some((_, rest)) = properties.split_once(REORDERING_PROPERTY) else { return Ok(None) };
    let (scores, _) = rest.split_once("}}").ok_or("expected }} after the reordering scores")?;
    orientations(tokens(scores)).map(Some)
}

/// Names and values by turns. The values are not probabilities.
fn sparse_features(field: &str) -> Parsed<Vec<(&str, f32)>> {
    let (mut words, mut features) = (tokens(field), Vec::new());
    while let Some(name) = words.next() {
        let value = words.next().and_then(|value| value.parse().ok());
        features.push((name, value.ok_or_else(|| format!("expected a number after `{name}`"))?));
    }
    Ok(features)
}
