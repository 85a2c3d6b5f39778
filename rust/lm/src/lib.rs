//! N-gram language models: estimation, ARPA and queries.

mod arpa;
mod builder;
mod continuations;
mod estimation;
mod fragment;
mod index;
mod model;
mod ngram;
mod scoring;

pub use arpa::{ArpaReader, ArpaWriter};
pub use fragment::{Fragment, Seam};
pub use model::{LanguageModel, MAX_ORDER};
pub use scoring::TextScores;
