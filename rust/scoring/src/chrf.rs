//! chrF (Popović 2015): character n-grams up to 6 without white space, recall weighted by β = 2.

use groundmt_text::is_space;

use crate::ngram_table::NgramTable;

const ORDER: usize = 6;
const BETA_SQUARED: f64 = 4.0;

/// One reference, prepared for scoring many hypotheses.
pub struct CharacterNgrams {
    length: usize,
    ngrams: NgramTable<ORDER>,
}

impl CharacterNgrams {
    pub fn new(reference: &str) -> Self {
        Self {
            length: characters(reference).count(),
            ngrams: NgramTable::new([characters(reference)]),
        }
    }

    /// From 0 to 1. Only the orders that both sides have n-grams of count.
    pub fn chrf(&self, hypothesis: &str) -> f64 {
        let mut length = 0;
        let matches = self.ngrams.matches(characters(hypothesis).inspect(|_| length += 1));
        if matches[0] == 0 {
            return 0.0;
        }
        let orders = ORDER.min(length).min(self.length);
        let mean_share = |length: usize| {
            let shares = (0..orders).map(|n| f64::from(matches[n]) / (length - n) as f64);
            shares.sum::<f64>() / orders as f64
        };
        let (precision, recall) = (mean_share(length), mean_share(self.length));
        (1.0 + BETA_SQUARED) * precision * recall / (BETA_SQUARED * precision + recall)
    }
}

fn characters(text: &str) -> impl Iterator<Item = u32> {
    text.chars().filter(|&character| !is_space(character)).map(u32::from)
}
