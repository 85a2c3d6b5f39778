//! Synchronous grammars and their file formats.

mod binary;
mod builder;
mod features;
mod moses_notation;
mod moses_read;
mod moses_write;
mod notation;
mod read;
mod rules;
mod trie;
mod write;

pub use builder::{GrammarBuilder, Mistake, NamedRule, NamedSymbol};
pub use features::{REORDERING_FEATURES, STANDARD_FEATURES};
pub use moses_read::{PhraseTableReader, ReorderingTable};
pub use moses_write::{MosesTable, MosesWriter};
pub use read::GrammarReader;
pub use rules::{Label, Names, Rule, RuleGroup, Symbol};
pub use trie::{Grammar, TrieNode};
