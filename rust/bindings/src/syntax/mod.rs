mod tree;

use pyo3::prelude::*;
pub use tree::Tree;

#[pymodule(submodule)]
pub mod syntax {
    #[pymodule_export]
    use super::{Tree, tree::read_brackets};

    #[pymodule_export]
    const MAX_DEPTH: usize = groundmt_syntax::MAX_DEPTH;
}
