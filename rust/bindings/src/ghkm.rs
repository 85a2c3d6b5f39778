use std::sync::Arc;

use groundmt_decoder::tree_matcher;
use groundmt_ghkm::{Direction, Settings};
use groundmt_text::tokens;
use pyo3::prelude::*;

use crate::grammar::Grammar;
use crate::runtime::run;
use crate::syntax::Tree;
use crate::text::{Alignments, Corpus};

/// Reads the attributes of Python's `TreeRuleSettings`.
#[derive(FromPyObject)]
struct TreeRuleSettings {
    max_size: usize,
    max_leaves: usize,
    max_gaps: usize,
    max_unaligned: usize,
    max_scope: usize,
    min_count: usize,
    max_translations: usize,
}

#[pyfunction]
fn extract(
    py: Python<'_>,
    sides: [Py<Corpus>; 2],
    trees: Vec<Py<Tree>>,
    alignments: &Alignments,
    trees_are_sources: bool,
    settings: TreeRuleSettings,
    threads: Option<i64>,
) -> PyResult<Grammar> {
    let settings = Settings {
        max_size: settings.max_size,
        max_leaves: settings.max_leaves,
        max_gaps: settings.max_gaps,
        max_unaligned: settings.max_unaligned,
        max_scope: settings.max_scope,
        min_count: settings.min_count,
        max_translations: settings.max_translations,
    };
    let direction =
        if trees_are_sources { Direction::TreeToString } else { Direction::StringToTree };
    let sides = sides.each_ref().map(|side| &side.get().0);
    let trees: Vec<_> = trees.iter().map(|tree| &tree.get().0).collect();
    let grammar = run(py, threads, |interrupt| {
        groundmt_ghkm::extract(sides, &trees, &alignments.0, direction, &settings, interrupt)
    })?;
    Ok(Grammar(Arc::new(grammar)))
}

#[pyfunction]
fn tree_input(tree: &Tree) -> String {
    groundmt_ghkm::tree_input(&tree.0)
}

#[pyfunction]
fn input_words(text: &str) -> String {
    tokens(text).filter_map(tree_matcher::word).collect::<Vec<_>>().join(" ")
}

#[pymodule(submodule)]
pub mod ghkm {
    #[pymodule_export]
    use super::{extract, input_words, tree_input};

    #[pymodule_export]
    const GOAL: &str = groundmt_ghkm::GOAL;
    #[pymodule_export]
    const SKELETON: &str = groundmt_ghkm::SKELETON;
}
