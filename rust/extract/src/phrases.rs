//! Which spans of a sentence pair translate each other (Och and Ney 2004).

use groundmt_text::{Link, WordId, memory};

use crate::index::Index;
use crate::prefetch::prefetch;
use crate::reach::{Reaches, Span};

/// Whether a rule has a gap before its pattern, and one after it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edges {
    pub left: bool,
    pub right: bool,
}

impl Edges {
    pub const ALL: [Self; 4] = [
        Self { left: false, right: false },
        Self { left: false, right: true },
        Self { left: true, right: false },
        Self { left: true, right: true },
    ];

    pub fn count(self) -> usize {
        usize::from(self.left) + usize::from(self.right)
    }
}

pub struct AlignedPair<'a> {
    source: Reaches<'a>,
    pub target: Reaches<'a>,
    pub target_words: &'a [WordId],
    pub links: &'a [Link],
    pub max_span: usize,
    pub loose: bool,
}

impl<'a> AlignedPair<'a> {
    #[inline]
    pub fn new(index: &'a Index, sentence: u32) -> Self {
        let sentence = sentence as usize;
        let (source, target) = (index.sources.range(sentence), index.targets.range(sentence));
        Self {
            source: Reaches(&index.source_reaches[source.start..source.end - 1]),
            target: Reaches(&index.target_reaches[target.clone()]),
            target_words: &index.targets.items()[target],
            links: &index.links[sentence],
            max_span: index.settings.max_span,
            loose: index.settings.loose,
        }
    }

    pub fn source_length(&self) -> u32 {
        self.source.0.len() as u32
    }

    /// Starts to load what [`Self::new`] reads.
    #[inline]
    pub fn prefetch_bounds(index: &Index, sentence: u32) {
        memory::prefetch(&index.targets.bounds()[sentence as usize]);
        memory::prefetch(&index.links.bounds()[sentence as usize]);
    }

    #[inline]
    pub fn prefetch(&self) {
        prefetch(self.source.0);
        prefetch(self.target.0);
        prefetch(self.target_words);
        prefetch(self.links);
    }

    /// The shortest target span that makes a phrase pair with `source`, if any does.
    #[inline]
    pub fn translation(&self, source: Span) -> Option<Span> {
        if !self.has_allowed_ends(source) {
            return None;
        }
        let target = self.project(source)?;
        (source.join(self.target.project(target)) == source).then_some(target)
    }

    /// The smallest phrase pair that holds `core` and an aligned word beyond each of `edges`, and
    /// ends where `core` does on its other sides. Longer edge gaps would give the same tight rule.
    #[inline]
    pub fn enclosing(&self, core: Span, edges: Edges) -> Option<(Span, Span)> {
        let unaligned = if self.loose { self.source.loosen(core, self.max_span) } else { core };
        let mut source = Span {
            start: if edges.left { unaligned.start.checked_sub(1)? } else { core.start },
            end: if edges.right { unaligned.end + 1 } else { core.end },
        };
        if source.end as usize > self.source.0.len() || !self.has_allowed_ends(source) {
            return None;
        }
        while source.len() <= self.max_span {
            let target = self.project(source)?;
            let needed = source.join(self.target.project(target));
            if needed == source {
                return Some((source, target));
            }
            if !edges.left && needed.start < core.start || !edges.right && needed.end > core.end {
                break;
            }
            source = needed;
        }
        None
    }

    #[inline]
    fn project(&self, source: Span) -> Option<Span> {
        Some(self.source.project(source)).filter(|span| (1..=self.max_span).contains(&span.len()))
    }

    #[inline]
    fn has_allowed_ends(&self, source: Span) -> bool {
        self.loose || self.source.is_aligned(source.start) && self.source.is_aligned(source.end - 1)
    }
}
