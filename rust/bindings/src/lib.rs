//! The Python module: conversion only.

mod align;
mod decoder;
mod files;
mod ghkm;
mod grammar;
mod hypergraph;
mod lm;
mod runtime;
mod scoring;
mod semparse;
mod syntax;
mod text;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        align::align, decoder::decoder, files::files, ghkm::ghkm, grammar::grammar,
        hypergraph::hypergraph, lm::lm, scoring::scoring, semparse::semparse, syntax::syntax,
        text::text,
    };

    #[pymodule_init]
    fn init(_module: &pyo3::Bound<'_, pyo3::types::PyModule>) -> pyo3::PyResult<()> {
        crate::runtime::record_panics();
        Ok(())
    }
}
