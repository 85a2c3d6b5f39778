//! Translation rules from aligned trees and strings (Galley et al. 2004, 2006).
//!
//! All but `spelling` and `connectors` speak of a tree side and a string side, whichever is the
//! source.

mod binarization;
mod connectors;
mod counting;
mod fragments;
mod frontier;
mod scoring;
mod settings;
mod sorting;
mod spelling;
mod treebank;

pub use binarization::{GOAL, tree_input};
pub use scoring::extract;
pub use settings::{Direction, Settings};
pub use spelling::SKELETON;
