//! A parallel sort that Ctrl-C can stop.

use std::cmp::Ordering;

use groundmt_text::{Interrupt, Result};

const SORTED_AT_ONCE: usize = 1 << 16;

/// No two items may be equal, or their order is arbitrary.
pub fn sort<T: Send>(
    items: &mut [T],
    compare: impl Fn(&T, &T) -> Ordering + Copy + Send + Sync,
    interrupt: &Interrupt,
) -> Result<()> {
    interrupt.check()?;
    if items.len() <= SORTED_AT_ONCE {
        items.sort_unstable_by(compare);
        return Ok(());
    }
    let (lower, _, upper) = items.select_nth_unstable_by(items.len() / 2, compare);
    let (lower, upper) =
        rayon::join(|| sort(lower, compare, interrupt), || sort(upper, compare, interrupt));
    lower.and(upper)
}
