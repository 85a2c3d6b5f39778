//! For each word, the span of the other side's words that it is linked to.

use bytemuck::{Pod, Zeroable};
use groundmt_text::memory::large_vec;
use groundmt_text::storage::Array;
use groundmt_text::{Interrupt, Link, Ragged, Result, WordId};

/// Positions in a sentence from `start` up to, but without, `end`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: u32, end: u32) -> Self {
        Self { start, end }
    }

    pub fn len(self) -> usize {
        self.end.saturating_sub(self.start) as usize
    }

    pub fn join(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }
}

/// The first and the last word that a word is linked to.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Reach {
    first: u16,
    last: u16,
}

impl Reach {
    const UNALIGNED: Self = Self { first: u16::MAX, last: 0 };

    /// One for each item of `side`. `ends` gives a link's position on that side, then on the other.
    pub fn of_words(
        side: &Ragged<WordId>,
        links: &Ragged<Link>,
        ends: impl Fn(&Link) -> (u16, u16),
        interrupt: &Interrupt,
    ) -> Result<Array<Self>> {
        let mut reaches = large_vec(side.items().len());
        reaches.resize(side.items().len(), Self::UNALIGNED);
        for (&start, links) in side.bounds().iter().zip(links.iter()) {
            interrupt.check()?;
            for (own, other) in links.iter().map(&ends) {
                let reach = &mut reaches[start as usize + own as usize];
                *reach = reach.join(Self { first: other, last: other });
            }
        }
        Ok(reaches.into())
    }

    fn join(self, other: Self) -> Self {
        Self { first: self.first.min(other.first), last: self.last.max(other.last) }
    }

    fn is_aligned(self) -> bool {
        self.first <= self.last
    }
}

/// The reach of each word of one sentence.
#[derive(Clone, Copy, Default)]
pub struct Reaches<'a>(pub &'a [Reach]);

impl Reaches<'_> {
    /// The span that holds every link of `span`: of length 0 if it has none.
    #[inline]
    pub fn project(self, span: Span) -> Span {
        let words = &self.0[span.start as usize..span.end as usize];
        let Reach { first, last } = words.iter().copied().fold(Reach::UNALIGNED, Reach::join);
        Span::new(first.into(), u32::from(last) + 1)
    }

    #[inline]
    pub fn is_aligned(self, position: u32) -> bool {
        self.0[position as usize].is_aligned()
    }

    /// `span` with the unaligned words next to it, up to `most` on each side.
    pub fn loosen(self, span: Span, most: usize) -> Span {
        let free = |reach: &&Reach| !reach.is_aligned();
        let before = self.0[..span.start as usize].iter().rev().take(most).take_while(free).count();
        let after = self.0[span.end as usize..].iter().take(most).take_while(free).count();
        Span::new(span.start - before as u32, span.end + after as u32)
    }
}
