//! Which source words are translated. The reordering limit keeps all that are covered past the
//! first gap close to it, so one machine word holds them in a sentence of any length.

use std::ops::Range;

pub const MAX_REORDERING: usize = 63;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Coverage {
    pub first_gap: u32,
    /// Bit n is the word n places after the first gap.
    beyond: u64,
}

impl Coverage {
    #[inline]
    pub fn words_past_first_gap(self) -> u32 {
        self.beyond.count_ones()
    }

    /// `span` is uncovered. It starts at the first gap, or ends within [`MAX_REORDERING`] of it.
    #[inline]
    pub fn with(self, span: Range<u32>) -> Self {
        let (offset, length) = (span.start - self.first_gap, span.end - span.start);
        if offset > 0 {
            return Self { beyond: self.beyond | ((1 << length) - 1) << offset, ..self };
        }
        let beyond = self.beyond.unbounded_shr(length);
        let joined = beyond.trailing_ones();
        Self { first_gap: span.end + joined, beyond: beyond >> joined }
    }

    /// The runs of uncovered words, from left to right.
    #[inline]
    pub fn gaps(self, words: u32) -> impl Iterator<Item = Range<u32>> {
        let (mut start, mut rest) = (self.first_gap, self.beyond);
        std::iter::from_fn(move || {
            let end = if rest == 0 { words } else { start + rest.trailing_zeros() };
            let gap = start..end;
            rest = rest.unbounded_shr(end - start);
            let covered = rest.trailing_ones();
            (start, rest) = (end + covered, rest >> covered);
            (!gap.is_empty()).then_some(gap)
        })
    }
}
