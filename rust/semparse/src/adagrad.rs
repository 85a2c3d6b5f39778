//! Averaged AdaGrad (Duchi, Hazan and Singer 2011), with a penalty on leaving the initial weights.

use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Keeps AdaGrad from taking a full step on a feature's first, tiny gradient.
const INITIAL_SQUARES: f32 = 0.1;

pub struct Schedule {
    pub epochs: u32,
    pub rate: f32,
    /// The weight of the squared distance from the initial weights, halved.
    pub penalty: f32,
    /// The share of the features that each step hides (Srivastava et al. 2014).
    pub dropout: f32,
    pub seed: u64,
}

impl Schedule {
    /// Puts the examples' numbers in the epoch's order, and returns the epoch's seed.
    pub fn shuffle(&self, epoch: u32, order: &mut [usize]) -> u64 {
        let seed = xxh3_64_with_seed(&epoch.to_le_bytes(), self.seed);
        order.sort_by_cached_key(|&index| xxh3_64_with_seed(&(index as u64).to_le_bytes(), seed));
        seed
    }
}

pub struct AdaGrad<'a> {
    schedule: &'a Schedule,
    pub weights: Vec<f32>,
    /// Over the second half of the epochs so far.
    pub mean: Vec<f32>,
    initial: Vec<f32>,
    squares: Vec<f32>,
    /// All zero between steps.
    gradient: Vec<f32>,
    touched: Vec<usize>,
}

impl<'a> AdaGrad<'a> {
    pub fn new(initial: &[f32], schedule: &'a Schedule) -> Self {
        Self {
            schedule,
            weights: initial.to_vec(),
            mean: initial.to_vec(),
            initial: initial.to_vec(),
            squares: vec![INITIAL_SQUARES; initial.len()],
            gradient: vec![0.0; initial.len()],
            touched: Vec::new(),
        }
    }

    /// Makes room for one more feature, and returns its number.
    pub fn push(&mut self) -> usize {
        for values in [&mut self.weights, &mut self.mean, &mut self.initial, &mut self.gradient] {
            values.push(0.0);
        }
        self.squares.push(INITIAL_SQUARES);
        self.squares.len() - 1
    }

    pub fn add(&mut self, feature: usize, slope: f32) {
        self.gradient[feature] += slope;
        self.touched.push(feature);
    }

    /// Climbs the slopes that were added since the last step.
    pub fn step(&mut self) {
        for feature in self.touched.drain(..) {
            let slope = std::mem::take(&mut self.gradient[feature]);
            if slope != 0.0 {
                self.squares[feature] += slope * slope;
                self.weights[feature] += self.schedule.rate * slope / self.squares[feature].sqrt();
            }
        }
    }

    /// Updates the mean, and applies the whole epoch's penalty as one proximal step.
    pub fn end_epoch(&mut self, epoch: u32) {
        let Schedule { epochs, rate, penalty, .. } = *self.schedule;
        let share = 1.0 / (1 + epoch.saturating_sub(epochs / 2)) as f32;
        for (feature, weight) in self.weights.iter_mut().enumerate() {
            self.mean[feature] += share * (*weight - self.mean[feature]);
            let pull = penalty * rate / self.squares[feature].sqrt();
            *weight = self.initial[feature] + (*weight - self.initial[feature]) / (1.0 + pull);
        }
    }
}
