//! Turns lines into word ids, with no branch on the length or the letters of a familiar word.

use std::borrow::Borrow;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::memory::{prefetch, zeroed_atomics};
use crate::{Vocabulary, WordId, tokens};

const SLOT_BITS: u32 = 17;
/// How many words have their cache lines on the way at once.
const BATCH: usize = 16;
/// Words of this many bytes or more are not cached.
const WIDTH: usize = size_of::<u128>();
const ONES: u128 = u128::MAX / 0xff;

/// For each hash of a spelling, the id that it last had. That is only a guess, which is checked
/// against the vocabulary, so threads can share a cache.
#[derive(Debug)]
pub struct WordCache(Vec<AtomicU32>);

impl Default for WordCache {
    fn default() -> Self {
        Self(zeroed_atomics(1 << SLOT_BITS))
    }
}

impl WordCache {
    /// Appends an id for each of the [`tokens`] of `line`. `look_up` is asked for those not cached.
    #[inline]
    pub fn number<V: Borrow<Vocabulary>>(
        &self,
        line: &str,
        vocabulary: &mut V,
        look_up: impl Fn(&mut V, &str) -> WordId,
        ids: &mut Vec<WordId>,
    ) {
        self.number_split(line, tokens, vocabulary, look_up, ids);
    }

    /// As `number`, for a format with its own white space, of which U+0020 must be part.
    #[inline]
    pub fn number_split<'a, V: Borrow<Vocabulary>, Words: Iterator<Item = &'a str>>(
        &self,
        line: &'a str,
        split: impl Fn(&'a str) -> Words,
        vocabulary: &mut V,
        look_up: impl Fn(&mut V, &str) -> WordId,
        ids: &mut Vec<WordId>,
    ) {
        let mut pieces = [Piece::default(); BATCH];
        let mut start = 0;
        while start < line.len() {
            let mut count = 0;
            while count < BATCH && start < line.len() {
                let piece = Piece::at(line, start);
                prefetch(self.slot(&piece));
                pieces[count] = piece;
                (start, count) = (start + piece.length + 1, count + 1);
            }
            for piece in &pieces[..count] {
                (*vocabulary).borrow().prefetch(self.slot(piece).load(Relaxed));
            }
            for piece in &pieces[..count] {
                let guess = self.slot(piece).load(Relaxed);
                if piece.spells((*vocabulary).borrow(), guess) {
                    ids.push(guess);
                    continue;
                }
                for word in split(&line[piece.start..][..piece.length]) {
                    let id = look_up(vocabulary, word);
                    self.slot(piece).store(id, Relaxed);
                    ids.push(id);
                }
            }
        }
    }

    #[inline(always)]
    fn slot(&self, piece: &Piece) -> &AtomicU32 {
        &self.0[hash(piece.spelling)]
    }
}

/// Text up to the next U+0020. With other white space in it, it may be any number of words.
#[derive(Clone, Copy, Default)]
struct Piece {
    start: usize,
    length: usize,
    /// Zero for a long piece.
    spelling: u128,
}

impl Piece {
    #[inline(always)]
    fn at(line: &str, start: usize) -> Self {
        let (upcoming, most) = (window(line.as_bytes(), start), line.len() - start);
        match first_space(upcoming).min(most) {
            WIDTH => Self { start, length: line[start..].find(' ').unwrap_or(most), spelling: 0 },
            length => Self { start, length, spelling: first_bytes(upcoming, length) },
        }
    }

    #[inline(always)]
    fn spells(&self, vocabulary: &Vocabulary, id: WordId) -> bool {
        let words = vocabulary.spellings();
        let Some(&[start, end]) = words.bounds().get(id as usize..id as usize + 2) else {
            return false;
        };
        (1..WIDTH).contains(&self.length)
            && end as usize == start as usize + self.length
            && first_bytes(window(words.items(), start as usize), self.length) == self.spelling
    }
}

/// The bytes from `start`, which is inside `text`, the first one lowest. Zeros follow the last.
#[inline(always)]
fn window(text: &[u8], start: usize) -> u128 {
    match text.len().checked_sub(WIDTH) {
        Some(last) => {
            let from = start.min(last);
            bytemuck::pod_read_unaligned::<u128>(&text[from..from + WIDTH]) >> (8 * (start - from))
        }
        None => text[start..].iter().rfold(0, |later, &byte| later << 8 | u128::from(byte)),
    }
}

/// [`WIDTH`] if there is none. Mycroft's test for a zero byte is exact up to the first one.
#[inline(always)]
fn first_space(bytes: u128) -> usize {
    let differences = bytes ^ (ONES * u128::from(b' '));
    (differences.wrapping_sub(ONES) & !differences & (ONES * 0x80)).trailing_zeros() as usize / 8
}

#[inline(always)]
fn first_bytes(bytes: u128, count: usize) -> u128 {
    bytes & !(u128::MAX << (8 * count))
}

#[inline(always)]
fn hash(spelling: u128) -> usize {
    let folded = spelling as u64 ^ ((spelling >> 64) as u64).wrapping_mul(0xd6e8_feb8_6659_fd93);
    (folded.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - SLOT_BITS)) as usize
}
