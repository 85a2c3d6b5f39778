//! Word alignment: two hidden Markov models, one for each direction, trained to agree.
//!
//! All that training keeps between passes is each pair's few likely links. Every table is counted
//! from those in integers, so the result does not depend on the number of threads.

mod beliefs;
mod bitext;
mod cooccurrence;
mod emissions;
mod formats;
mod hmm;
mod inference;
mod jumps;
mod lexicon;
mod matrix;
mod pair_counts;
mod symmetrization;
mod training;
mod weight_table;

pub use bitext::{LeftOut, MAX_LENGTH};
pub use formats::{BitextReader, LinkReader, format_links};
pub use symmetrization::Symmetrization;
pub use training::align;
