//! Trees and the PCFG parser.

pub mod brackets;
mod cky;
pub mod conllu;
mod dependencies;
mod derivations;
mod heads;
mod pcfg;
mod tree;

pub use cky::Chart;
pub use dependencies::MAX_DEPENDENCY_WORDS;
pub use pcfg::{Pcfg, Rule, Symbol, Tags};
pub use tree::{MAX_DEPTH, Node, ROOT, Tree, TreeBuilder};
