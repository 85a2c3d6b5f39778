//! The Python module: conversion only.

mod align;
mod decoder;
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
        align::align, decoder::decoder, ghkm::ghkm, grammar::grammar, hypergraph::hypergraph,
        lm::lm, scoring::scoring, semparse::semparse, syntax::syntax, text::text,
    };
}
