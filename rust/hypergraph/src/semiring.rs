//! Inside and outside values in any commutative semiring (Goodman 1999; Li and Eisner 2009).

use crate::{EdgeId, Forest, NodeId};

pub trait Semiring: Copy {
    const ZERO: Self;
    const ONE: Self;
    /// The value of an edge with this model score.
    fn from_score(score: f32) -> Self;
    fn plus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
}

/// What the inside pass needs of a semiring, whose values may be too large to copy.
pub(crate) trait Value {
    fn add(self, other: Self) -> Self;
    fn multiply(self, other: &Self) -> Self;
}

impl<S: Semiring> Value for S {
    #[inline]
    fn add(self, other: Self) -> Self {
        self.plus(other)
    }

    #[inline]
    fn multiply(self, other: &Self) -> Self {
        self.times(*other)
    }
}

/// The score of the best derivation.
#[derive(Clone, Copy, Debug)]
pub struct Viterbi(pub f32);

impl Semiring for Viterbi {
    const ZERO: Self = Self(f32::NEG_INFINITY);
    const ONE: Self = Self(0.0);

    fn from_score(score: f32) -> Self {
        Self(score)
    }

    fn plus(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }

    fn times(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

/// The natural logarithm of the sum of exp(score) over derivations.
#[derive(Clone, Copy, Debug)]
pub struct LogSum(pub f64);

impl Semiring for LogSum {
    const ZERO: Self = Self(f64::NEG_INFINITY);
    const ONE: Self = Self(0.0);

    fn from_score(score: f32) -> Self {
        Self(score.into())
    }

    fn plus(self, other: Self) -> Self {
        let (low, high) = (self.0.min(other.0), self.0.max(other.0));
        Self(if low == f64::NEG_INFINITY { high } else { high + (low - high).exp().ln_1p() })
    }

    fn times(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

/// The number of derivations.
#[derive(Clone, Copy, Debug)]
pub struct Count(pub f64);

impl Semiring for Count {
    const ZERO: Self = Self(0.0);
    const ONE: Self = Self(1.0);

    fn from_score(_: f32) -> Self {
        Self::ONE
    }

    fn plus(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }

    fn times(self, other: Self) -> Self {
        Self(self.0 * other.0)
    }
}

/// The sum over the derivations that start with `edge`, given the inside values of its tails.
#[inline]
pub fn edge_inside<S: Semiring>(forest: &Forest, edge: EdgeId, inside: &[S]) -> S {
    times_tails(S::from_score(forest.score(edge)), forest.tails(edge), inside)
}

#[inline]
fn times_tails<V: Value>(own: V, tails: &[NodeId], inside: &[V]) -> V {
    tails.iter().fold(own, |product, &tail| product.multiply(&inside[tail as usize]))
}

/// For each node, the sum over its derivations.
pub fn inside<S: Semiring>(forest: &Forest) -> Vec<S> {
    inside_by(forest, |edge| S::from_score(forest.score(edge)))
}

/// The same, given each edge's own value.
pub(crate) fn inside_by<V: Value>(forest: &Forest, own: impl Fn(EdgeId) -> V) -> Vec<V> {
    let mut inside = Vec::with_capacity(forest.node_count());
    for node in forest.nodes() {
        let edges = forest.incoming(node);
        let products = edges.map(|edge| times_tails(own(edge), forest.tails(edge), &inside));
        inside.push(products.reduce(V::add).expect("every node has a derivation"));
    }
    inside
}

/// For each node, the sum over the ways to complete it to a derivation of the goal.
pub fn outside<S: Semiring>(forest: &Forest, inside: &[S]) -> Vec<S> {
    let mut outside = vec![S::ZERO; forest.node_count()];
    if let Some(goal) = outside.last_mut() {
        *goal = S::ONE;
    }
    for node in forest.nodes().rev() {
        for edge in forest.incoming(node) {
            let above = outside[node as usize].times(S::from_score(forest.score(edge)));
            let tails = forest.tails(edge);
            for (position, &tail) in tails.iter().enumerate() {
                let siblings = tails[..position].iter().chain(&tails[position + 1..]);
                let context = siblings.fold(above, |value, &s| value.times(inside[s as usize]));
                outside[tail as usize] = outside[tail as usize].plus(context);
            }
        }
    }
    outside
}

/// How often each edge is used on average, when a derivation's probability grows as exp(score).
pub fn edge_posteriors(forest: &Forest) -> Vec<f64> {
    let inside = inside::<LogSum>(forest);
    let outside = outside(forest, &inside);
    let total = inside.last().map_or(0.0, |goal| goal.0);
    let edges = forest.nodes().flat_map(|node| forest.incoming(node).map(move |edge| (node, edge)));
    edges
        .map(|(node, edge)| outside[node as usize].times(edge_inside(forest, edge, &inside)))
        .map(|through| (through.0 - total).exp())
        .collect()
}
