use xxhash_rust::xxh3::xxh3_64;

use crate::memory::prefetch;
use crate::storage::{Array, Reader, Writer};
use crate::{Ragged, Result};

pub type WordId = u32;

const EMPTY: WordId = WordId::MAX;

/// Numbers strings from 0 in the order they are added. Its index is flat, so that it can be mapped.
#[derive(Clone, Debug)]
pub struct Vocabulary {
    words: Ragged<u8>,
    /// Linear probing; a power of two, at most half full.
    slots: Array<WordId>,
}

impl Default for Vocabulary {
    fn default() -> Self {
        Self { words: Ragged::default(), slots: vec![EMPTY; 16].into() }
    }
}

impl Vocabulary {
    #[inline]
    pub fn len(&self) -> usize {
        self.words.len()
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    #[inline]
    pub fn id(&self, word: &str) -> Option<WordId> {
        self.probe(word.as_bytes()).ok()
    }

    /// The id of `word`, which is added if it is new.
    #[inline]
    pub fn intern(&mut self, word: &str) -> WordId {
        self.probe(word.as_bytes()).unwrap_or_else(|slot| {
            let id = self.len() as WordId;
            self.words.push(word.bytes());
            self.slots.to_mut()[slot] = id;
            if self.len() * 2 > self.slots.len() {
                self.grow();
            }
            id
        })
    }

    #[inline]
    pub fn word(&self, id: WordId) -> &str {
        // Only a damaged file holds anything but UTF-8.
        str::from_utf8(self.bytes(id)).unwrap_or("\u{FFFD}")
    }

    /// The word without the cost of checking its encoding. Empty for an id that no word has.
    #[inline]
    pub fn bytes(&self, id: WordId) -> &[u8] {
        if (id as usize) < self.len() { &self.words[id as usize] } else { &[] }
    }

    #[inline]
    pub(crate) fn prefetch(&self, id: WordId) {
        if let Some(first) = self.bytes(id).first() {
            prefetch(first);
        }
    }

    #[inline]
    pub(crate) fn spellings(&self) -> &Ragged<u8> {
        &self.words
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.len() as WordId).map(|id| self.word(id))
    }

    pub fn write(&self, writer: &mut Writer) -> Result<()> {
        self.words.write(writer)?;
        writer.array(&self.slots)
    }

    pub fn read(reader: &mut Reader) -> Result<Self> {
        let vocabulary = Self { words: Ragged::read(reader)?, slots: reader.array()? };
        let slots = &vocabulary.slots;
        // In a fuller table, a search could go round for ever.
        let filled = slots.iter().filter(|&&id| id != EMPTY).count();
        if !slots.len().is_power_of_two() || filled != vocabulary.len() || filled > slots.len() / 2
        {
            return Err(reader.damaged("a vocabulary's index is damaged"));
        }
        Ok(vocabulary)
    }

    /// The word's id, or else the slot where it belongs.
    #[inline]
    fn probe(&self, word: &[u8]) -> std::result::Result<WordId, usize> {
        let slots = &*self.slots;
        let mut slot = xxh3_64(word) as usize;
        loop {
            slot &= slots.len() - 1;
            match slots[slot] {
                EMPTY => return Err(slot),
                id if self.bytes(id) == word => return Ok(id),
                _ => slot += 1,
            }
        }
    }

    fn grow(&mut self) {
        let mut slots = vec![EMPTY; self.slots.len() * 2];
        let mask = slots.len() - 1;
        // The words are distinct, so none needs comparing.
        for (id, word) in (0..).zip(self.words.iter()) {
            let mut slot = xxh3_64(word) as usize & mask;
            while slots[slot] != EMPTY {
                slot = (slot + 1) & mask;
            }
            slots[slot] = id;
        }
        self.slots = slots.into();
    }
}

impl<'a> FromIterator<&'a str> for Vocabulary {
    fn from_iter<I: IntoIterator<Item = &'a str>>(words: I) -> Self {
        let mut vocabulary = Self::default();
        for word in words {
            vocabulary.intern(word);
        }
        vocabulary
    }
}
