//! Interpolated modified Kneser-Ney estimation (Chen and Goodman 1998).

mod counting;
mod discounts;
mod smoothing;

use groundmt_text::{Corpus, CorpusBuilder, Error, Interrupt, Result, Vocabulary, WordId};
use rayon::prelude::*;

use crate::ngram::{END, MAX_NGRAMS, RESERVED, START};
use crate::{LanguageModel, MAX_ORDER};

impl LanguageModel {
    pub fn estimate(corpus: &Corpus, order: usize, interrupt: &Interrupt) -> Result<Self> {
        check_order(order)?;
        Self::from_ids(concatenate(&[corpus], interrupt)?, order, interrupt)
    }

    /// Estimates from tokenised text in blocks of whole lines. Where they are cut changes nothing.
    pub fn estimate_from_text(
        blocks: Vec<String>,
        order: usize,
        interrupt: &Interrupt,
    ) -> Result<Self> {
        check_order(order)?;
        // One part for each thread, as merging their vocabularies is serial.
        let part_length = blocks.len().div_ceil(rayon::current_num_threads()).max(1);
        let corpora = blocks.into_par_iter().chunks(part_length).map(|blocks| {
            let mut corpus = CorpusBuilder::default();
            for block in blocks {
                interrupt.check()?;
                block.lines().for_each(|line| corpus.push(line));
            }
            Ok(corpus.finish())
        });
        let corpora = corpora.collect::<Result<Vec<Corpus>>>()?;
        let text = concatenate(&corpora.iter().collect::<Vec<_>>(), interrupt)?;
        drop(corpora);
        Self::from_ids(text, order, interrupt)
    }

    fn from_ids(
        (vocabulary, text): (Vocabulary, Vec<WordId>),
        order: usize,
        interrupt: &Interrupt,
    ) -> Result<Self> {
        let counts = counting::count(text, vocabulary.len(), order, interrupt)?;
        let bigram_count = counts.orders.get(1).map_or(0, |bigrams| bigrams.ids().len());
        let ngrams = smoothing::smooth(counts, interrupt)?;
        Self::new(order, vocabulary, ngrams, bigram_count, interrupt)
    }
}

fn check_order(order: usize) -> Result<()> {
    match order {
        1..=MAX_ORDER => Ok(()),
        _ => Err(Error::Input(format!("the order must be from 1 to {MAX_ORDER}"))),
    }
}

/// All sentences between their markers, and one more `<s>`, so that every word has a successor.
fn concatenate(corpora: &[&Corpus], interrupt: &Interrupt) -> Result<(Vocabulary, Vec<WordId>)> {
    let mut vocabulary: Vocabulary = RESERVED.into_iter().collect();
    let mut new_ids: Vec<Vec<WordId>> = Vec::new();
    for corpus in corpora {
        let intern = |word| interrupt.check().map(|()| vocabulary.intern(word));
        new_ids.push(corpus.vocabulary.iter().map(intern).collect::<Result<_>>()?);
    }
    let lengths = corpora.iter().map(|c| c.sentences.items().len() + 2 * c.sentences.len());
    let length = lengths.clone().sum::<usize>();
    if vocabulary.len() == RESERVED.len() {
        return Err(Error::Input("there are no words to train a language model on".into()));
    }
    if length >= MAX_NGRAMS {
        return Err(Error::Input("the text is past the limit of 2^31 words".into()));
    }

    let mut text = vec![0; length + 1];
    text[length] = START;
    (cut(&mut text, lengths), corpora, new_ids).into_par_iter().try_for_each(
        |(mut text, corpus, new_ids)| {
            for sentence in corpus.sentences.iter() {
                interrupt.check()?;
                let marked = text.split_off_mut(..sentence.len() + 2).expect("counted above");
                (marked[0], marked[sentence.len() + 1]) = (START, END);
                for (id, &word) in marked[1..].iter_mut().zip(sentence) {
                    *id = new_ids[word as usize];
                }
            }
            Ok(())
        },
    )?;
    Ok((vocabulary, text))
}

/// Consecutive parts of the given lengths.
fn cut<T>(mut items: &mut [T], lengths: impl Iterator<Item = usize>) -> Vec<&mut [T]> {
    lengths.map(|length| items.split_off_mut(..length).expect("the parts fit")).collect()
}
