//! Counts n-grams by sorting their occurrences, one word deeper for each order.
//!
//! Each position of the text holds the id of the n-gram that ends there. The occurrences of a
//! context, sorted by the id at the next position, fall into one run for each n-gram that continues
//! it, and that id is the n-gram's suffix. So ids follow the lexical order of the word ids.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use bytemuck::{Pod, Zeroable};
use groundmt_text::memory::{prefetch, release, trim, zeroed_atomics};
use groundmt_text::{Error, Interrupt, Result, WordId};
use rayon::prelude::*;

use super::cut;
use crate::ngram::{FLAG, Key, MAX_NGRAMS, NgramId, START};

const OCCURRENCES_PER_SHARD: u32 = 1 << 15;

pub struct Counts {
    /// By id.
    pub ngrams: Vec<Counted>,
    /// From the unigrams up.
    pub orders: Vec<Shards>,
}

/// As large as an `Ngram`, which smoothing turns it into in place.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Counted {
    /// How many distinct words come before the n-gram. At the highest order and after `<s>`, where
    /// that is not defined, how often it occurs.
    pub count: u32,
    /// How many distinct words follow it.
    pub continuations: u32,
    /// Smoothing fills in the context.
    pub key: Key,
}

/// Where the ids of one order are cut into tasks. Every order is cut at the same first words.
pub struct Shards(Vec<usize>);

impl Shards {
    pub fn ids(&self) -> Range<usize> {
        self.0[0]..self.0[self.0.len() - 1]
    }

    pub fn starts(&self) -> &[usize] {
        &self.0[..self.0.len() - 1]
    }

    /// Cuts an array that starts at the order's first n-gram.
    pub fn cut<'a, T>(&self, items: &'a mut [T]) -> Vec<&'a mut [T]> {
        cut(items, self.0.windows(2).map(|ends| ends[1] - ends[0]))
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(8))]
struct Occurrence {
    end: u32,
    /// Once sorted, flagged at the first occurrence of each n-gram.
    suffix: NgramId,
}

pub fn count(
    text: Vec<WordId>,
    vocabulary_size: usize,
    order: usize,
    interrupt: &Interrupt,
) -> Result<Counts> {
    let (mut ngrams, mut all_occurrences) =
        group_by_word(&text[..text.len() - 1], vocabulary_size, interrupt)?;
    let (unigrams, sizes) = shard(&ngrams);
    let mut occurrences = cut(&mut all_occurrences, sizes.into_iter());
    let mut ids: Vec<AtomicU32> = text.into_iter().map(AtomicU32::new).collect();
    let mut orders = vec![unigrams];
    for length in 2..=order {
        let contexts = &orders[length - 2];
        let sizes = (contexts.cut(&mut ngrams[contexts.ids()]), &mut occurrences)
            .into_par_iter()
            .map(|(contexts, occurrences)| {
                interrupt.check().map(|()| advance(contexts, occurrences, &ids))
            })
            .collect::<Result<Vec<usize>>>()?;
        let shards = Shards(running_sums(ngrams.len(), sizes));
        // Memory peaks at the highest order, so each array goes as soon as it can.
        if length == order {
            release(std::mem::take(&mut ids));
        }
        grow(&mut ngrams, shards.ids().end)?;
        (shards.cut(&mut ngrams[shards.ids()]), shards.starts(), &occurrences)
            .into_par_iter()
            .try_for_each(|(ngrams, &first_id, occurrences)| {
                record(ngrams, first_id, occurrences, (length < order).then_some(&ids));
                interrupt.check()
            })?;
        orders.push(shards);
    }
    release(all_occurrences);
    for pair in orders.windows(2) {
        let (shorter, longer) = ngrams.split_at_mut(pair[1].ids().start);
        count_predecessors(shorter, pair[0].ids(), &longer[..pair[1].ids().len()], interrupt)?;
    }
    Ok(Counts { ngrams, orders })
}

/// Replaces the count of each of the n-grams `ids` by the number of `longer` ones that end in it.
fn count_predecessors(
    ngrams: &mut [Counted],
    ids: Range<usize>,
    longer: &[Counted],
    interrupt: &Interrupt,
) -> Result<()> {
    let predecessors = zeroed_atomics(ids.len());
    let counter = |ngram: &Counted| &predecessors[ngram.key.suffix as usize - ids.start];
    longer.par_chunks(OCCURRENCES_PER_SHARD as usize).try_for_each(|task| {
        for batch in task.chunks(64) {
            batch.iter().for_each(|ngram| prefetch(counter(ngram)));
            for ngram in batch {
                counter(ngram).fetch_add(1, Relaxed);
            }
        }
        interrupt.check()
    })?;
    (&mut ngrams[ids], &predecessors)
        .into_par_iter()
        .with_min_len(OCCURRENCES_PER_SHARD as usize)
        .for_each(|(ngram, distinct)| {
            let distinct = distinct.load(Relaxed);
            ngram.count = if distinct > 0 { distinct } else { ngram.count };
        });
    release(predecessors);
    Ok(())
}

