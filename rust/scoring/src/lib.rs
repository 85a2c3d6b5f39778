//! BLEU statistics, BLEU+1, chrF and the MERT line search.

mod chrf;
mod line_search;
mod mteval;
mod ngram_table;
mod optimize;
mod position_masks;
mod references;
mod statistics;
mod text;
mod tuning_set;

pub use chrf::CharacterNgrams;
pub use line_search::{Interval, LineSearch, line_search};
pub use optimize::{Optimum, Search, optimize_weights};
pub use references::References;
pub use statistics::{ORDER, Statistics, bleu};
pub use text::{Tokenization, text_statistics};
pub use tuning_set::{KBestList, Metric, TuningSet};
