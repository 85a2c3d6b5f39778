//! BLEU (Papineni et al. 2002) and BLEU+1 (Lin and Och 2004) from sufficient statistics.

/// The length of the longest n-grams.
pub const ORDER: usize = 4;

/// What BLEU needs to know of a sentence. A corpus has the sum of its sentences' statistics.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Statistics {
    /// Clipped counts of the n-grams found in a reference, unigrams first.
    pub matches: [u32; ORDER],
    /// Counts of the hypothesis's n-grams; the first is its length.
    pub totals: [u32; ORDER],
    pub reference_length: u32,
}

impl Statistics {
    pub const WIDTH: usize = 2 * ORDER + 1;

    /// The matches, the totals and the reference length.
    pub fn row(&self) -> [f64; Self::WIDTH] {
        let mut row = [f64::from(self.reference_length); Self::WIDTH];
        row[..ORDER].copy_from_slice(&self.matches.map(f64::from));
        row[ORDER..2 * ORDER].copy_from_slice(&self.totals.map(f64::from));
        row
    }

    /// Sentence BLEU from 0 to 1, with one added to the counts from bigrams up. The `length_fix`
    /// of Nakov et al. (2012) also adds one to the reference length.
    #[inline]
    pub fn bleu_plus_one(&self, length_fix: bool) -> f64 {
        if self.matches[0] == 0 {
            return 0.0;
        }
        let product = |counts: [u32; ORDER]| {
            let smoothed = counts[1..].iter().map(|&count| f64::from(count) + 1.0);
            f64::from(counts[0]) * smoothed.product::<f64>()
        };
        let reference_length = f64::from(self.reference_length) + f64::from(length_fix);
        geometric_mean(product(self.matches) / product(self.totals))
            * brevity_penalty(f64::from(self.totals[0]), reference_length)
    }
}

/// Corpus BLEU of a sum of [`Statistics::row`]s, from 0 to 1. As in NIST's mteval and sacrebleu,
/// the first order without a match counts half a match, the next a quarter, and so on.
pub fn bleu(row: &[f64]) -> f64 {
    let (matches, totals) = (&row[..ORDER], &row[ORDER..2 * ORDER]);
    if matches[0] == 0.0 || totals.contains(&0.0) {
        return 0.0;
    }
    let (mut precisions, mut stand_in) = (1.0, 1.0);
    for (&matched, total) in matches.iter().zip(totals) {
        if matched == 0.0 {
            stand_in /= 2.0;
        }
        precisions *= if matched == 0.0 { stand_in } else { matched } / total;
    }
    geometric_mean(precisions) * brevity_penalty(totals[0], row[2 * ORDER])
}

#[inline]
fn geometric_mean(product_of_four: f64) -> f64 {
    product_of_four.sqrt().sqrt()
}

#[inline]
fn brevity_penalty(length: f64, reference_length: f64) -> f64 {
    if length < reference_length { (1.0 - reference_length / length).exp() } else { 1.0 }
}
