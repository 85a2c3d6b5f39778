//! A parser for queries in which much has no word. It builds a query from the top down, filling
//! each slot with a template from the training queries or with words copied from the question.

mod beam;
mod features;
mod inventory;
mod parser;
mod question;
mod training;
mod weights;

pub use inventory::{Copies, Inventory, Name, Slot, Template, WordCounts};
pub use parser::{Analysis, Derivation, Parser};
pub use question::{LONGEST_NAME, Step};
pub use training::{Example, fit};
pub use weights::Weights;
