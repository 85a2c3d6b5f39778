//! Trees and the PCFG parser.

pub mod brackets;
mod heads;
mod tree;

pub use tree::{MAX_DEPTH, Node, ROOT, Tree, TreeBuilder};
