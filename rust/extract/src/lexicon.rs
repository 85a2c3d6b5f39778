//! Word translation probabilities: relative counts of links, with unaligned words linked to NULL.

use bytemuck::{Pod, Zeroable};
use groundmt_grammar::Symbol;
use groundmt_text::storage::{Array, Reader, Writer};
use groundmt_text::{Corpus, Interrupt, Link, Ragged, Result, WordId};
use rayon::prelude::*;
use smallvec::SmallVec;

use crate::buckets::Buckets;

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Probabilities {
    pub source_given_target: f32,
    pub target_given_source: f32,
}

pub struct Lexicon {
    /// For each source word, the target words linked to it, sorted.
    translations: Ragged<WordId>,
    /// One for each item of `translations`.
    probabilities: Array<Probabilities>,
    pub source_given_null: Array<f32>,
    pub target_given_null: Array<f32>,
}

impl Lexicon {
    pub fn new(
        sources: &Corpus,
        targets: &Corpus,
        links: &Ragged<Link>,
        interrupt: &Interrupt,
    ) -> Result<Self> {
        let source_counts = LinkCounts::new(sources, links, |link| link.source);
        let target_counts = LinkCounts::new(targets, links, |link| link.target);
        interrupt.check()?;
        let pairs = sources.sentences.iter().zip(targets.sentences.iter()).zip(links.iter());
        let linked_words = pairs.flat_map(|((source, target), links)| {
            links.iter().map(|link| (source[link.source as usize], target[link.target as usize]))
        });
        let mut buckets = Buckets::new(sources.vocabulary.len(), linked_words);
        buckets.par_iter_mut().try_for_each(|targets| {
            targets.sort_unstable();
            interrupt.check()
        })?;

        let mut translations = Ragged::default();
        let mut probabilities = Vec::new();
        for (ends, &source_total) in buckets.bounds.windows(2).zip(&source_counts.all) {
            for run in buckets.values[ends[0] as usize..ends[1] as usize].chunk_by(PartialEq::eq) {
                translations.push_item(run[0]);
                let count = run.len() as f32;
                probabilities.push(Probabilities {
                    source_given_target: count / target_counts.all[run[0] as usize] as f32,
                    target_given_source: count / source_total as f32,
                });
            }
            translations.end_row();
        }
        Ok(Self {
            translations,
            probabilities: probabilities.into(),
            source_given_null: source_counts.given_null(),
            target_given_null: target_counts.given_null(),
        })
    }

    /// Zeros for words that were never linked.
    #[inline]
    pub fn get(&self, source: WordId, target: WordId) -> Probabilities {
        let row = self.translations.range(source as usize);
        let found = self.translations.items()[row.clone()].binary_search(&target);
        found.map_or_else(|_| Probabilities::default(), |at| self.probabilities[row.start + at])
    }

    /// The logs of a rule's lexical weights (Koehn, Och and Marcu 2003): the product of each word's
    /// mean probability given the words it is linked to, or else given NULL. `links` count gaps.
    pub fn log_weights(
        &self,
        source: &[Symbol],
        target: &[Symbol],
        links: &[Link],
    ) -> Probabilities {
        // For each position, the sum of its links' probabilities, and their number.
        let [mut of_sources, mut of_targets] = [source, target]
            .map(|side| SmallVec::<[(f32, f32); 16]>::from_elem((0.0, 0.0), side.len()));
        let add =
            |(sum, count): &mut (f32, f32), term| (*sum, *count) = (*sum + term, *count + 1.0);
        for link in links {
            let (from, to) = (link.source as usize, link.target as usize);
            if let (Some(source), Some(target)) = (source[from].word(), target[to].word()) {
                let probabilities = self.get(source, target);
                add(&mut of_sources[from], probabilities.source_given_target);
                add(&mut of_targets[to], probabilities.target_given_source);
            }
        }
        let weight = |side: &[Symbol], sums: &[(f32, f32)], given_null: &[f32]| {
            let means = side.iter().zip(sums).filter_map(|(symbol, &(sum, count))| {
                let word = symbol.word()?;
                Some(if count > 0.0 { sum / count } else { given_null[word as usize] })
            });
            means.map(f32::ln).sum()
        };
        Probabilities {
            source_given_target: weight(source, &of_sources, &self.source_given_null),
            target_given_source: weight(target, &of_targets, &self.target_given_null),
        }
    }

    pub fn fits(&self, source_words: usize, target_words: usize) -> bool {
        [self.translations.len(), self.source_given_null.len()] == [source_words; 2]
            && self.target_given_null.len() == target_words
            && self.probabilities.len() == self.translations.items().len()
    }

    pub fn write(&self, writer: &mut Writer) -> Result<()> {
        self.translations.write(writer)?;
        writer.array(&self.probabilities)?;
        writer.array(&self.source_given_null)?;
        writer.array(&self.target_given_null)
    }

    pub fn read(reader: &mut Reader) -> Result<Self> {
        Ok(Self {
            translations: Ragged::read(reader)?,
            probabilities: reader.array()?,
            source_given_null: reader.array()?,
            target_given_null: reader.array()?,
        })
    }
}

/// How often each word of one side is linked.
struct LinkCounts {
    all: Vec<u32>,
    to_null: Vec<u32>,
}

impl LinkCounts {
    fn new(side: &Corpus, links: &Ragged<Link>, position: impl Fn(&Link) -> u16) -> Self {
        let mut all = vec![0; side.vocabulary.len()];
        let mut to_null = all.clone();
        let mut degrees = Vec::new();
        for (words, links) in side.sentences.iter().zip(links.iter()) {
            degrees.clear();
            degrees.resize(words.len(), 0);
            links.iter().for_each(|link| degrees[position(link) as usize] += 1);
            for (&word, &degree) in words.iter().zip(&degrees) {
                all[word as usize] += u32::max(degree, 1);
                to_null[word as usize] += u32::from(degree == 0);
            }
        }
        Self { all, to_null }
    }

    fn given_null(&self) -> Array<f32> {
        let total = self.to_null.iter().sum::<u32>().max(1) as f32;
        self.to_null.iter().map(|&count| count as f32 / total).collect::<Vec<_>>().into()
    }
}
