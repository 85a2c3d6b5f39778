//! The semantic parser: training with latent derivations, reranking and refusal.

mod likelihood;
mod parser;
mod probability;
mod reranking;
mod search;
mod wording;

pub use likelihood::{Fit, Schedule, fit};
pub use parser::{Analysis, Candidate, Gates, Parser};
pub use reranking::{Cue, Link, QUERY_FEATURES, Reranker};
pub use search::Search;
pub use wording::{ANY, Context, EDGE, Evidence, NAME, Wording};