/// The unigrams, and their occurrences word by word: a counting sort, in parts of the text.
fn group_by_word(
    text: &[WordId],
    vocabulary_size: usize,
    interrupt: &Interrupt,
) -> Result<(Vec<Counted>, Vec<Occurrence>)> {
    let part_length = (text.len().div_ceil(rayon::current_num_threads()))
        .max(vocabulary_size)
        .max(OCCURRENCES_PER_SHARD as usize);
    let parts = text.par_chunks(part_length);
    let frequencies = parts.clone().map(|part| {
        let mut frequencies = vec![0; vocabulary_size];
        part.iter().for_each(|&word| frequencies[word as usize] += 1);
        frequencies
    });
    let mut cursors: Vec<Vec<u32>> = frequencies.collect();
    // Room for longer n-grams costs nothing until it is used, and growing would leave copies behind.
    let mut unigrams = Vec::with_capacity(vocabulary_size + text.len());
    unigrams.resize(vocabulary_size, Counted::default());
    let mut start = 0;
    for (word, unigram) in unigrams.iter_mut().enumerate() {
        for cursor in cursors.iter_mut().map(|cursors| &mut cursors[word]) {
            unigram.count += *cursor;
            (*cursor, start) = (start, start + *cursor);
        }
    }
    let ends: Vec<AtomicU64> = vec![0; text.len()].into_iter().map(AtomicU64::new).collect();
    parts.zip(cursors).enumerate().try_for_each(|(number, (part, mut cursors))| {
        for (end, &word) in ((number * part_length) as u64..).zip(part) {
            interrupt.check()?;
            ends[cursors[word as usize] as usize].store(end, Relaxed);
            cursors[word as usize] += 1;
        }
        Ok(())
    })?;
    Ok((unigrams, ends.into_iter().map(|end| bytemuck::cast(end.into_inner())).collect()))
}

/// Cuts the vocabulary, and says how many occurrences each shard has.
fn shard(unigrams: &[Counted]) -> (Shards, Vec<usize>) {
    let (mut bounds, mut sizes) = (vec![0], Vec::new());
    let mut size = 0;
    for (end, unigram) in (1..).zip(unigrams) {
        size += unigram.count;
        if size >= OCCURRENCES_PER_SHARD || end == unigrams.len() {
            bounds.push(end);
            sizes.push(std::mem::take(&mut size) as usize);
        }
    }
    (Shards(bounds), sizes)
}

fn running_sums(start: usize, sizes: Vec<usize>) -> Vec<usize> {
    let mut sums = vec![start];
    sizes.into_iter().for_each(|size| sums.push(sums[sums.len() - 1] + size));
    sums
}

fn grow(ngrams: &mut Vec<Counted>, size: usize) -> Result<()> {
    if size > MAX_NGRAMS {
        return Err(Error::Input("the model is past the limit of 2^31 n-grams".into()));
    }
    let blanks = rayon::iter::repeat_n(Counted::default(), size - ngrams.len());
    ngrams.reserve_exact(blanks.len());
    trim(ngrams);
    ngrams.par_extend(blanks.with_min_len(OCCURRENCES_PER_SHARD as usize));
    Ok(())
}

/// Moves the occurrences of `contexts` one word on and sorts them. Returns the number of n-grams.
fn advance(
    contexts: &mut [Counted],
    occurrences: &mut &mut [Occurrence],
    ids: &[AtomicU32],
) -> usize {
    for occurrence in occurrences.iter_mut() {
        occurrence.end += 1;
        occurrence.suffix = ids[occurrence.end as usize].load(Relaxed);
    }
    let (mut start, mut kept, mut distinct) = (0, 0, 0);
    for context in contexts.iter_mut().filter(|context| context.count > 0) {
        let group = start..start + context.count as usize;
        start = group.end;
        // A context that ends its sentence is followed by the `<s>` of the next.
        if group.len() == 1 {
            let Occurrence { end, suffix } = occurrences[group.start];
            occurrences[kept] = Occurrence { end, suffix: suffix | FLAG };
            context.continuations = u32::from(suffix != START);
            kept += usize::from(suffix != START);
        } else if occurrences[group.start].suffix != START {
            occurrences[group.clone()].sort_unstable_by_key(|occurrence| occurrence.suffix);
            let mut previous = START;
            for at in group {
                let Occurrence { end, suffix } = occurrences[at];
                let is_first = u32::from(suffix != previous);
                occurrences[kept] = Occurrence { end, suffix: suffix | (is_first * FLAG) };
                context.continuations += is_first;
                (previous, kept) = (suffix, kept + 1);
            }
        }
        distinct += context.continuations as usize;
    }
    *occurrences = &mut std::mem::take(occurrences)[..kept];
    distinct
}

/// Fills in a shard's n-grams, and writes their ids into the text if a higher order needs them.
fn record(
    ngrams: &mut [Counted],
    first_id: usize,
    occurrences: &[Occurrence],
    ids: Option<&[AtomicU32]>,
) {
    let mut seen = 0;
    for occurrence in occurrences {
        seen += (occurrence.suffix / FLAG) as usize;
        ngrams[seen - 1].count += 1;
        ngrams[seen - 1].key.suffix = occurrence.suffix & !FLAG;
        if let Some(ids) = ids {
            ids[occurrence.end as usize].store((first_id + seen - 1) as NgramId, Relaxed);
        }
    }
}
