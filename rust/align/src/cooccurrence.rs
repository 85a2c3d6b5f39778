//! The first guess at the lexicon: stems that share more pairs than chance would have them.
//!
//! It counts one source stem at a time, so the table of all pairs that meet is never built.

use groundmt_text::{Interrupt, Ragged, Result, WordId};

use crate::beliefs::CERTAIN;
use crate::bitext::Bitext;
use crate::pair_counts::PairCounts;

/// Weaker associations are dropped, though training can still link such stems.
const FEWEST_LINKS: f32 = 0.1;
/// For each occurrence. In a long pair that is repeated, every stem is associated with every other,
/// which says nothing and would take quadratic memory.
const MOST_PARTNERS: usize = 50;

/// Guesses how often stems are linked: their meetings beyond chance, times their Dice coefficient.
pub fn associated_stems(bitext: &Bitext, interrupt: &Interrupt) -> Result<PairCounts> {
    let stems_of = |side| distinct_stems(bitext, side, interrupt);
    let (sources, targets) = rayon::join(|| stems_of(0), || stems_of(1));
    let ((sources, source_counts), (targets, target_counts)) = (sources?, targets?);
    let pairs = bitext.usable_pairs() as f32;
    let mut counts = PairCounts::new(bitext.stem_count);
    counts.refill(|shard| {
        let mut occurrences = vec![Vec::new(); bitext.stem_count];
        for (index, stems) in sources.iter().enumerate() {
            interrupt.check()?;
            for &stem in stems.iter().filter(|&&stem| shard.owns(stem)) {
                occurrences[stem as usize].push(index as u32);
            }
        }
        let mut together = vec![0_u32; bitext.stem_count];
        let mut partners = Vec::new();
        let mut met = vec![0; bitext.stem_count + 1];
        for (source, indices) in occurrences.iter().enumerate().filter(|(_, at)| at.len() > 1) {
            let mut distinct = 0;
            for &index in indices {
                interrupt.check()?;
                for &target in &targets[index as usize] {
                    // Lists each target once, without a branch.
                    met[distinct] = target;
                    distinct += usize::from(together[target as usize] == 0);
                    together[target as usize] += 1;
                }
            }
            for &target in &met[..distinct] {
                let both = std::mem::take(&mut together[target as usize]) as f32;
                let apart = [source_counts[source], target_counts[target as usize]];
                let by_chance = apart[0] * apart[1] / pairs;
                let dice = 2.0 * both / (apart[0] + apart[1]);
                let links = (both - by_chance) * dice;
                if both > 1.0 && links > FEWEST_LINKS {
                    partners.push((target, (links * CERTAIN) as u32));
                }
            }
            if partners.len() <= MOST_PARTNERS * indices.len() {
                partners
                    .iter()
                    .for_each(|&(target, weight)| shard.add(source as WordId, target, weight));
            }
            partners.clear();
        }
        Ok(())
    })?;
    Ok(counts)
}

/// The stems of each sentence, once each, and the number of sentences that hold each stem.
fn distinct_stems(
    bitext: &Bitext,
    side: usize,
    interrupt: &Interrupt,
) -> Result<(Ragged<WordId>, Vec<f32>)> {
    let mut sentences = Ragged::default();
    let mut counts = vec![0_u32; bitext.stem_count];
    let mut last_seen = vec![usize::MAX; bitext.stem_count];
    for index in 0..bitext.len() {
        interrupt.check()?;
        for &word in bitext.pair(index).map_or(&[][..], |pair| pair[side]) {
            let stem = bitext.stem(side, word);
            if std::mem::replace(&mut last_seen[stem as usize], index) != index {
                counts[stem as usize] += 1;
                sentences.push_item(stem);
            }
        }
        sentences.end_row();
    }
    Ok((sentences, counts.into_iter().map(|count| count as f32).collect()))
}
