use groundmt_text::memory;

/// How many sentences to prefetch together: enough to keep several cache misses in flight.
pub const BATCH: usize = 16;

const CACHE_LINE_BYTES: usize = 64;

/// Starts to load the ends and the middle of `items`, which for a sentence is most of it.
#[inline]
pub fn prefetch<T>(items: &[T]) {
    if let Some(last) = items.len().checked_sub(1) {
        [0, last / 2, last].into_iter().for_each(|at| memory::prefetch(&items[at]));
    }
}

/// As [`prefetch`], for a sentence of wide items.
#[inline]
pub fn prefetch_all<T>(items: &[T]) {
    items.iter().step_by(CACHE_LINE_BYTES / size_of::<T>()).for_each(memory::prefetch);
}
