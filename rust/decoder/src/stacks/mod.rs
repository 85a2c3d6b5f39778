//! Phrase-based search (Koehn, Och and Marcu 2003), with a stack for each number of covered words.

mod coverage;
mod cubes;
mod future;
mod options;
mod search;

pub use coverage::MAX_REORDERING;
pub use future::Future;
pub use options::{EdgeWeights, Options, match_phrases};
pub use search::{Problem, search};
