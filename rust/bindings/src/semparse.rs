mod templates;

use groundmt_semparse::{Context, Cue, Evidence, Gates, Link, Reranker, Schedule, Search, Wording};
use groundmt_text::{Interrupt, Ragged, Result};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::PyList;
use rayon::prelude::*;

use crate::grammar::Grammar;
use crate::lm::LanguageModel;
use crate::runtime::{OrRaise, guarded, run};

/// Fewer questions than this take less time than waking the threads.
const SMALLEST_PARALLEL_BATCH: usize = 8;

/// Reads the attributes of Python's `Tables`.
#[derive(FromPyObject)]
struct Tables {
    plain_words: Vec<String>,
    name_words: Vec<String>,
    contexts: Vec<Context>,
    symbol_kinds: Vec<(String, String)>,
    links: Vec<Link>,
    cues: Vec<Cue>,
    shapes: Vec<String>,
}

type Analysis = (Evidence, f32, Vec<(String, Vec<f32>)>);

#[pyclass(frozen, module = "groundmt._native.semparse")]
pub struct Parser(groundmt_semparse::Parser);

#[pymethods]
impl Parser {
    #[new]
    fn new(
        grammar: &Grammar,
        goal: String,
        tables: Tables,
        language_models: [PyRef<LanguageModel>; 2],
        weights: Vec<(String, f32)>,
        gates: (Vec<f32>, Vec<f32>, f32),
        max_words: usize,
    ) -> PyResult<Self> {
        let [questions, shapes] = language_models.map(|model| model.0.clone());
        let Tables { plain_words, name_words, symbol_kinds, links, contexts, .. } = &tables;
        let grammar_words = &grammar.0.names().source_words;
        Ok(Self(groundmt_semparse::Parser::new(
            Search::new(grammar.0.clone(), goal).or_raise()?,
            guarded(|| Wording::new(plain_words, name_words, grammar_words, contexts, questions))?,
            Reranker::new(symbol_kinds, links, &tables.cues, &tables.shapes, shapes),
            &weights,
            gates_of(gates),
            max_words,
        )))
    }

    fn parse<'py>(
        &self,
        py: Python<'py>,
        questions: Vec<PyBackedStr>,
        threads: Option<i64>,
    ) -> PyResult<Bound<'py, PyList>> {
        let queries = parse_all(py, &questions, threads, |stems, stop| self.0.parse(stems, stop))?;
        PyList::new(py, queries.iter().map(Option::as_deref))
    }

    fn analyse(
        &self,
        py: Python<'_>,
        questions: Vec<PyBackedStr>,
        wanted: usize,
        threads: Option<i64>,
    ) -> PyResult<Vec<Analysis>> {
        map_questions(py, &questions, threads, |stems, interrupt| {
            let found = self.0.analyse(stems, wanted, interrupt)?;
            let candidates = found.candidates.into_iter().map(|c| (c.query, c.features));
            Ok((found.wording, found.margin, candidates.collect()))
        })
    }
}

fn map_questions<T: Send>(
    py: Python<'_>,
    questions: &[PyBackedStr],
    threads: Option<i64>,
    job: impl Fn(&str, &Interrupt) -> Result<T> + Sync + Send,
) -> PyResult<Vec<T>> {
    run(py, threads, |interrupt| questions.par_iter().map(|stems| job(stems, interrupt)).collect())
}

/// As [`map_questions`], for a job that is so short that a few are done on the calling thread.
fn parse_all<T: Send>(
    py: Python<'_>,
    questions: &[PyBackedStr],
    threads: Option<i64>,
    job: impl Fn(&str, &Interrupt) -> Result<T> + Sync + Send,
) -> PyResult<Vec<T>> {
    if questions.len() >= SMALLEST_PARALLEL_BATCH {
        return map_questions(py, questions, threads, job);
    }
    let parse = |stems: &PyBackedStr| job(stems, &Interrupt::default());
    guarded(|| py.detach(|| questions.iter().map(parse).collect::<Result<_>>()))?.or_raise()
}

fn gates_of((sense, confidence, greatest_loss): (Vec<f32>, Vec<f32>, f32)) -> Gates {
    Gates { sense, confidence, greatest_loss }
}

fn schedule_of((epochs, rate, penalty, dropout, seed): (u32, f32, f32, f32, u64)) -> Schedule {
    Schedule { epochs, rate, penalty, dropout, seed }
}

/// The weights, and each rule's uses.
#[pyfunction]
#[allow(clippy::too_many_arguments)]
fn fit(
    py: Python<'_>,
    grammar: &Grammar,
    goal: String,
    pairs: Vec<(String, String)>,
    rule_features: Vec<Vec<(u32, f32)>>,
    initial: Vec<f32>,
    schedule: (u32, f32, f32, f32, u64),
    threads: Option<i64>,
) -> PyResult<(Vec<f32>, Vec<f32>)> {
    let mut features = Ragged::default();
    rule_features.into_iter().for_each(|row| features.push(row));
    let schedule = schedule_of(schedule);
    run(py, threads, |interrupt| {
        let search = Search::new(grammar.0.clone(), goal)?;
        groundmt_semparse::fit(&search, &pairs, &features, &initial, &schedule, interrupt)
    })
    .map(|fit| (fit.weights, fit.uses))
}

#[pymodule(submodule)]
pub mod semparse {
    #[pymodule_export]
    use super::templates::{TemplateParser, fit_templates};
    #[pymodule_export]
    use super::{Parser, fit};

    #[pymodule_export]
    const CANDIDATES: usize = groundmt_semparse::CANDIDATES;
    #[pymodule_export]
    const LONGEST_NAME: usize = groundmt_semparse::templates::LONGEST_NAME;
    #[pymodule_export]
    const NAME: &str = groundmt_semparse::NAME;
    #[pymodule_export]
    const EDGE: &str = groundmt_semparse::EDGE;
    #[pymodule_export]
    const ANY: &str = groundmt_semparse::ANY;
}
