//! IBM Model 1 (Brown et al. 1993), to score a rule's words without regard to its links.

use std::ops::Range;

use groundmt_grammar::Symbol;
use groundmt_text::memory::{self, large_vec};
use groundmt_text::storage::{Reader, Writer};
use groundmt_text::{Corpus, Interrupt, Ragged, Result, WordId};

use crate::buckets::Buckets;
use crate::pair_table::PairTable;
use crate::prefetch::{prefetch, prefetch_all};

const ITERATIONS: usize = 5;
/// Work on a pair grows with the product of its lengths, so longer sentences are left out.
const LONGEST_SENTENCE: usize = 1000;
/// Smaller probabilities given a word count as 0, which leaves few of the pairs that ever meet.
const WORTH_KEEPING: f32 = 1e-4;
const LEAST_MEAN: f32 = 1e-7;
/// How many occurrences ahead a sentence is prefetched.
const AHEAD: usize = 3;

/// The probabilities of one side's words given the other side's. The last row is NULL's.
pub struct ModelOne(PairTable<f32>);

impl ModelOne {
    pub fn train(given: &Corpus, predicted: &Corpus, interrupt: &Interrupt) -> Result<Self> {
        let null = given.vocabulary.len() as WordId;
        let fits = |words: &[WordId]| (1..=LONGEST_SENTENCE).contains(&words.len());
        let pairs = (0..).zip(given.sentences.iter().zip(predicted.sentences.iter()));
        let pairs = pairs.filter(|(_, (given, predicted))| fits(given) && fits(predicted));
        let occurrences = pairs.map(|(pair, (words, _))| {
            words.iter().copied().chain([null]).map(move |word| (word, pair))
        });
        let occurrences = Buckets::new(null as usize + 1, occurrences, interrupt)?;

        let mut training = Training::new(predicted, &occurrences.values);
        for iteration in 0..ITERATIONS {
            for of_word in occurrences.ranges() {
                training.estimate(of_word.clone(), iteration, interrupt)?;
                training.add_to_totals(of_word, iteration, interrupt)?;
            }
            let totals = training.inverse_totals.iter_mut().map(|totals| &mut totals[iteration]);
            totals.for_each(|total| *total = total.recip());
        }

        let (mut table, mut kept) = (PairTable::default(), Vec::new());
        for (given, of_word) in (0..).zip(occurrences.ranges()) {
            let met = training.estimate(of_word, ITERATIONS, interrupt)?;
            let entry = |&word: &WordId| (word, training.probabilities[word as usize]);
            kept.extend(training.met[..met].iter().map(entry));
            kept.retain(|&(_, probability)| probability >= WORTH_KEEPING || given == null);
            kept.sort_unstable_by_key(|&(word, _)| word);
            table.push_row(kept.drain(..));
        }
        Ok(Self(table))
    }

    /// The log of the product, over the `predicted` words, of their mean probability given each of
    /// the `given` words and NULL. Gaps are skipped.
    pub fn score(&self, given: &[Symbol], predicted: &[Symbol]) -> f32 {
        let null = self.0.rows() as WordId - 1;
        let given = || given.iter().filter_map(Symbol::word).chain([null]);
        let count = given().count() as f32;
        let mean = |word| given().map(|given| self.0.get(given, word)).sum::<f32>() / count;
        predicted.iter().filter_map(Symbol::word).map(|word| mean(word).max(LEAST_MEAN).ln()).sum()
    }

    pub fn fits(&self, given_words: usize) -> bool {
        self.0.fits(given_words + 1)
    }

    pub fn write(&self, writer: &mut Writer) -> Result<()> {
        self.0.write(writer)
    }

    pub fn read(reader: &mut Reader) -> Result<Self> {
        PairTable::read(reader).map(Self)
    }
}

