//! Trees and the PCFG parser.

pub mod brackets;
mod cky;
mod derivations;
mod heads;
mod pcfg;
mod tree;

pub use cky::Chart;
pub use pcfg::{Pcfg, Rule, Symbol, Tags};
pub use tree::{MAX_DEPTH, Node, ROOT, Tree, TreeBuilder};
