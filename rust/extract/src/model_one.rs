//! IBM Model 1 (Brown et al. 1993), to score a rule's words without regard to its links.

use groundmt_grammar::Symbol;
use groundmt_text::storage::{Array, Reader, Writer};
use groundmt_text::{Corpus, Interrupt, Ragged, Result, WordId};

use crate::buckets::Buckets;

const ITERATIONS: usize = 5;
/// Work on a pair grows with the product of its lengths, so longer sentences are left out.
const LONGEST_SENTENCE: usize = 1000;
/// Smaller probabilities given a word count as 0, which leaves few of the pairs that ever meet.
const WORTH_KEEPING: f32 = 1e-4;
const LEAST_MEAN: f32 = 1e-7;

/// The probabilities of one side's words given the other side's.
pub struct ModelOne {
    /// For each given word and then for NULL, its translations, sorted.
    translations: Ragged<WordId>,
    /// One for each item of `translations`.
    probabilities: Array<f32>,
}

impl ModelOne {
    pub fn train(given: &Corpus, predicted: &Corpus, interrupt: &Interrupt) -> Result<Self> {
        let null = given.vocabulary.len() as WordId;
        let fits = |words: &[WordId]| (1..=LONGEST_SENTENCE).contains(&words.len());
        let pairs = (0..).zip(given.sentences.iter().zip(predicted.sentences.iter()));
        let pairs = pairs.filter(|(_, (given, predicted))| fits(given) && fits(predicted));
        let occurrences = pairs.flat_map(|(pair, (words, _))| {
            words.iter().copied().chain([null]).map(move |word| (word, pair))
        });
        let occurrences = Buckets::new(null as usize + 1, occurrences);
        let pairs_by_word = || {
            let ends = occurrences.bounds.windows(2);
            ends.map(|ends| &occurrences.values[ends[0] as usize..ends[1] as usize])
        };

        let mut training = Training::new(predicted);
        for iteration in 0..ITERATIONS {
            let mut totals = vec![0.0; predicted.sentences.items().len()];
            for pairs in pairs_by_word() {
                training.estimate(pairs, iteration, interrupt)?;
                training.add_to(&mut totals, pairs);
            }
            for (inverses, total) in training.inverse_totals.iter_mut().zip(totals) {
                inverses[iteration] = total.recip();
            }
        }

        let (mut translations, mut probabilities) = (Ragged::default(), Vec::new());
        for (given, pairs) in (0..).zip(pairs_by_word()) {
            training.estimate(pairs, ITERATIONS, interrupt)?;
            training.met.sort_unstable();
            for &word in &training.met {
                let probability = training.probabilities[word as usize] as f32;
                if probability >= WORTH_KEEPING || given == null {
                    translations.push_item(word);
                    probabilities.push(probability);
                }
            }
            translations.end_row();
        }
        Ok(Self { translations, probabilities: probabilities.into() })
    }

    /// The log of the product, over the `predicted` words, of their mean probability given each of
    /// the `given` words and NULL. Gaps are skipped.
    pub fn score(&self, given: &[Symbol], predicted: &[Symbol]) -> f32 {
        let null = self.translations.len() as WordId - 1;
        let given = || given.iter().filter_map(Symbol::word).chain([null]);
        let count = given().count() as f32;
        let mean = |word| given().map(|given| self.get(given, word)).sum::<f32>() / count;
        predicted.iter().filter_map(Symbol::word).map(|word| mean(word).max(LEAST_MEAN).ln()).sum()
    }

    #[inline]
    fn get(&self, given: WordId, word: WordId) -> f32 {
        let row = self.translations.range(given as usize);
        let found = self.translations.items()[row.clone()].binary_search(&word);
        found.map_or(0.0, |at| self.probabilities[row.start + at])
    }

    pub fn fits(&self, given_words: usize) -> bool {
        self.translations.len() == given_words + 1
            && self.probabilities.len() == self.translations.items().len()
    }

    pub fn write(&self, writer: &mut Writer) -> Result<()> {
        self.translations.write(writer)?;
        writer.array(&self.probabilities)
    }

    pub fn read(reader: &mut Reader) -> Result<Self> {
        Ok(Self { translations: Ragged::read(reader)?, probabilities: reader.array()? })
    }
}

/// EM for one given word at a time, without a table of all the pairs of words that meet.
///
/// An iteration multiplies t(e|f) by the sum of 1 / Σ t(e|f') over the places where e meets f, and
/// normalises. So those inverse totals, one for each place and iteration, determine every t.
struct Training<'a> {
    sentences: &'a Ragged<WordId>,
    inverse_totals: Vec<[f32; ITERATIONS]>,
    // For the given word in hand. The first two are indexed by the predicted word.
    factors: Vec<Option<[f64; ITERATIONS]>>,
    probabilities: Vec<f64>,
    met: Vec<WordId>,
}

impl<'a> Training<'a> {
    fn new(predicted: &'a Corpus) -> Self {
        Self {
            sentences: &predicted.sentences,
            inverse_totals: vec![[0.0; ITERATIONS]; predicted.sentences.items().len()],
            factors: vec![None; predicted.vocabulary.len()],
            probabilities: vec![1.0; predicted.vocabulary.len()],
            met: Vec::new(),
        }
    }

    /// Sets the probabilities given the word that occurs in `pairs`, after some `iterations`.
    fn estimate(&mut self, pairs: &[u32], iterations: usize, interrupt: &Interrupt) -> Result<()> {
        self.met.clear();
        if iterations == 0 {
            // They start out equal.
            return interrupt.check();
        }
        for &pair in pairs {
            interrupt.check()?;
            let inverse_totals = &self.inverse_totals[self.sentences.range(pair as usize)];
            for (&word, inverses) in self.sentences[pair as usize].iter().zip(inverse_totals) {
                let factors = self.factors[word as usize].get_or_insert_with(|| {
                    self.met.push(word);
                    [0.0; ITERATIONS]
                });
                factors.iter_mut().zip(inverses).for_each(|(sum, &term)| *sum += f64::from(term));
            }
        }
        let mut total = 0.0;
        for &word in &self.met {
            let factors = self.factors[word as usize].take().unwrap_or_default();
            self.probabilities[word as usize] = factors[..iterations].iter().product();
            total += self.probabilities[word as usize];
        }
        self.met.iter().for_each(|&word| self.probabilities[word as usize] /= total);
        Ok(())
    }

    fn add_to(&self, totals: &mut [f32], pairs: &[u32]) {
        for &pair in pairs {
            let totals = &mut totals[self.sentences.range(pair as usize)];
            for (total, &word) in totals.iter_mut().zip(&self.sentences[pair as usize]) {
                *total += self.probabilities[word as usize] as f32;
            }
        }
    }
}