/// EM for one given word at a time, without a table of all the pairs of words that meet.
///
/// An iteration multiplies t(e|f) by the sum of 1 / Σ t(e|f') over the places where e meets f, and
/// normalises. So those inverse totals, one for each place and iteration, determine every t.
struct Training<'a> {
    sentences: &'a Ragged<WordId>,
    /// The sentence pair of each occurrence of a given word, in the order of those words.
    pairs: &'a [u32],
    /// Those of the current iteration are still being summed, and not yet inverted.
    inverse_totals: Vec<[f32; ITERATIONS]>,
    // For the given word in hand. The first two are indexed by the predicted word.
    factors: Vec<[f64; ITERATIONS]>,
    probabilities: Vec<f32>,
    /// Starts with the words that it meets.
    met: Vec<WordId>,
}

impl<'a> Training<'a> {
    fn new(predicted: &'a Corpus, pairs: &'a [u32]) -> Self {
        let mut inverse_totals = large_vec(predicted.sentences.items().len());
        inverse_totals.resize(predicted.sentences.items().len(), [0.0; ITERATIONS]);
        Self {
            sentences: &predicted.sentences,
            pairs,
            inverse_totals,
            factors: vec![[0.0; ITERATIONS]; predicted.vocabulary.len()],
            probabilities: vec![1.0; predicted.vocabulary.len()],
            met: vec![0; predicted.vocabulary.len() + 1],
        }
    }

    /// Sets the probabilities given the word with these `occurrences`, after some `iterations`.
    /// Returns how many words it meets.
    fn estimate(
        &mut self,
        occurrences: Range<usize>,
        iterations: usize,
        interrupt: &Interrupt,
    ) -> Result<usize> {
        if iterations == 0 {
            // They start out equal.
            return Ok(0);
        }
        let mut count = 0;
        for occurrence in occurrences {
            interrupt.check()?;
            let places = self.places_of(occurrence);
            let words = &self.sentences.items()[places.clone()];
            let (all_factors, met) = (&mut self.factors[..], &mut self.met[..]);
            for (&word, inverses) in words.iter().zip(&self.inverse_totals[places]) {
                let factors = &mut all_factors[word as usize];
                // A branch on whether the word is new would often be mispredicted.
                met[count] = word;
                count += usize::from(factors[0] == 0.0);
                factors.iter_mut().zip(inverses).for_each(|(sum, &term)| *sum += f64::from(term));
            }
        }
        let product = |factors: [f64; ITERATIONS]| factors[..iterations].iter().product::<f64>();
        let met = self.met[..count].iter().map(|&word| word as usize);
        let total: f64 = met.clone().map(|word| product(self.factors[word])).sum();
        for word in met {
            let factors = std::mem::take(&mut self.factors[word]);
            self.probabilities[word] = (product(factors) / total) as f32;
        }
        Ok(count)
    }

    fn add_to_totals(
        &mut self,
        occurrences: Range<usize>,
        iteration: usize,
        interrupt: &Interrupt,
    ) -> Result<()> {
        for occurrence in occurrences {
            interrupt.check()?;
            let places = self.places_of(occurrence);
            let words = &self.sentences.items()[places.clone()];
            for (&word, totals) in words.iter().zip(&mut self.inverse_totals[places]) {
                totals[iteration] += self.probabilities[word as usize];
            }
        }
        Ok(())
    }

    /// The predicted words that an occurrence meets. Starts to load those of the next ones.
    #[inline]
    fn places_of(&self, occurrence: usize) -> Range<usize> {
        if let Some(&later) = self.pairs.get(occurrence + 2 * AHEAD) {
            memory::prefetch(&self.sentences.bounds()[later as usize]);
            let soon = self.sentences.range(self.pairs[occurrence + AHEAD] as usize);
            prefetch(&self.sentences.items()[soon.clone()]);
            prefetch_all(&self.inverse_totals[soon]);
        }
        self.sentences.range(self.pairs[occurrence] as usize)
    }
}
