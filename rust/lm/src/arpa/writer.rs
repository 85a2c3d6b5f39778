use std::fmt::Write;
use std::sync::Arc;

use groundmt_text::{Interrupt, Result, WordId};
use rayon::prelude::*;

use super::looks_like_marker;
use crate::LanguageModel;
use crate::ngram::{END, NgramId, ROOT, WEIGHT_SCALE};

const NGRAMS_PER_TASK: usize = 1 << 12;
const NGRAMS_PER_PIECE: usize = 1 << 16;

/// Yields a model's ARPA text piece by piece.
pub struct ArpaWriter {
    model: Arc<LanguageModel>,
    /// The ids of each order, from 0.
    orders: Vec<Vec<NgramId>>,
    last_words: Vec<WordId>,
    /// The order being written, and how many of its n-grams are done.
    length: usize,
    written: usize,
}

impl ArpaWriter {
    pub fn new(model: Arc<LanguageModel>, interrupt: &Interrupt) -> Result<Self> {
        let mut orders = vec![Vec::new(); model.order() + 1];
        let (mut lengths, mut last_words) = (vec![0_u8], vec![ROOT]);
        for id in 1..model.ngrams.len() as NgramId {
            interrupt.check()?;
            let suffix = model.suffix(id);
            let length = (lengths[suffix as usize] + 1).min(model.order() as u8);
            lengths.push(length);
            last_words.push(if suffix == ROOT { id } else { last_words[suffix as usize] });
            orders[length as usize].push(id);
        }
        Ok(Self { model, orders, last_words, length: 0, written: 0 })
    }

    fn header(&self) -> String {
        let counts = self.orders.iter().enumerate().skip(1);
        let counts = counts.map(|(length, ids)| format!("ngram {length}={}\n", ids.len()));
        format!("\\data\\\n{}", counts.collect::<String>())
    }

    fn lines(&self, ids: &[NgramId]) -> String {
        let (model, mut text) = (&self.model, String::new());
        let mut words = vec![ROOT; self.length];
        for &id in ids {
            let ngram = model.ngram(id);
            let mut prefix = id;
            for word in words.iter_mut().rev() {
                (*word, prefix) = (self.last_words[prefix as usize], model.context(prefix.max(1)));
            }
            let context_backoffs = model.ngram(ngram.key().context).backoffs;
            push_weight(&mut text, ngram.probability.wrapping_add(context_backoffs));
            for (position, &word) in words.iter().enumerate() {
                text.push(if position == 0 { '\t' } else { ' ' });
                self.push_word(&mut text, word);
            }
            if self.length < model.order() {
                text.push('\t');
                let suffix_backoffs = model.ngram(ngram.key().suffix).backoffs;
                push_weight(&mut text, ngram.backoffs.wrapping_sub(suffix_backoffs));
            }
            text.push('\n');
        }
        text
    }

    fn push_word(&self, text: &mut String, id: WordId) {
        let vocabulary = &self.model.vocabulary;
        let word = vocabulary.word(id.min(vocabulary.len() as WordId - 1));
        if id > END && looks_like_marker(word) {
            text.push('\\');
        }
        text.push_str(word.trim_ascii_start());
    }
}

impl Iterator for ArpaWriter {
    type Item = String;

    fn next(&mut self) -> Option<String> {
        let ids = &self.orders.get(self.length)?[self.written..];
        let (ids, rest) = ids.split_at(ids.len().min(NGRAMS_PER_PIECE));
        let mut text = match self.length {
            0 => self.header(),
            _ => ids.par_chunks(NGRAMS_PER_TASK).map(|ids| self.lines(ids)).collect(),
        };
        self.written += ids.len();
        if rest.is_empty() {
            (self.length, self.written) = (self.length + 1, 0);
            text += &match self.length {
                length if length > self.model.order() => "\n\\end\\\n".into(),
                length => format!("\n\\{length}-grams:\n"),
            };
        }
        Some(text)
    }
}

fn push_weight(text: &mut String, weight: i32) {
    const SCALE: u32 = WEIGHT_SCALE as u32;
    let (sign, size) = (if weight < 0 { "-" } else { "" }, weight.unsigned_abs());
    match size {
        0 => text.push('0'),
        _ => write!(text, "{sign}{}.{:06}", size / SCALE, size % SCALE).expect("a string has room"),
    }
}
