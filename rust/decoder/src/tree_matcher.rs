//! Matches rules on a source tree.

use groundmt_grammar::Grammar;
use groundmt_text::{Error, Interrupt, Result};

use crate::chart::{Chart, Scope};

pub struct SourceTree<'a> {
    words: Vec<&'a str>,
}

impl<'a> SourceTree<'a> {
    pub fn new(tokens: &[&'a str]) -> Result<Self> {
        Ok(Self { words: tokens.to_vec() })
    }

    /// The leaves, for which the decoder looks up corpus rules and makes pass-through rules.
    pub fn words(&self) -> &[&'a str] {
        &self.words
    }

    pub fn parse<'b>(&'b self, _: &[(&'b Grammar, Scope)], _: &Interrupt) -> Result<Chart<'b>> {
        Err(Error::Input("tree input is not supported yet".into()))
    }
}
