//! Clipped n-gram matches by a hash table, for characters and for long references.

use std::mem::replace;

use rustc_hash::FxHashMap;

/// An n-gram's place in the table.
type Place = u32;
/// The place of all but an n-gram's last symbol, and that symbol.
type Key = (Place, u32);

const NO_SYMBOLS: Place = Place::MAX;

/// The n-grams of some references, up to `ORDER` symbols long.
#[derive(Clone, Debug)]
pub struct NgramTable<const ORDER: usize> {
    places: FxHashMap<Key, Place>,
    /// How often each n-gram occurs in the reference that has it most often.
    allowances: Vec<u32>,
}

impl<const ORDER: usize> NgramTable<ORDER> {
    pub fn new(references: impl IntoIterator<Item: IntoIterator<Item = u32>>) -> Self {
        let (mut places, mut allowances) = (FxHashMap::default(), Vec::new());
        // The latest reference that has each n-gram, and how often.
        let mut counts = Vec::new();
        for (number, reference) in (0_u32..).zip(references) {
            Self::walk(reference, |_, key| {
                let place = *places.entry(key).or_insert_with(|| {
                    allowances.push(0);
                    counts.push((number, 0));
                    counts.len() as Place - 1
                });
                let (latest, count) = &mut counts[place as usize];
                (*latest, *count) = (number, if *latest == number { *count + 1 } else { 1 });
                allowances[place as usize] = u32::max(allowances[place as usize], *count);
                Some(place)
            });
        }
        Self { places, allowances }
    }

    /// For each order, the hypothesis's n-grams that the references allow.
    pub fn matches(&self, hypothesis: impl IntoIterator<Item = u32>) -> [u32; ORDER] {
        let (mut unused, mut matches) = (self.allowances.clone(), [0; ORDER]);
        Self::walk(hypothesis, |order, key| {
            let place = *self.places.get(&key)?;
            let left = &mut unused[place as usize];
            matches[order] += u32::from(*left > 0);
            *left = left.saturating_sub(1);
            Some(place)
        });
        matches
    }

    /// Asks for the place of each n-gram whose shorter parts all have one.
    #[inline]
    fn walk(
        symbols: impl IntoIterator<Item = u32>,
        mut place_of: impl FnMut(usize, Key) -> Option<Place>,
    ) {
        // The n-grams that end at the latest symbol, shortest first, and how many have a place.
        let (mut latest, mut known) = ([NO_SYMBOLS; ORDER], 0);
        for symbol in symbols {
            let (mut context, possible) = (NO_SYMBOLS, ORDER.min(known + 1));
            known = 0;
            while known < possible
                && let Some(place) = place_of(known, (context, symbol))
            {
                context = replace(&mut latest[known], place);
                known += 1;
            }
        }
    }
}
