use std::array;

use groundmt_text::WordId;
use smallvec::SmallVec;

use crate::ngram_table::NgramTable;
use crate::position_masks::{PositionMasks, positions};
use crate::{ORDER, Statistics};

/// The references of one sentence, prepared for scoring many hypotheses.
#[derive(Clone, Debug)]
pub struct References {
    lengths: SmallVec<[u32; 4]>,
    ngrams: Ngrams,
}

#[derive(Clone, Debug)]
enum Ngrams {
    Short(PositionMasks<1>),
    Medium(PositionMasks<2>),
    Long(Box<PositionMasks<8>>),
    /// Masks would take quadratic time on whole documents.
    Counted(NgramTable<ORDER>),
}

impl References {
    /// Memory grows with the highest id, so the ids should come from a small vocabulary.
    pub fn new(references: &[&[WordId]]) -> Self {
        let ngrams = match positions(references) {
            ..=64 => Ngrams::Short(PositionMasks::new(references)),
            65..=128 => Ngrams::Medium(PositionMasks::new(references)),
            129..=512 => Ngrams::Long(Box::new(PositionMasks::new(references))),
            _ => Ngrams::Counted(NgramTable::new(
                references.iter().map(|words| words.iter().copied()),
            )),
        };
        Self { lengths: references.iter().map(|words| words.len() as u32).collect(), ngrams }
    }

    /// Any ids may occur in the hypothesis. Up to 512 reference words, this does not allocate.
    #[inline]
    pub fn statistics(&self, hypothesis: &[WordId]) -> Statistics {
        let length = hypothesis.len() as u32;
        let closest = self.lengths.iter().min_by_key(|&&other| (other.abs_diff(length), other));
        Statistics {
            matches: self.matches(hypothesis),
            totals: array::from_fn(|n| length.saturating_sub(n as u32)),
            reference_length: closest.copied().unwrap_or(0),
        }
    }

    #[inline]
    fn matches(&self, hypothesis: &[WordId]) -> [u32; ORDER] {
        match &self.ngrams {
            Ngrams::Short(masks) => masks.matches(hypothesis),
            Ngrams::Medium(masks) => masks.matches(hypothesis),
            Ngrams::Long(masks) => masks.matches(hypothesis),
            Ngrams::Counted(table) => table.matches(hypothesis.iter().copied()),
        }
    }
}
