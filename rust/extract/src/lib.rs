//! Extraction of Hiero rules and phrase pairs from a suffix array, on demand (Lopez 2007).

mod buckets;
mod caches;
mod distinct;
mod extractor;
mod index;
mod instances;
mod lexicon;
mod matching;
mod model_one;
mod orientation;
mod pair_table;
mod pattern;
mod phrases;
mod prefetch;
mod reach;
mod scoring;
mod sentence_set;
mod settings;
mod sketch;
mod standard;
mod suffix_array;

pub use distinct::DistinctRules;
pub use extractor::Extractor;
pub use index::check_links;
pub use lexicon::{Lexicon, Probabilities};
pub use settings::{Features, LONGEST_SPAN, MOST_GAPS, MOST_SYMBOLS, Settings};
