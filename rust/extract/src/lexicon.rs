//! Word translation probabilities: relative counts of links, with unaligned words linked to NULL.

use bytemuck::{Pod, Zeroable};
use groundmt_grammar::Symbol;
use groundmt_text::storage::{Array, Reader, Writer};
use groundmt_text::{Corpus, Interrupt, Link, Ragged, Result, WordId};
use rayon::prelude::*;
use smallvec::SmallVec;

use crate::buckets::Buckets;
use crate::pair_table::PairTable;

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Probabilities {
    pub source_given_target: f32,
    pub target_given_source: f32,
}

pub struct Lexicon {
    /// For a source and a target word; zeros if they were never linked.
    linked: PairTable<Probabilities>,
    source_given_null: Array<f32>,
    target_given_null: Array<f32>,
}

impl Lexicon {
    pub fn new(
        sources: &Corpus,
        targets: &Corpus,
        links: &Ragged<Link>,
        interrupt: &Interrupt,
    ) -> Result<Self> {
        let source_counts = LinkCounts::new(sources, links, |link| link.source, interrupt)?;
        let target_counts = LinkCounts::new(targets, links, |link| link.target, interrupt)?;
        let pairs = sources.sentences.iter().zip(targets.sentences.iter()).zip(links.iter());
        let linked_words = pairs.map(|((source, target), links)| {
            links.iter().map(|link| (source[link.source as usize], target[link.target as usize]))
        });
        let mut buckets = Buckets::new(sources.vocabulary.len(), linked_words, interrupt)?;
        buckets.par_iter_mut().try_for_each(|targets| {
            targets.sort_unstable();
            interrupt.check()
        })?;

        let mut linked = PairTable::default();
        for (range, &source_total) in buckets.ranges().zip(&source_counts.all) {
            interrupt.check()?;
            linked.push_row(buckets.values[range].chunk_by(PartialEq::eq).map(|run| {
                let count = run.len() as f32;
                let source_given_target = count / target_counts.all[run[0] as usize] as f32;
                let target_given_source = count / source_total as f32;
                (run[0], Probabilities { source_given_target, target_given_source })
            }));
        }
        Ok(Self {
            linked,
            source_given_null: source_counts.given_null(),
            target_given_null: target_counts.given_null(),
        })
    }

    /// For each side, -log10 of the product of each word's best probability given the other side's
    /// words and NULL. None is zero: a word's link, or its lack of one, was counted.
    pub fn best_costs(&self, source: &[WordId], target: &[Symbol]) -> (f32, f32) {
        let mut source_best: SmallVec<[f32; 8]> =
            source.iter().map(|&word| self.source_given_null[word as usize]).collect();
        let mut target_weight = 0.0;
        for &symbol in target {
            let Symbol::Word(target_word) = symbol else { continue };
            let mut target_best = self.target_given_null[target_word as usize];
            for (&source_word, source_best) in source.iter().zip(&mut source_best) {
                let probabilities = self.linked.get(source_word, target_word);
                *source_best = source_best.max(probabilities.source_given_target);
                target_best = target_best.max(probabilities.target_given_source);
            }
            target_weight -= target_best.log10();
        }
        (source_best.iter().fold(0.0, |weight, best| weight - best.log10()), target_weight)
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
                let probabilities = self.linked.get(source, target);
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
        self.linked.fits(source_words)
            && self.source_given_null.len() == source_words
            && self.target_given_null.len() == target_words
    }

    pub fn write(&self, writer: &mut Writer) -> Result<()> {
        self.linked.write(writer)?;
        writer.array(&self.source_given_null)?;
        writer.array(&self.target_given_null)
    }

    pub fn read(reader: &mut Reader) -> Result<Self> {
        Ok(Self {
            linked: PairTable::read(reader)?,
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
    fn new(
        side: &Corpus,
        links: &Ragged<Link>,
        position: impl Fn(&Link) -> u16,
        interrupt: &Interrupt,
    ) -> Result<Self> {
        let mut all = vec![0; side.vocabulary.len()];
        let mut to_null = all.clone();
        let mut degrees = Vec::new();
        for (words, links) in side.sentences.iter().zip(links.iter()) {
            interrupt.check()?;
            degrees.clear();
            degrees.resize(words.len(), 0);
            links.iter().for_each(|link| degrees[position(link) as usize] += 1);
            for (&word, &degree) in words.iter().zip(&degrees) {
                all[word as usize] += u32::max(degree, 1);
                to_null[word as usize] += u32::from(degree == 0);
            }
        }
        Ok(Self { all, to_null })
    }

    fn given_null(&self) -> Array<f32> {
        let total = self.to_null.iter().sum::<u32>().max(1) as f32;
        self.to_null.iter().map(|&count| count as f32 / total).collect::<Vec<_>>().into()
    }
}
