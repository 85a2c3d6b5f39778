//! Sparse weights under hashed keys.

use std::ops::Range;

use groundmt_text::{Error, Result};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

pub type Key = u64;

/// A key, a part or [`NO_PART`], and a weight.
const RECORD: usize = 16;
const NO_PART: u32 = u32::MAX;
/// Weaker weights are not worth storing.
const WEAKEST: f32 = 0.002;
/// A question has dozens of clues, which would otherwise learn each example by heart before the
/// general features had their say.
const CLUE_SCALE: f32 = 0.25;
const GENERAL_SCALE: f32 = 2.0;

pub const fn mix(key: Key, value: u64) -> Key {
    let product = (key ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ (product >> 29)
}

pub const fn tag(name: &str) -> Key {
    let (mut key, mut place) = (1, 0);
    while place < name.len() {
        key = mix(key, name.as_bytes()[place] as u64);
        place += 1;
    }
    key
}

pub fn word_key(word: &str) -> Key {
    xxh3_64(word.as_bytes())
}

/// The key of a feature with this name and these arguments.
macro_rules! key {
    ($name:literal $(, $value:expr)*) => {{
        let key = const { $crate::templates::weights::tag($name) };
        $(let key = $crate::templates::weights::mix(key, $value as u64);)*
        key
    }};
}
pub(crate) use key;

/// Where each weight is. Those that pair a clue in the question with a part of a template come
/// first, a row for each clue, so that one pass over a question's rows scores all templates.
#[derive(Default)]
pub struct Layout {
    pub rows: FxHashMap<Key, Range<usize>>,
    pub parts: Vec<u32>,
    pub others: FxHashMap<Key, u32>,
}

impl Layout {
    /// A clue's parts must come one after another.
    pub fn push_pair(&mut self, clue: Key, part: u32) {
        let place = self.parts.len();
        self.rows.entry(clue).or_insert(place..place).end = place + 1;
        self.parts.push(part);
    }
}

pub struct Weights {
    pub(crate) layout: Layout,
    pub(crate) values: Vec<f32>,
}

impl Weights {
    pub fn to_bytes(&self) -> Vec<u8> {
        let Layout { rows, parts, others } = &self.layout;
        let pairs = rows.iter().flat_map(|(&key, row)| row.clone().map(move |at| (at, key)));
        let mut places: Vec<_> =
            pairs.chain(others.iter().map(|(&key, &at)| (at as usize, key))).collect();
        places.sort_unstable();
        let mut bytes = Vec::new();
        for (at, key) in places.into_iter().filter(|&(at, _)| self.values[at].abs() >= WEAKEST) {
            bytes.extend(key.to_le_bytes());
            bytes.extend(parts.get(at).unwrap_or(&NO_PART).to_le_bytes());
            bytes.extend(self.values[at].to_le_bytes());
        }
        bytes
    }

    pub fn from_bytes(bytes: &[u8], part_count: usize) -> Result<Self> {
        let damaged = || Error::Input("the weights do not fit the templates".into());
        let (records, []) = bytes.as_chunks::<RECORD>() else { return Err(damaged()) };
        let (mut layout, mut values) = (Layout::default(), Vec::new());
        for record in records {
            let bits = u128::from_le_bytes(*record);
            let (key, part) = (bits as u64, (bits >> 64) as u32);
            if part == NO_PART {
                layout.others.insert(key, values.len() as u32);
            } else if (part as usize) < part_count && layout.others.is_empty() {
                layout.push_pair(key, part);
            } else {
                return Err(damaged());
            }
            values.push(f32::from_bits((bits >> 96) as u32));
        }
        Ok(Self { layout, values })
    }
}

/// Hides a share of the features, chosen by the seed, and scales the others up.
#[derive(Clone, Copy, Default)]
pub struct Dropout {
    pub share: f32,
    pub seed: u64,
}

impl Dropout {
    pub fn clue_value(self, clue: Key) -> f32 {
        CLUE_SCALE * self.factor(clue)
    }

    pub fn factor(self, key: Key) -> f32 {
        let is_hidden = ((mix(self.seed, key) >> 56) as f32) < self.share * 256.0;
        if is_hidden { 0.0 } else { 1.0 / (1.0 - self.share) }
    }
}

/// Weights as one search sees them.
#[derive(Clone, Copy)]
pub struct Scorer<'a> {
    pub layout: &'a Layout,
    pub values: &'a [f32],
    pub dropout: Dropout,
}

/// Takes features, to score them or to learn from them.
pub trait Sink {
    fn value(&mut self, key: Key, value: f32);

    fn on(&mut self, key: Key) {
        self.value(key, 1.0);
    }

    /// A feature that is about no word or template in particular.
    fn general(&mut self, key: Key, value: f32) {
        self.value(key, GENERAL_SCALE * value);
    }
}

pub struct Sum<'a>(Scorer<'a>, f32);

impl Sink for Sum<'_> {
    #[inline]
    fn value(&mut self, key: Key, value: f32) {
        let Self(Scorer { layout, values, dropout }, sum) = self;
        if let Some(&at) = layout.others.get(&key) {
            *sum += values[at as usize] * value * dropout.factor(key);
        }
    }
}

impl<'a> Scorer<'a> {
    pub fn score(self, features: impl FnOnce(&mut Sum<'a>)) -> f32 {
        let mut sum = Sum(self, 0.0);
        features(&mut sum);
        sum.1
    }

    pub fn score_parts(self, clues: &[Key], part_count: usize) -> Vec<f32> {
        let mut scores = vec![0.0; part_count];
        for clue in clues {
            let factor = self.dropout.clue_value(*clue);
            if let Some(row) = self.layout.rows.get(clue).filter(|_| factor > 0.0) {
                let pairs = self.layout.parts[row.clone()].iter().zip(&self.values[row.clone()]);
                pairs.for_each(|(&part, weight)| scores[part as usize] += weight * factor);
            }
        }
        scores
    }
}
