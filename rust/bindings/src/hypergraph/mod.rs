mod forest;
mod kbest;

use groundmt_hypergraph::FeatureId;
pub use kbest::KBest;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::PyDict;

#[pyclass(module = "groundmt._native.hypergraph")]
#[derive(Clone, Default)]
pub struct Weights {
    pub values: groundmt_hypergraph::Weights,
    /// Whether any of the decoder's sparse features has a weight.
    pub has_sparse: bool,
}

#[pymethods]
impl Weights {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    fn copy(&self) -> Self {
        self.clone()
    }

    fn update(&mut self, weights: &Bound<'_, PyDict>) -> PyResult<()> {
        for (name, weight) in weights {
            let name: PyBackedStr = name.extract()?;
            self.values.set(FeatureId::of(&name), weight.extract()?);
            self.has_sparse |= groundmt_decoder::is_sparse_feature(&name);
        }
        Ok(())
    }
}

#[pymodule(submodule)]
pub mod hypergraph {
    #[pymodule_export]
    use super::forest::{Forest, kbest_and_envelopes};
    #[pymodule_export]
    use super::{KBest, Weights};
}
