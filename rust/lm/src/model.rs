//! The query structure, which is the same in memory and in a binary file.

use std::path::Path;

use groundmt_text::memory::trim;
use groundmt_text::storage::{Array, Format, Reader, Writer};
use groundmt_text::{Interrupt, Result, Vocabulary, WordCache, WordId};

use crate::index::Index;
use crate::ngram::{END, Ngram, NgramId, RESERVED, ROOT};

pub const MAX_ORDER: usize = 64;

const FORMAT: Format = Format { tag: b"NGRAM-LM", name: "language model", version: 2 };

/// A backoff n-gram model. All scores are log10 probabilities.
#[derive(Debug)]
pub struct LanguageModel {
    order: usize,
    pub(crate) vocabulary: Vocabulary,
    pub(crate) ngrams: Array<Ngram>,
    pub(crate) index: Index,
    pub(crate) word_cache: WordCache,
}

impl LanguageModel {
    pub(crate) fn new(
        order: usize,
        vocabulary: Vocabulary,
        ngrams: Vec<Ngram>,
        bigram_count: usize,
        interrupt: &Interrupt,
    ) -> Result<Self> {
        trim(&ngrams);
        let index = Index::new(&ngrams, vocabulary.len(), bigram_count, interrupt)?;
        Ok(Self {
            order,
            vocabulary,
            ngrams: ngrams.into(),
            index,
            word_cache: WordCache::default(),
        })
    }

    /// Maps a file that [`Self::save`] wrote.
    pub fn open(path: &Path, interrupt: &Interrupt) -> Result<Self> {
        let mut reader = Reader::open(path, FORMAT, interrupt)?;
        let model = Self {
            order: reader.number()? as usize,
            vocabulary: Vocabulary::read(&mut reader)?,
            ngrams: reader.array()?,
            index: Index::read(&mut reader)?,
            word_cache: WordCache::default(),
        };
        if !(1..=MAX_ORDER).contains(&model.order)
            || !(RESERVED.len()..=model.ngrams.len()).contains(&model.vocabulary.len())
        {
            return Err(reader.damaged("the language model's sizes do not add up"));
        }
        Ok(model)
    }

    pub fn save(&self, path: &Path, interrupt: &Interrupt) -> Result<()> {
        let mut writer = Writer::create(path, FORMAT, interrupt)?;
        writer.number(self.order as u64)?;
        self.vocabulary.write(&mut writer)?;
        writer.array(&self.ngrams)?;
        self.index.write(&mut writer)?;
        writer.finish()
    }

    pub fn order(&self) -> usize {
        self.order
    }

    /// `None` for a word that the model lacks. `<s>`, `</s>` and `<unk>` are ordinary words here.
    #[inline]
    pub fn id(&self, word: &str) -> Option<WordId> {
        self.vocabulary.id(word).filter(|&id| id > END)
    }

    /// An id from a damaged file or another model gives a meaningless score, but no panic.
    #[inline]
    pub(crate) fn ngram(&self, id: NgramId) -> &Ngram {
        self.ngrams.get(id as usize).unwrap_or_else(|| &self.ngrams[ROOT as usize])
    }

    /// All words but the last, of an n-gram that has some. Ids fall even in a damaged file.
    #[inline]
    pub(crate) fn context(&self, id: NgramId) -> NgramId {
        self.ngram(id).key().context.min(id - 1)
    }

    /// All words but the first.
    #[inline]
    pub(crate) fn suffix(&self, id: NgramId) -> NgramId {
        self.ngram(id).key().suffix.min(id - 1)
    }
}
