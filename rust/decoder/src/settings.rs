//! What a decoder is told once, and what it is told for each sentence.

use groundmt_grammar::Grammar;
use groundmt_hypergraph::Weights;

/// How rules are matched with the input.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Search {
    /// Parse the words with the rules' source sides.
    #[default]
    Chart,
    /// Translate phrase by phrase, and write the output from left to right.
    Stacks,
    /// The input is a tree, and source sides are fragments of trees.
    Tree,
}

#[derive(Clone)]
pub struct Settings {
    pub search: Search,
    pub pop_limit: usize,
    /// The most words that a rule may cover. Glue rules are exempt.
    pub max_span: usize,
    /// The widest jump between phrases.
    pub reordering_limit: usize,
    /// The most translations of a phrase that the stack search takes from one grammar.
    pub table_limit: usize,
    /// For a chart, the most labels over a span that longer rules build on.
    pub label_limit: Option<usize>,
    pub goal: String,
    pub glue: bool,
    pub pass_through: bool,
    pub drop_words: bool,
    pub word_penalty: bool,
    pub phrase_penalty: bool,
}

/// Exact search with the given rules, and nothing added to them.
impl Default for Settings {
    fn default() -> Self {
        Self {
            search: Search::Chart,
            pop_limit: usize::MAX,
            max_span: usize::MAX,
            reordering_limit: 0,
            table_limit: usize::MAX,
            label_limit: None,
            goal: String::new(),
            glue: false,
            pass_through: false,
            drop_words: false,
            word_penalty: false,
            phrase_penalty: false,
        }
    }
}

/// What a forest holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Keep {
    Best,
    Alternatives,
}

/// What may change from one call to the next without emptying the decoder's cache.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub weights: &'a Weights,
    /// Whether rules have sparse features. It must be set if any of those has a weight.
    pub sparse: bool,
    pub keep: Keep,
    /// Rules for this sentence alone.
    pub extra_rules: &'a [&'a Grammar],
    /// Words that are not looked up in corpora, passed through or dropped.
    pub reserved: &'a [&'a str],
    /// The only translation to find, by a decoder without language models.
    pub forced: Option<&'a [&'a str]>,
}

impl<'a> Request<'a> {
    pub fn new(weights: &'a Weights, keep: Keep) -> Self {
        Self { weights, sparse: false, keep, extra_rules: &[], reserved: &[], forced: None }
    }
}
