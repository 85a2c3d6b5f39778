mod pcfg;
mod tree;

use pyo3::prelude::*;
pub use tree::Tree;

#[pymodule(submodule)]
pub mod syntax {
    #[pymodule_export]
    use super::{Tree, pcfg::Pcfg, pcfg::Tags, tree::read_brackets, tree::read_conllu};

    #[pymodule_export]
    const MAX_DEPTH: usize = groundmt_syntax::MAX_DEPTH;
    #[pymodule_export]
    const MAX_DEPENDENCY_WORDS: usize = groundmt_syntax::MAX_DEPENDENCY_WORDS;
    #[pymodule_export]
    const ROOT: &str = groundmt_syntax::ROOT;
}
