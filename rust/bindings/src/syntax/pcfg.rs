use std::sync::Arc;

use groundmt_syntax::{Chart, Rule, Symbol};
use groundmt_text::tokens;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use rayon::prelude::*;

use super::Tree;
use crate::hypergraph::KBest;
use crate::runtime::run;

/// A word's tags and log probabilities, converted once for all its occurrences.
#[pyclass(frozen, module = "groundmt._native.syntax")]
pub struct Tags(Vec<(Symbol, f32)>);

#[pymethods]
impl Tags {
    #[new]
    fn new(tags: Vec<(Symbol, f32)>) -> Self {
        Self(tags)
    }
}

#[derive(FromPyObject)]
struct Sentence(PyBackedStr, Vec<Py<Tags>>);

impl Sentence {
    fn split(&self) -> (Vec<&str>, Vec<&groundmt_syntax::Tags>) {
        tokens(&self.0).zip(self.1.iter().map(|tags| &tags.get().0[..])).unzip()
    }
}

#[pyclass(frozen, module = "groundmt._native.syntax")]
pub struct Pcfg(groundmt_syntax::Pcfg);

#[pymethods]
impl Pcfg {
    /// Takes rules that Python has checked, with the symbols numbered from the bottom up.
    #[new]
    fn new(
        labels: Vec<Option<String>>,
        start: Symbol,
        rules: Vec<(Symbol, Symbol, Option<Symbol>, f32)>,
    ) -> Self {
        let rule =
            |(parent, left, right, log_probability)| Rule { parent, left, right, log_probability };
        Self(groundmt_syntax::Pcfg::new(labels, start, rules.into_iter().map(rule).collect()))
    }

    fn parse(
        &self,
        py: Python<'_>,
        sentences: Vec<Sentence>,
        threads: Option<i64>,
    ) -> PyResult<Vec<Option<(Tree, f32)>>> {
        run(py, threads, |interrupt| {
            let parse = |chart: &mut Chart, sentence: &Sentence| {
                let (words, tags) = sentence.split();
                let best = chart.best_tree(&words, &tags, interrupt)?;
                Ok(best.map(|(tree, score)| (Tree(tree), score)))
            };
            sentences.par_iter().with_max_len(16).map_init(|| Chart::new(&self.0), parse).collect()
        })
    }

    /// The sentence's distinct trees, over its forest.
    fn trees(&self, py: Python<'_>, sentence: Sentence, beam: f32) -> PyResult<KBest> {
        let (words, tags) = sentence.split();
        let forest =
            run(py, None, |interrupt| Chart::new(&self.0).forest(&words, &tags, beam, interrupt));
        Ok(groundmt_hypergraph::KBest::new(Arc::new(forest?), true).into())
    }
}
