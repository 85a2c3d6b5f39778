//! Finds the sentences that hold a phrase.

use bytemuck::{Pod, Zeroable};
use groundmt_text::storage::{Array, Reader, Writer};
use groundmt_text::{Interrupt, Result, WordId};
use rayon::prelude::*;

use crate::buckets::Buckets;

/// Follows each sentence of the text.
pub const END: WordId = WordId::MAX;

/// Which of 32 positions in the text hold [`END`], and how many earlier ones do.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct SentenceEnds {
    here: u32,
    before: u32,
}

/// The text's suffixes, sorted only as deep as the longest phrase that will be looked up.
pub struct SuffixArray {
    suffixes: Array<u32>,
    /// Where the suffixes that begin with each word start.
    word_bounds: Array<u32>,
    sentence_ends: Array<SentenceEnds>,
}

impl SuffixArray {
    pub fn new(text: &[WordId], words: usize, depth: usize, interrupt: &Interrupt) -> Result<Self> {
        const PART: usize = 1 << 16;
        let occurrences = text.chunks(PART).zip((0..).step_by(PART)).map(|(part, start)| {
            part.iter().copied().zip(start..).filter(|&(word, _)| word != END)
        });
        let mut buckets = Buckets::new(words, occurrences, interrupt)?;
        buckets.par_iter_mut().try_for_each_init(Vec::new, |keyed, suffixes| {
            keyed.clear();
            keyed.extend(suffixes.iter().map(|&start| u64::from(start)));
            sort_from(1, depth, text, keyed, interrupt);
            suffixes.iter_mut().zip(keyed).for_each(|(start, keyed)| *start = *keyed as u32);
            interrupt.check()
        })?;

        let mut ends = 0;
        let sentence_ends = text.chunks(32).map(|block| {
            let here = block.iter().rfold(0, |bits, &word| bits << 1 | u32::from(word == END));
            let before = ends;
            ends += here.count_ones();
            SentenceEnds { here, before }
        });
        Ok(Self {
            suffixes: buckets.values.into(),
            word_bounds: buckets.bounds.into(),
            sentence_ends: sentence_ends.collect::<Vec<_>>().into(),
        })
    }

    pub fn word_counts(&self) -> impl Iterator<Item = u32> {
        self.word_bounds.windows(2).map(|bounds| bounds[1].wrapping_sub(bounds[0]))
    }

    /// Where each occurrence of `phrase` starts, in no useful order.
    pub fn starts_of(&self, text: &[WordId], phrase: &[WordId]) -> &[u32] {
        let bounds = &self.word_bounds[phrase[0] as usize..];
        let mut suffixes = &self.suffixes[bounds[0] as usize..bounds[1] as usize];
        for (offset, &word) in phrase.iter().enumerate().skip(1) {
            let word_at = |start: &u32| text[*start as usize + offset];
            // Over the same slice, the second search mostly reads what the first has loaded.
            let first = suffixes.partition_point(|start| word_at(start) < word);
            suffixes = &suffixes[first..suffixes.partition_point(|start| word_at(start) <= word)];
        }
        suffixes
    }

    /// The sentence of each occurrence of `phrase`.
    pub fn sentences_with(
        &self,
        text: &[WordId],
        phrase: &[WordId],
    ) -> impl ExactSizeIterator<Item = u32> {
        let sentence_ends = &*self.sentence_ends;
        self.starts_of(text, phrase).iter().map(move |&start| {
            let SentenceEnds { here, before } = sentence_ends[start as usize / 32];
            before + (here & ((1 << (start % 32)) - 1)).count_ones()
        })
    }

    pub fn fits(&self, text: &[WordId], words: usize) -> bool {
        self.word_bounds.len() == words + 1
            && self.word_bounds[words] as usize == self.suffixes.len()
            && self.sentence_ends.len() == text.len().div_ceil(32)
    }

    pub fn write(&self, writer: &mut Writer) -> Result<()> {
        writer.array(&self.suffixes)?;
        writer.array(&self.word_bounds)?;
        writer.array(&self.sentence_ends)
    }

    pub fn read(reader: &mut Reader) -> Result<Self> {
        let (suffixes, word_bounds) = (reader.array()?, reader.array()?);
        Ok(Self { suffixes, word_bounds, sentence_ends: reader.array()? })
    }
}

/// Sorts suffixes that agree up to `offset`. Each is its start, under the word being compared.
fn sort_from(
    offset: usize,
    depth: usize,
    text: &[WordId],
    suffixes: &mut [u64],
    interrupt: &Interrupt,
) {
    if suffixes.len() < 2 || offset == depth || interrupt.check().is_err() {
        return;
    }
    for suffix in &mut *suffixes {
        let start = *suffix as u32;
        *suffix = u64::from(text[start as usize + offset]) << 32 | u64::from(start);
    }
    suffixes.sort_unstable();
    for tied in suffixes.chunk_by_mut(|first, second| first >> 32 == second >> 32) {
        if (tied[0] >> 32) as WordId != END {
            sort_from(offset + 1, depth, text, tied, interrupt);
        }
    }
}
