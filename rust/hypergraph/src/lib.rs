//! Forests, semiring inside-outside, lazy k-best lists and upper envelopes.

mod directions;
mod envelope;
mod features;
mod fingerprint;
mod forest;
mod kbest;
mod lines;
mod queue;
pub mod semiring;
mod weights;

pub use directions::{envelope, kbest_and_envelopes};
pub use envelope::{Envelope, Line, Segment};
pub use features::{FeatureMatrix, FeatureSummer};
pub use fingerprint::Fingerprint;
pub use forest::{EdgeId, Forest, ForestBuilder, NodeId, RuleFeatures, Target};
pub use kbest::KBest;
pub use lines::cdec_lines;
pub use queue::Scored;
pub use weights::{FeatureId, Weights};
