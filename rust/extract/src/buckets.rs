use std::ops::Range;

use groundmt_text::memory::large_vec;
use groundmt_text::{Interrupt, Result};
use rayon::prelude::*;

/// Values grouped by a small key, by counting sort.
pub struct Buckets {
    pub values: Vec<u32>,
    /// Where each key's values start, and where the last key's end.
    pub bounds: Vec<u32>,
}

impl Buckets {
    /// Each of the short `parts` yields pairs of a key below `keys` and a value. They are run twice.
    pub fn new(
        keys: usize,
        parts: impl Iterator<Item: Iterator<Item = (u32, u32)>> + Clone,
        interrupt: &Interrupt,
    ) -> Result<Self> {
        let mut bounds = vec![0; keys + 1];
        for part in parts.clone() {
            interrupt.check()?;
            part.for_each(|(key, _)| bounds[key as usize + 1] += 1);
        }
        let mut total = 0;
        for bound in &mut bounds {
            total += std::mem::replace(bound, total);
        }
        // Each bucket's start is now one place late, and filling moves it on to its end.
        let mut values = large_vec(total as usize);
        values.resize(total as usize, 0);
        for part in parts {
            interrupt.check()?;
            for (key, value) in part {
                let next = &mut bounds[key as usize + 1];
                values[*next as usize] = value;
                *next += 1;
            }
        }
        Ok(Self { values, bounds })
    }

    /// Where each key's values are.
    pub fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        self.bounds.windows(2).map(|ends| ends[0] as usize..ends[1] as usize)
    }

    pub fn par_iter_mut(&mut self) -> impl ParallelIterator<Item = &mut [u32]> {
        let mut rest = &mut self.values[..];
        let sizes = self.bounds.windows(2).map(|ends| (ends[1] - ends[0]) as usize);
        let buckets: Vec<_> = sizes.filter_map(|size| rest.split_off_mut(..size)).collect();
        // Frequent words have low ids, so even splits would leave one thread most of the work.
        buckets.into_par_iter().with_max_len(16)
    }
}
