mod pcfg;
mod tree;

use pyo3::prelude::*;
pub use tree::Tree;

#[pymodule(submodule)]
pub mod syntax {
    #[pymodule_export]
    use super::{Tree, pcfg::Pcfg, pcfg::Tags, tree::read_brackets};

    #[pymodule_export]
    const MAX_DEPTH: usize = groundmt_syntax::MAX_DEPTH;
}
