//! The three front ends (chart, stacks and tree), feature functions and cube pruning.

mod boundaries;
mod budget;
mod chart;
mod cube;
mod decoder;
mod features;
mod forcing;
mod intersection;
mod labels;
mod prepared;
mod seams;
mod settings;
mod sparse;
mod stacks;
mod standard_rules;
mod trace;
pub mod tree_matcher;

pub use decoder::{Decoder, MAX_WORDS, RuleSource};
pub use features::RuleFunction;
pub use intersection::intersect;
pub use settings::{Keep, Request, Search, Settings};
pub use sparse::is_sparse_feature;
pub use stacks::MAX_REORDERING;
pub use standard_rules::{FRAGMENT, PHRASE};
pub use trace::{phrase_start, rule_of};
