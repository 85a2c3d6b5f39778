//! The semantic parser: training with latent derivations, reranking and refusal.

mod adagrad;
mod gates;
mod likelihood;
mod parser;
mod probability;
mod reranking;
mod search;
pub mod templates;
mod wording;

pub use adagrad::Schedule;
pub use gates::Gates;
pub use likelihood::{Fit, fit};
pub use parser::{Analysis, CANDIDATES, Candidate, Parser};
pub use reranking::{Cue, Link, QUERY_FEATURES, Reranker};
pub use search::Search;
pub use wording::{ANY, Context, EDGE, Evidence, NAME, Wording};
