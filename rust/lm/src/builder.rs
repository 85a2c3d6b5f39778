//! Builds a model from a list of n-grams with their weights, the shorter ones first.

use groundmt_text::memory::prefetch;
use groundmt_text::{Interrupt, Result, Vocabulary, WordId};
use smallvec::SmallVec;

use crate::LanguageModel;
use crate::continuations::Continuations;
use crate::ngram::{IMPOSSIBLE, Key, MAX_NGRAMS, Ngram, NgramId, RESERVED, ROOT, Weight};

/// An error says what is wrong with the n-gram.
type Outcome = std::result::Result<(), &'static str>;

const TWICE: &str = "is listed twice";
const TOO_MANY: &str = "is past the limit of 2^31 n-grams";
const TOO_LARGE: &str = "has backoff weights that add up to more than 2000";

/// A header's count is believed up to this many times the n-grams that have really been read.
const CREDIBLE_GROWTH: usize = 32;

#[derive(Clone, Copy)]
pub struct Weights {
    pub probability: Weight,
    pub backoff: Weight,
}

/// An n-gram of two or more words, on its way into the model.
pub struct Entry {
    words: SmallVec<[WordId; 6]>,
    weights: Weights,
    /// With `ROOT` for a part that has not been found.
    key: Key,
}

impl Entry {
    pub fn new(words: &[WordId], weights: Weights) -> Self {
        Self {
            key: Key { context: words[0], suffix: ROOT },
            words: SmallVec::from_slice(words),
            weights,
        }
    }
}

pub struct Builder {
    pub vocabulary: Vocabulary,
    ngrams: Vec<Ngram>,
    /// For each length up to the order.
    ids: Vec<Continuations>,
    marker_is_listed: [bool; RESERVED.len()],
}

impl Builder {
    pub fn new(order: usize) -> Self {
        let mut ngrams = vec![Ngram::new(Key::default(), IMPOSSIBLE, 0); RESERVED.len()];
        ngrams[ROOT as usize] = Ngram::default();
        Self {
            vocabulary: RESERVED.into_iter().collect(),
            ngrams,
            ids: vec![Continuations::with_capacity(0); order + 1],
            marker_is_listed: Default::default(),
        }
    }

    pub fn add_word(&mut self, word: &str, weights: Weights) -> Outcome {
        let id = self.vocabulary.intern(word);
        match self.marker_is_listed.get_mut(id as usize) {
            Some(is_listed @ false) => *is_listed = true,
            _ if (id as usize) < self.ngrams.len() => return Err(TWICE),
            _ if id as usize >= MAX_NGRAMS => return Err(TOO_MANY),
            _ => self.ngrams.push(Ngram::default()),
        }
        self.set_weights(id, 1, weights)
    }

    /// Makes room for the n-grams of an order, before the first is added.
    pub fn reserve(&mut self, length: usize, count: usize) {
        if self.ids[length].len() == 0 {
            self.ids[length] =
                Continuations::with_capacity(count.min(CREDIBLE_GROWTH * self.ngrams.len()));
        }
    }

    /// Looks up contexts and suffixes, a word at a time, so that no search waits for another.
    pub fn locate(&self, entries: &mut [Entry], length: usize) {
        for (last, ids) in (1..length - 1).zip(&self.ids[2..]) {
            entries.iter().for_each(|entry| ids.prefetch(entry.key.context, entry.words[last]));
            for Entry { words, key, .. } in &mut *entries {
                key.context = ids.find(key.context, words[last]);
            }
        }
        let ids = &self.ids[length - 1];
        entries.iter().for_each(|entry| prefetch(&self.ngrams[entry.key.context as usize]));
        for Entry { words, key, .. } in &mut *entries {
            // For now, the context of the suffix.
            key.suffix = self.ngrams[key.context as usize].key().suffix;
            ids.prefetch(key.suffix, words[length - 1]);
        }
        for Entry { words, key, .. } in entries {
            key.suffix =
                if length == 2 { words[1] } else { ids.find(key.suffix, words[length - 1]) };
        }
    }

    /// Fetches what adding a located entry will read.
    pub fn prefetch(&self, Entry { words, key, .. }: &Entry) {
        self.ids[words.len()].prefetch(key.context, words[words.len() - 1]);
        prefetch(&self.ngrams[key.context as usize]);
        prefetch(&self.ngrams[key.suffix as usize]);
    }

    pub fn add(&mut self, Entry { words, weights, key }: &Entry) -> Outcome {
        let (length, word, mut key) = (words.len(), words[words.len() - 1], *key);
        if self.ngrams.len() + length * length > MAX_NGRAMS {
            return Err(TOO_MANY);
        }
        if key.suffix == ROOT {
            key.context = (1..)
                .zip(&words[..length - 1])
                .fold(ROOT, |id, (length, &word)| self.intern(id, word, length));
            key.suffix =
                self.intern(self.ngrams[key.context as usize].key().suffix, word, length - 1);
        }
        if self.ids[length].find(key.context, word) != ROOT {
            return Err(TWICE);
        }
        let id = self.push(key, word, length);
        self.set_weights(id, length, *weights)
    }

    pub fn finish(self, interrupt: &Interrupt) -> Result<LanguageModel> {
        let (order, bigram_count) = (self.order(), self.ids.get(2).map_or(0, Continuations::len));
        drop(self.ids);
        LanguageModel::new(order, self.vocabulary, self.ngrams, bigram_count, interrupt)
    }

    fn order(&self) -> usize {
        self.ids.len() - 1
    }

    fn set_weights(&mut self, id: NgramId, length: usize, weights: Weights) -> Outcome {
        let backoff = if length < self.order() { weights.backoff } else { 0 };
        let context = self.ngrams[self.ngrams[id as usize].key().context as usize];
        let ngram = &mut self.ngrams[id as usize];
        ngram.probability = weights.probability.checked_sub(context.backoffs).ok_or(TOO_LARGE)?;
        ngram.backoffs = ngram.backoffs.checked_add(backoff).ok_or(TOO_LARGE)?;
        ngram.mark_right(backoff != 0);
        Ok(())
    }

    /// Fills the gaps that pruning leaves.
    fn intern(&mut self, context: NgramId, word: WordId, length: usize) -> NgramId {
        if context == ROOT {
            return word;
        }
        match self.ids[length].find(context, word) {
            ROOT => {
                let shorter = self.ngrams[context as usize].key().suffix;
                let suffix = self.intern(shorter, word, length - 1);
                self.push(Key { context, suffix }, word, length)
            }
            id => id,
        }
    }

    /// The new n-gram has its suffix's weights, with which it changes no score.
    fn push(&mut self, key: Key, word: WordId, length: usize) -> NgramId {
        let ngrams = &mut self.ngrams;
        let Ngram { probability, backoffs, .. } = ngrams[key.suffix as usize];
        ngrams[key.context as usize].mark_right(true);
        ngrams[key.suffix as usize].mark_left(true);
        let id = ngrams.len() as NgramId;
        ngrams.push(Ngram::new(key, probability, backoffs));
        self.ids[length].insert(key.context, word, id);
        id
    }
}
