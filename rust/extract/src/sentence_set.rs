//! Sets of sentence numbers, to narrow a pattern's search to the sentences with all its chunks.

use std::ops::ControlFlow;

/// A set with more than one sentence in this many is kept as bits.
const DENSITY: usize = 128;

#[derive(Clone)]
pub enum SentenceSet {
    Sorted(Vec<u32>),
    Bits(Vec<u64>),
}

impl SentenceSet {
    /// `members` are below `sentences`, and may repeat.
    pub fn new(members: impl ExactSizeIterator<Item = u32>, sentences: usize) -> Self {
        if members.len() * DENSITY > sentences {
            let mut bits = vec![0; sentences.div_ceil(64)];
            members.for_each(|member| bits[member as usize / 64] |= 1 << (member % 64));
            Self::Bits(bits)
        } else {
            let mut members: Vec<_> = members.collect();
            members.sort_unstable();
            members.dedup();
            Self::Sorted(members)
        }
    }

    pub fn bytes(&self) -> usize {
        match self {
            Self::Sorted(members) => size_of_val(&members[..]),
            Self::Bits(bits) => size_of_val(&bits[..]),
        }
    }
}

/// Visits the sentences that are in all of `sets`, in order, until `visit` breaks.
pub fn intersect<'a>(
    sets: impl Iterator<Item = &'a SentenceSet>,
    mut visit: impl FnMut(&[u32]) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let (mut lists, mut bit_sets) = (Vec::new(), Vec::new());
    for set in sets {
        match set {
            SentenceSet::Sorted(members) => lists.push(&members[..]),
            SentenceSet::Bits(bits) => bit_sets.push(&bits[..]),
        }
    }
    lists.sort_by_key(|list| list.len());
    if let Some((shortest, others)) = lists.split_first() {
        let mut common = shortest.to_vec();
        for bits in bit_sets {
            // `retain`, without a branch that could be mispredicted.
            let mut kept = 0;
            for at in 0..common.len() {
                let member = common[at];
                common[kept] = member;
                kept += (bits[member as usize / 64] >> (member % 64) & 1) as usize;
            }
            common.truncate(kept);
        }
        for &(mut rest) in others {
            common.retain(|&member| {
                rest = skip_below(member, rest);
                rest.first() == Some(&member)
            });
        }
        return visit(&common);
    }

    const BLOCK: usize = 32;
    let mut common = Vec::new();
    for start in (0..bit_sets[0].len()).step_by(BLOCK) {
        let mut block = [u64::MAX; BLOCK];
        let block = &mut block[..BLOCK.min(bit_sets[0].len() - start)];
        for bits in &bit_sets {
            block.iter_mut().zip(&bits[start..]).for_each(|(common, bits)| *common &= bits);
        }
        common.clear();
        for (word, &(mut bits)) in (start as u32..).zip(&*block) {
            while bits != 0 {
                common.push(word * 64 + bits.trailing_zeros());
                bits &= bits - 1;
            }
        }
        visit(&common)?;
    }
    ControlFlow::Continue(())
}

/// Galloping search: quick whether `bound` is near or far.
#[inline]
fn skip_below(bound: u32, sorted: &[u32]) -> &[u32] {
    let mut reach = 8;
    while sorted.get(reach).is_some_and(|&member| member < bound) {
        reach *= 4;
    }
    &sorted[sorted[..reach.min(sorted.len())].partition_point(|&member| member < bound)..]
}
