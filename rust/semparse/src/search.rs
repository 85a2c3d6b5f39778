//! The chart decoder as the parser uses it: one grammar, and nothing added to it.

use std::sync::Arc;

use groundmt_decoder::{Decoder, Keep, Request, RuleSource, Settings};
use groundmt_grammar::Grammar;
use groundmt_hypergraph::{Forest, Weights};
use groundmt_text::{Interrupt, Result, tokens};

pub struct Search(Decoder);

impl Search {
    pub fn new(grammar: Arc<Grammar>, goal: String) -> Result<Self> {
        let settings = Settings { goal, ..Settings::default() };
        Decoder::new(vec![RuleSource::Table(grammar)], Vec::new(), Vec::new(), settings).map(Self)
    }

    pub fn forest(&self, words: &str, weights: &Weights, interrupt: &Interrupt) -> Result<Forest> {
        let request = Request::new(weights, Keep::Alternatives);
        self.0.decode(&tokens(words).collect::<Vec<_>>(), request, interrupt)
    }
}
