//! Lexicalised reordering: how a phrase pair lies to the pairs next to it (Tillmann 2004).

use crate::phrases::AlignedPair;
use crate::reach::Span;

/// How many instances' worth of a source phrase's orientations each of its translations starts with.
const SMOOTHING: f32 = 3.0;

/// In the order of [`groundmt_grammar::REORDERING_FEATURES`].
#[derive(Clone, Copy, Default)]
pub enum Orientation {
    Monotone,
    Swap,
    #[default]
    Discontinuous,
}

/// To the phrase whose translation comes before, and to the one whose translation comes after.
pub type Orientations = [Orientation; 2];

/// The phrase pairs whose source side touches a source phrase.
#[derive(Default)]
pub struct Neighbours {
    /// Those on its left, then those on its right.
    sides: [Vec<Neighbour>; 2],
}

/// Where a neighbour's translation may end, and where it may start.
struct Neighbour {
    ends: std::ops::RangeInclusive<u32>,
    starts: std::ops::RangeInclusive<u32>,
}

impl Neighbours {
    pub fn find(&mut self, pair: &AlignedPair, source: Span) {
        let longest = pair.max_span as u32;
        let (source_end, target_end) = (pair.source_length(), pair.target_words.len() as u32);
        let neighbour = |source| {
            let tight = pair.translation(source)?;
            let loose = if pair.loose { pair.target.loosen(tight, pair.max_span) } else { tight };
            Some(Neighbour {
                ends: tight.end..=loose.end.min(tight.start + longest),
                starts: loose.start.max(tight.end.saturating_sub(longest))..=tight.start,
            })
        };
        let [left, right] = &mut self.sides;
        let starts = source.start.saturating_sub(longest)..source.start;
        left.clear();
        left.extend(starts.filter_map(|start| neighbour(Span::new(start, source.start))));
        let ends = source.end + 1..=source_end.min(source.end + longest);
        right.clear();
        right.extend(ends.filter_map(|end| neighbour(Span::new(source.end, end))));

        // The two starts of a sentence pair translate each other, and so do its two ends.
        let edge = |at| Neighbour { ends: at..=at, starts: at..=at };
        left.extend((source.start == 0).then(|| edge(0)));
        right.extend((source.end == source_end).then(|| edge(target_end)));
    }

    pub fn orientations(&self, target: Span) -> Orientations {
        let [left, right] = &self.sides;
        let precedes = |side: &[Neighbour]| side.iter().any(|n| n.ends.contains(&target.start));
        let follows = |side: &[Neighbour]| side.iter().any(|n| n.starts.contains(&target.end));
        [(precedes(left), precedes(right)), (follows(right), follows(left))].map(
            |seen| match seen {
                (true, _) => Orientation::Monotone,
                (_, true) => Orientation::Swap,
                _ => Orientation::Discontinuous,
            },
        )
    }
}

/// The probability of each orientation, to the previous and to the next phrase.
pub struct Distribution([[f32; 3]; 2]);

impl Distribution {
    pub const UNIFORM: Self = Self([[1.0 / 3.0; 3]; 2]);

    /// The shares of the orientations that were `seen`, smoothed towards this distribution.
    pub fn updated(&self, seen: impl ExactSizeIterator<Item = Orientations>) -> Self {
        let total = seen.len() as f32 + SMOOTHING;
        let mut counts = self.0.map(|shares| shares.map(|share| share * SMOOTHING));
        for [previous, next] in seen {
            counts[0][previous as usize] += 1.0;
            counts[1][next as usize] += 1.0;
        }
        Self(counts.map(|counts| counts.map(|count| count / total)))
    }

    pub fn logs(self) -> impl Iterator<Item = f32> {
        self.0.into_iter().flatten().map(f32::ln)
    }
}
