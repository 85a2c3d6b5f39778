use std::sync::Arc;

use groundmt_hypergraph::semiring::{self, Count, LogSum, Semiring, Viterbi};
use groundmt_hypergraph::{FeatureMatrix, FeatureSummer, ForestBuilder, NodeId, Target};
use groundmt_text::Error;
use pyo3::prelude::*;
use pyo3::types::PyString;
use rayon::prelude::*;

use super::{KBest, Weights};
use crate::runtime::{OrRaise, run};

#[derive(IntoPyObject)]
enum PlainTarget {
    Word(String),
    Tail(u32),
}

/// The derived conversion would build an exception for each tail, in trying it as a word first.
impl FromPyObject<'_, '_> for PlainTarget {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        match object.is_instance_of::<PyString>() {
            true => object.extract().map(Self::Word),
            false => object.extract().map(Self::Tail),
        }
    }
}

type Features = Vec<(String, f32)>;
type PlainEdge = (Vec<NodeId>, Vec<PlainTarget>, Features);

#[pyclass(frozen, module = "groundmt._native.hypergraph")]
pub struct Forest(pub Arc<groundmt_hypergraph::Forest>);

#[pymethods]
impl Forest {
    /// Takes each node's edges, which Python has checked and put in topological order.
    #[new]
    fn new(nodes: Vec<Vec<PlainEdge>>) -> PyResult<Self> {
        let (mut builder, mut rule_features) = (ForestBuilder::default(), Vec::new());
        for edges in nodes {
            for (tails, target, features) in edges {
                builder.targets.push(target.iter().map(|symbol| match symbol {
                    PlainTarget::Word(word) => Target::Word(builder.words.intern(word)),
                    PlainTarget::Tail(tail) => Target::Tail(*tail),
                }));
                builder.push_edge(rule_features.len() as u32, 0.0, tails, []);
                rule_features.push(features);
            }
            builder.end_node();
        }
        Ok(Self(Arc::new(builder.finish(Arc::new([]), Arc::new(rule_features)).or_raise()?)))
    }

    #[getter]
    fn node_count(&self) -> usize {
        self.0.node_count()
    }

    #[getter]
    fn edge_count(&self) -> usize {
        self.0.edge_count()
    }

    fn nodes(&self) -> Vec<Vec<PlainEdge>> {
        let forest = &*self.0;
        let features = FeatureMatrix::of_edges(forest);
        let plain = |edge| {
            let target = forest.target(edge).iter().map(|symbol| match *symbol {
                Target::Word(word) => PlainTarget::Word(forest.words().word(word).to_owned()),
                Target::Tail(tail) => PlainTarget::Tail(tail),
            });
            (forest.tails(edge).to_vec(), target.collect(), owned(features.row(edge as usize)))
        };
        forest.nodes().map(|node| forest.incoming(node).map(plain).collect()).collect()
    }

    fn reweighted(&self, py: Python<'_>, weights: &Weights) -> Self {
        Self(Arc::new(py.detach(|| self.0.reweighted(&weights.values))))
    }

    fn kbest(&self, distinct: bool) -> KBest {
        groundmt_hypergraph::KBest::new(self.0.clone(), distinct).into()
    }

    /// Each segment's start, intercept and slope, and a list of their derivations.
    fn envelope(&self, py: Python<'_>, direction: &Weights) -> (Vec<(f64, f64, f64)>, KBest) {
        let (found, list) = py.detach(|| groundmt_hypergraph::envelope(&self.0, &direction.values));
        let segments = found.segments().iter().map(|s| (s.start, s.line.intercept, s.line.slope));
        (segments.collect(), list.into())
    }

    fn inside_outside(&self, semiring: &str) -> PyResult<(Vec<f64>, Vec<f64>)> {
        match semiring {
            "viterbi" => Ok(self.values(|Viterbi(score)| score.into())),
            "log" => Ok(self.values(|LogSum(sum)| sum)),
            "count" => Ok(self.values(|Count(count)| count)),
            _ => Err(Error::Input(format!(
                "the semiring must be viterbi, log or count, not {semiring:?}"
            ))),
        }
        .or_raise()
    }

    fn expected_features(&self) -> Features {
        let mut summer = FeatureSummer::new(&self.0);
        for (edge, posterior) in (0..).zip(semiring::edge_posteriors(&self.0)) {
            summer.add(edge, posterior as f32);
        }
        summer.end_row();
        owned(summer.finish().row(0))
    }
}

#[pyfunction]
pub fn kbest_and_envelopes(
    py: Python<'_>,
    forests: Vec<(Py<Forest>, usize)>,
    directions: Vec<PyRef<Weights>>,
    threads: Option<i64>,
) -> PyResult<Vec<KBest>> {
    let directions: Vec<_> = directions.iter().map(|direction| &direction.values).collect();
    run(py, threads, |interrupt| {
        let lists = forests.par_iter().with_max_len(1).map(|(forest, k)| {
            groundmt_hypergraph::kbest_and_envelopes(&forest.get().0, *k, &directions, interrupt)
        });
        lists.map(|list| list.map(KBest::from)).collect()
    })
}

impl Forest {
    fn values<S: Semiring>(&self, number: impl Fn(S) -> f64 + Copy) -> (Vec<f64>, Vec<f64>) {
        let inside = semiring::inside(&self.0);
        let outside = semiring::outside(&self.0, &inside);
        (inside.into_iter().map(number).collect(), outside.into_iter().map(number).collect())
    }
}

pub fn owned<'a>(features: impl Iterator<Item = (&'a str, f32)>) -> Features {
    features.map(|(name, value)| (name.to_owned(), value)).collect()
}
