use pyo3::prelude::*;

#[pymodule(submodule)]
pub mod syntax {}
