//! Writes Moses's phrase tables and reordering tables.

use std::fmt::Write;

use groundmt_text::{Error, Result, Vocabulary};

use crate::moses_notation::{LOWEST_LOG, REORDERING_PROPERTY, escape};
use crate::notation::{SEPARATOR, bracketed};
use crate::{Names, REORDERING_FEATURES, Rule, RuleGroup, STANDARD_FEATURES, Symbol};

/// Moses reads scores as 32-bit floats.
const HIGHEST_LOG: f32 = 88.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MosesTable {
    Phrases,
    /// With the reordering probabilities as a property, as Moses2's binary tables take them.
    PhrasesAndReordering,
    Reordering,
}

pub struct MosesWriter {
    table: MosesTable,
    escapes: bool,
    /// The ids of the features whose exponentials are a phrase table's scores.
    columns: Vec<u32>,
    orientations: Vec<Option<u32>>,
    standard: [Option<u32>; STANDARD_FEATURES.len()],
}

impl MosesWriter {
    /// For rules with these `names`.
    pub fn new(names: &Names, table: MosesTable, escapes: bool) -> Self {
        let id = |name| names.features.id(name);
        let columns = names.features.iter().filter(|name| !REORDERING_FEATURES.contains(name));
        Self {
            table,
            escapes,
            columns: columns.filter_map(id).collect(),
            orientations: REORDERING_FEATURES.map(id).into(),
            standard: STANDARD_FEATURES.map(id),
        }
    }

    /// Appends a line for each rule.
    pub fn write(&self, group: &RuleGroup, out: &mut String) -> Result<()> {
        let names = &group.names;
        let mut source = String::new();
        self.write_side(&group.source, &names.source_words, &mut source)?;
        for rule in group.rules() {
            let is_oriented =
                rule.features.iter().any(|&(id, _)| self.orientations.contains(&Some(id)));
            if self.table == MosesTable::Reordering && !is_oriented {
                continue;
            }
            out.push_str(&source);
            out.push(' ');
            self.write_side(rule.target, &names.target_words, out)?;
            let orientations = self.orientations.iter().copied();
            if self.table == MosesTable::Reordering {
                write_scores(names, rule, orientations, out)?;
            } else {
                write_scores(names, rule, self.columns.iter().copied().map(Some), out)?;
                out.extend([" ", SEPARATOR]);
                for link in rule.links {
                    let _ = write!(out, " {}-{}", link.source, link.target);
                }
                out.extend([" ", SEPARATOR]);
                for count in self.counts(rule).into_iter().flatten() {
                    let _ = write!(out, " {}", count.round());
                }
            }
            if self.table == MosesTable::PhrasesAndReordering && is_oriented {
                // The field between holds sparse features.
                out.extend([" ", SEPARATOR, " ", SEPARATOR, " ", REORDERING_PROPERTY]);
                write_scores(names, rule, self.orientations.iter().copied(), out)?;
                out.push_str("}}");
            }
            out.push('\n');
        }
        Ok(())
    }

    /// Those of the target phrase, the source phrase and the pair, which the standard features imply.
    fn counts(&self, rule: Rule) -> Option<[f32; 3]> {
        let [given_target, _, given_source, .., low_count] = self.standard;
        let pair = -value_of(rule, low_count)?.recip();
        let total = |feature| Some(pair / value_of(rule, feature)?.exp());
        Some([total(given_target)?, total(given_source)?, pair])
            .filter(|counts| counts.iter().all(|count| count.is_finite() && *count > 0.0))
    }

    fn write_side(&self, side: &[Symbol], words: &Vocabulary, out: &mut String) -> Result<()> {
        for symbol in side {
            let no_gaps = || Error::Input("a phrase table cannot hold rules with gaps".into());
            let word = words.word(symbol.word().ok_or_else(no_gaps)?);
            if self.escapes {
                out.push_str(&escape(word));
            } else if word.contains(SEPARATOR) || bracketed(word).is_some() {
                return Err(Error::Input(format!("a phrase table must escape the word {word}")));
            } else {
                out.push_str(word);
            }
            out.push(' ');
        }
        out.push_str(SEPARATOR);
        Ok(())
    }
}

fn value_of(rule: Rule, feature: Option<u32>) -> Option<f32> {
    rule.features.iter().find(|&&(id, _)| Some(id) == feature).map(|&(_, value)| value)
}

/// A feature that the rule lacks is 0, so its score is 1.
fn write_scores(
    names: &Names,
    rule: Rule,
    features: impl Iterator<Item = Option<u32>>,
    out: &mut String,
) -> Result<()> {
    for feature in features {
        let value = value_of(rule, feature).unwrap_or(0.0);
        if value > HIGHEST_LOG {
            let name = names.features.word(feature.unwrap_or_default());
            return Err(Error::Input(format!(
                "{name} is {value}, but Moses's scores hold logs up to {HIGHEST_LOG}"
            )));
        }
        let _ = match f64::from(value).exp() {
            _ if value <= LOWEST_LOG => write!(out, " 0"),
            score if score < 1e-4 => write!(out, " {score:.6e}"),
            score => write!(out, " {}", score as f32),
        };
    }
    Ok(())
}
