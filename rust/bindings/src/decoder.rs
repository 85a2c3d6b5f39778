use std::sync::Arc;

use groundmt_decoder::{Keep, Request, RuleFunction, RuleSource, Search, Settings, phrase_start};
use groundmt_text::{Error, tokens};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use rayon::prelude::*;

use crate::grammar::{Extractor, Grammar, plain_rule};
use crate::hypergraph::{KBest, Weights};
use crate::lm::LanguageModel;
use crate::runtime::{OrRaise, run};

#[derive(FromPyObject)]
enum Rules<'py> {
    Table(PyRef<'py, Grammar>),
    Corpus(PyRef<'py, Extractor>),
}

/// Reads the attributes of Python's `SearchSettings`.
#[derive(FromPyObject)]
struct SearchSettings {
    search: String,
    pop_limit: Option<usize>,
    max_span: usize,
    reordering_limit: usize,
    table_limit: Option<usize>,
    label_limit: Option<usize>,
    goal: String,
    glue: bool,
    pass_through: bool,
    drop_words: bool,
    word_penalty: bool,
    phrase_penalty: bool,
}

impl From<SearchSettings> for Settings {
    fn from(given: SearchSettings) -> Self {
        Self {
            search: match &*given.search {
                "stacks" => Search::Stacks,
                "tree" => Search::Tree,
                _ => Search::Chart,
            },
            pop_limit: given.pop_limit.unwrap_or(usize::MAX),
            max_span: given.max_span,
            reordering_limit: given.reordering_limit,
            table_limit: given.table_limit.unwrap_or(usize::MAX),
            label_limit: given.label_limit,
            goal: given.goal,
            glue: given.glue,
            pass_through: given.pass_through,
            drop_words: given.drop_words,
            word_penalty: given.word_penalty,
            phrase_penalty: given.phrase_penalty,
        }
    }
}

/// A sentence, its own rules, its reserved words, and the translation to force, if any.
#[derive(FromPyObject)]
struct Input(PyBackedStr, Vec<Py<Grammar>>, Vec<PyBackedStr>, Option<PyBackedStr>);

/// `function` takes a list of plain rules, and gives a number for each.
fn rule_function(function: Py<PyAny>) -> RuleFunction {
    Box::new(move |group| {
        let rules: Vec<_> = (0..group.len()).map(|index| plain_rule(group, index)).collect();
        Python::attach(|py| {
            (function.call1(py, (rules,)).and_then(|values| values.extract(py)))
                .map_err(|error| Error::Input(error.value(py).to_string()))
        })
    })
}

#[pyclass(frozen, module = "groundmt._native.decoder")]
pub struct Decoder(groundmt_decoder::Decoder);

#[pymethods]
impl Decoder {
    #[new]
    fn new(
        rules: Vec<Rules>,
        language_models: Vec<(String, PyRef<LanguageModel>)>,
        rule_features: Vec<(String, Py<PyAny>)>,
        settings: SearchSettings,
    ) -> PyResult<Self> {
        let sources = rules.into_iter().map(|rules| match rules {
            Rules::Table(grammar) => RuleSource::Table(grammar.0.clone()),
            Rules::Corpus(extractor) => RuleSource::Corpus(extractor.0.clone()),
        });
        let models = language_models.into_iter().map(|(name, lm)| (name, lm.0.clone()));
        let functions =
            rule_features.into_iter().map(|(name, f)| (name, rule_function(f))).collect();
        groundmt_decoder::Decoder::new(
            sources.collect(),
            models.collect(),
            functions,
            settings.into(),
        )
        .map(Self)
        .or_raise()
    }

    /// A list for each input, of which the first `find` entries are found.
    #[allow(clippy::too_many_arguments)]
    fn search(
        &self,
        py: Python<'_>,
        inputs: Vec<Input>,
        weights: &Weights,
        sparse: bool,
        alternatives: bool,
        find: usize,
        threads: Option<i64>,
    ) -> PyResult<Vec<KBest>> {
        let keep = if alternatives { Keep::Alternatives } else { Keep::Best };
        let (weights, sparse) = (&weights.values, sparse || weights.has_sparse);
        run(py, threads, |interrupt| {
            let search = |Input(sentence, rules, reserved, target): &Input| {
                let extra_rules = &rules.iter().map(|rules| &*rules.get().0).collect::<Vec<_>>();
                let reserved = &reserved.iter().map(|word| &**word).collect::<Vec<_>>();
                let target = target.as_ref().map(|target| tokens(target).collect::<Vec<_>>());
                let forced = target.as_deref();
                let request = Request { weights, sparse, keep, extra_rules, reserved, forced };
                let forest =
                    self.0.decode(&tokens(sentence).collect::<Vec<_>>(), request, interrupt)?;
                let mut list = groundmt_hypergraph::KBest::new(Arc::new(forest), true);
                for k in 1..=find {
                    interrupt.check()?;
                    list.find(k);
                    if list.len() < k {
                        break;
                    }
                }
                Ok(KBest::from(list))
            };
            inputs.par_iter().with_max_len(1).map(search).collect()
        })
    }
}

/// For a list of the stack search, where an entry's phrases start, from the last to the first.
#[pyfunction]
fn phrase_starts(py: Python<'_>, list: &KBest, entry: usize) -> Vec<u32> {
    let list = list.lock(py);
    list.edges(entry).into_iter().filter_map(|edge| phrase_start(list.forest(), edge)).collect()
}

#[pyfunction]
fn is_sparse_feature(name: &str) -> bool {
    groundmt_decoder::is_sparse_feature(name)
}

#[pymodule(submodule)]
pub mod decoder {
    #[pymodule_export]
    use super::{Decoder, is_sparse_feature, phrase_starts};

    #[pymodule_export]
    const MAX_WORDS: usize = groundmt_decoder::MAX_WORDS;

    #[pymodule_export]
    const MAX_REORDERING: usize = groundmt_decoder::MAX_REORDERING;
}
