//! Decides, for either method, whether a question gets its best query or no parse.

/// A lead beyond this, or the lack of a rival, says no more.
const WIDEST_MARGIN: f32 = 6.0;

/// What a question must pass. Each linear classifier must give it a positive score.
pub struct Gates {
    /// Over the [`Evidence`](crate::Evidence) of its wording.
    pub sense: Vec<f32>,
    /// Over that, then the margin, then the best query's features.
    pub confidence: Vec<f32>,
    /// The most meaning that an unknown word may seem to hide. Templates copy such words instead.
    pub greatest_loss: f32,
}

/// The log odds of the best query, when its `rivals` together are so many times as probable.
pub fn margin(rivals: f32) -> f32 {
    (-rivals.ln()).min(WIDEST_MARGIN)
}

pub fn dot(weights: &[f32], values: &[f32]) -> f32 {
    weights.iter().zip(values).map(|(weight, value)| weight * value).sum()
}
