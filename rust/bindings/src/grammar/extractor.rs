use std::path::PathBuf;
use std::sync::Arc;

use groundmt_extract::Settings;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};

use super::Grammar;
use crate::runtime::{OrRaise, guarded, run};
use crate::text::{Alignments, Corpus};

#[pyclass(frozen, module = "groundmt._native.grammar")]
pub struct Extractor(pub Arc<groundmt_extract::Extractor>);

#[pymethods]
impl Extractor {
    #[new]
    fn new(
        py: Python<'_>,
        sources: &Corpus,
        targets: &Corpus,
        alignments: &Alignments,
        settings: (Option<i64>, i64, i64, i64, bool, String, bool, Option<i64>),
        name: Option<&str>,
        threads: Option<i64>,
    ) -> PyResult<Self> {
        let (sample_size, max_span, max_symbols, max_gaps, loose, features, reordering, limit) =
            settings;
        let features = features.parse().or_raise()?;
        let settings = Settings::new(
            sample_size,
            max_span,
            max_symbols,
            max_gaps,
            loose,
            features,
            reordering,
        )
        .and_then(|settings| settings.with_max_translations(limit))
        .or_raise()?;
        let extractor = run(py, threads, |interrupt| {
            let (sources, targets, links) = (&sources.0, &targets.0, &alignments.0);
            groundmt_extract::Extractor::new(sources, targets, links, settings, name, interrupt)
        })?;
        Ok(Self(Arc::new(extractor)))
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        let load = |interrupt: &_| groundmt_extract::Extractor::load(&path, interrupt);
        Ok(Self(Arc::new(run(py, Some(1), load)?)))
    }

    fn feature_names(&self) -> Vec<&str> {
        self.0.names().features.iter().collect()
    }

    fn keep_rules(&self, py: Python<'_>, keep: bool) {
        py.detach(|| self.0.keep_rules(keep));
    }

    fn source_sentences(&self, first: usize, count: usize) -> PyResult<Vec<String>> {
        guarded(|| self.0.source_sentences(first, count))
    }

    fn source_counts<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        self.0.names().source_words.iter().zip(self.0.source_counts()).into_py_dict(py)
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        run(py, Some(1), |interrupt| self.0.save(&path, interrupt))
    }
}

#[pyclass(module = "groundmt._native.grammar")]
pub struct DistinctRules(groundmt_extract::DistinctRules);

#[pymethods]
impl DistinctRules {
    #[new]
    fn new(extractor: &Extractor) -> Self {
        Self(groundmt_extract::DistinctRules::new(extractor.0.clone()))
    }

    fn new_for(
        &mut self,
        py: Python<'_>,
        sentences: Vec<String>,
        threads: Option<i64>,
    ) -> PyResult<Grammar> {
        let grammar = run(py, threads, |interrupt| self.0.new_for(&sentences, interrupt))?;
        Ok(Grammar(Arc::new(grammar)))
    }
}
