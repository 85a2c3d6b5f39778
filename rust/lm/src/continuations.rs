//! Finds an n-gram from its context and its last word, while a model is being built.
//!
//! Its keys stand in its slots, and it can be told of a search ahead of time, so that a batch of
//! searches waits for memory only once.

use groundmt_text::WordId;
use groundmt_text::memory::{large_vec, prefetch};

use crate::index::hash;
use crate::ngram::{NgramId, ROOT};

/// A slot is empty if its id is `ROOT`.
#[derive(Clone, Copy, Default)]
struct Slot {
    context: NgramId,
    word: WordId,
    id: NgramId,
}

/// Linear probing, at most two thirds full.
#[derive(Clone)]
pub struct Continuations {
    slots: Vec<Slot>,
    len: usize,
}

impl Continuations {
    pub fn with_capacity(capacity: usize) -> Self {
        let size = capacity * 3 / 2 + 1;
        let mut slots = large_vec(size);
        slots.resize(size, Slot::default());
        Self { slots, len: 0 }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn prefetch(&self, context: NgramId, word: WordId) {
        prefetch(&self.slots[self.home(context, word)]);
    }

    /// `ROOT` if there is none.
    #[inline]
    pub fn find(&self, context: NgramId, word: WordId) -> NgramId {
        self.slots[self.position(context, word)].id
    }

    /// For a key that is not there yet.
    #[inline]
    pub fn insert(&mut self, context: NgramId, word: WordId, id: NgramId) {
        self.len += 1;
        if self.len * 3 / 2 >= self.slots.len() {
            self.grow();
        }
        self.place(Slot { context, word, id });
    }

    fn grow(&mut self) {
        let old = std::mem::replace(&mut self.slots, Self::with_capacity(2 * self.len).slots);
        old.into_iter().filter(|slot| slot.id != ROOT).for_each(|slot| self.place(slot));
    }

    #[inline]
    fn place(&mut self, slot: Slot) {
        let position = self.position(slot.context, slot.word);
        self.slots[position] = slot;
    }

    #[inline]
    fn home(&self, context: NgramId, word: WordId) -> usize {
        ((u128::from(hash(context, word)) * self.slots.len() as u128) >> 64) as usize
    }

    /// Of the key, or else of the empty slot where it belongs.
    #[inline]
    fn position(&self, context: NgramId, word: WordId) -> usize {
        let mut position = self.home(context, word);
        loop {
            let slot = self.slots[position];
            if slot.id == ROOT || (slot.context, slot.word) == (context, word) {
                return position;
            }
            position = if position + 1 == self.slots.len() { 0 } else { position + 1 };
        }
    }
}
