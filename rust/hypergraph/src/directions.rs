//! The derivations of a forest that are best somewhere along `weights + step * direction`
//! (Macherey et al. 2008; Kumar et al. 2009).

use std::sync::Arc;

use groundmt_text::{Interrupt, Result};

use crate::semiring::inside_by;
use crate::{Envelope, FeatureId, FeatureMatrix, Forest, KBest, Line, Weights};

/// The goal's envelope, and a list with the derivation of each of its segments.
pub fn envelope(forest: &Arc<Forest>, direction: &Weights) -> (Envelope, KBest) {
    let mut list = KBest::new(forest.clone(), true);
    (append(&mut list, &FeatureMatrix::of_edges(forest), direction), list)
}

/// The `k` best translations, and then the derivations of each direction's envelope.
pub fn kbest_and_envelopes(
    forest: &Arc<Forest>,
    k: usize,
    directions: &[&Weights],
    interrupt: &Interrupt,
) -> Result<KBest> {
    let (mut list, features) = (KBest::new(forest.clone(), true), FeatureMatrix::of_edges(forest));
    list.find(k);
    for direction in directions {
        interrupt.check()?;
        append(&mut list, &features, direction);
    }
    Ok(list)
}

fn append(list: &mut KBest, edge_features: &FeatureMatrix, direction: &Weights) -> Envelope {
    let forest = list.forest().clone();
    let names = edge_features.names.iter();
    let direction: Vec<f64> = names.map(|name| direction.get(FeatureId::of(name)).into()).collect();
    let mut envelopes = inside_by(&forest, |edge| {
        let slope = edge_features.dot(edge as usize, &direction);
        Envelope::of_line(Line { slope, intercept: forest.score(edge).into(), owner: edge })
    });
    // Inside a segment of the goal, no node of its derivation has a corner. So each line needs
    // to know only its top edge: the rest are those that win at the same step.
    for step in envelopes.last().into_iter().flat_map(Envelope::inner_steps) {
        list.append(&|node| envelopes[node as usize].at(step).owner);
    }
    envelopes.pop().unwrap_or_default()
}
