//! The callers in Python have checked every shape.

use groundmt_scoring::{
    CharacterNgrams, KBestList, Metric, Search, Statistics, Tokenization, TuningSet, bleu,
    text_statistics,
};
use groundmt_text::{Interrupt, Result};
use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use rayon::prelude::*;

use crate::runtime::{OrRaise, check_stop, run};

/// Less text than this is scored before another thread could wake up.
const BYTES_WORTH_THREADS: usize = 1 << 14;
const CANDIDATES_PER_TASK: usize = 512;

fn tokenization(mteval: bool) -> Tokenization {
    if mteval { Tokenization::Mteval13a } else { Tokenization::WhiteSpace }
}

fn texts(lines: &[PyBackedStr]) -> impl Iterator<Item = &str> {
    lines.iter().map(|line| &**line)
}

fn matrix(py: Python<'_>, statistics: Vec<Statistics>) -> PyResult<Bound<'_, PyArray2<f64>>> {
    let rows: Vec<_> = statistics.iter().map(Statistics::row).collect();
    PyArray1::from_vec(py, rows.into_flattened()).reshape([statistics.len(), Statistics::WIDTH])
}

/// Each list of references runs parallel to the hypotheses.
#[pyfunction]
fn corpus_statistics(
    py: Python<'_>,
    hypotheses: Vec<PyBackedStr>,
    references: Vec<Vec<PyBackedStr>>,
    mteval: bool,
    threads: Option<i64>,
) -> PyResult<Bound<'_, PyArray2<f64>>> {
    let mut statistics = vec![Statistics::default(); hypotheses.len()];
    run(py, threads, |interrupt| {
        statistics.par_chunks_mut(1).enumerate().try_for_each(|(line, slot)| {
            let references = references.iter().map(|lines| &*lines[line]);
            text_statistics([&*hypotheses[line]], references, tokenization(mteval), slot, interrupt)
        })
    })?;
    matrix(py, statistics)
}

fn score_candidates(
    py: Python<'_>,
    candidates: &[PyBackedStr],
    references: &[PyBackedStr],
    mteval: bool,
    threads: Option<i64>,
) -> PyResult<Vec<Statistics>> {
    let mut statistics = vec![Statistics::default(); candidates.len()];
    let score = |candidates, slots: &mut [Statistics], interrupt: &Interrupt| -> Result<()> {
        let tokenization = tokenization(mteval);
        text_statistics(texts(candidates), texts(references), tokenization, slots, interrupt)
    };
    if texts(candidates).map(str::len).sum::<usize>() < BYTES_WORTH_THREADS {
        py.detach(|| score(candidates, &mut statistics, &Interrupt::default())).or_raise()?;
    } else {
        run(py, threads, |interrupt| {
            (candidates.par_chunks(CANDIDATES_PER_TASK))
                .zip(statistics.par_chunks_mut(CANDIDATES_PER_TASK))
                .try_for_each(|(candidates, slots)| score(candidates, slots, interrupt))
        })?;
    }
    Ok(statistics)
}

#[pyfunction]
fn candidate_statistics(
    py: Python<'_>,
    candidates: Vec<PyBackedStr>,
    references: Vec<PyBackedStr>,
    mteval: bool,
    threads: Option<i64>,
) -> PyResult<Bound<'_, PyArray2<f64>>> {
    matrix(py, score_candidates(py, &candidates, &references, mteval, threads)?)
}

#[pyfunction]
fn bleu_plus_one(
    py: Python<'_>,
    candidates: Vec<PyBackedStr>,
    references: Vec<PyBackedStr>,
    mteval: bool,
    threads: Option<i64>,
    length_fix: bool,
) -> PyResult<Bound<'_, PyArray1<f64>>> {
    let statistics = score_candidates(py, &candidates, &references, mteval, threads)?;
    Ok(PyArray1::from_iter(py, statistics.iter().map(|each| each.bleu_plus_one(length_fix))))
}

#[pyfunction]
fn chrf(
    py: Python<'_>,
    candidates: Vec<PyBackedStr>,
    references: Vec<PyBackedStr>,
) -> PyResult<Bound<'_, PyArray1<f64>>> {
    let references: Vec<_> = py.detach(|| texts(&references).map(CharacterNgrams::new).collect());
    let best = |text| references.iter().map(|ngrams| ngrams.chrf(text)).fold(0.0, f64::max);
    let mut scores = Vec::with_capacity(candidates.len());
    for candidates in candidates.chunks(CANDIDATES_PER_TASK) {
        py.detach(|| scores.extend(texts(candidates).map(best)));
        check_stop(py)?;
    }
    Ok(PyArray1::from_vec(py, scores))
}

#[pyfunction]
fn bleu_of_rows<'py>(rows: PyReadonlyArray2<'py, f64>) -> PyResult<Bound<'py, PyArray1<f64>>> {
    Ok(PyArray1::from_iter(rows.py(), rows.as_slice()?.chunks(Statistics::WIDTH).map(bleu)))
}

/// A feature matrix and a statistics matrix for each sentence, both in row order.
type Lists<'py> = Vec<(PyReadonlyArray2<'py, f64>, PyReadonlyArray2<'py, f64>)>;

/// Runs a job on the lists. One column of statistics is a gain to average; more are BLEU's.
fn tune<T: Send>(
    py: Python<'_>,
    lists: Lists<'_>,
    threads: Option<i64>,
    job: impl FnOnce(&TuningSet, &Interrupt) -> Result<T> + Send,
) -> PyResult<T> {
    let sentences = lists.len() as f64;
    let mean = |total: &[f64]| total[0] / sentences;
    let percent_bleu = |total: &[f64]| 100.0 * bleu(total);
    let metric: Metric = if lists[0].1.shape()[1] == 1 { &mean } else { &percent_bleu };
    let lists = lists.iter().map(|(features, statistics)| {
        py.check_signals()?;
        Ok(KBestList::new(features.shape()[0], features.as_slice()?, statistics.as_slice()?))
    });
    let set = TuningSet { lists: lists.collect::<PyResult<_>>()?, metric };
    run(py, threads, |interrupt| job(&set, interrupt))
}

type Envelopes = Vec<Vec<(f64, u32)>>;
type Surface = Vec<(f64, f64, f64)>;

#[pyfunction]
fn line_search(
    py: Python<'_>,
    lists: Lists<'_>,
    weights: Vec<f64>,
    direction: Vec<f64>,
    threads: Option<i64>,
) -> PyResult<(f64, f64, Envelopes, Surface)> {
    let found = tune(py, lists, threads, |set, interrupt| {
        groundmt_scoring::line_search(set, &weights, &direction, interrupt)
    })?;
    let envelopes = (found.envelopes.iter())
        .map(|envelope| envelope.segments().iter().map(|s| (s.start, s.line.owner)).collect());
    let surface = found.surface.iter().map(|part| (part.start, part.end, part.score));
    Ok((found.step, found.score, envelopes.collect(), surface.collect()))
}

#[pyfunction]
fn optimize_weights(
    py: Python<'_>,
    lists: Lists<'_>,
    weights: Vec<f64>,
    restarts: usize,
    random_directions: usize,
    seed: u64,
    threads: Option<i64>,
) -> PyResult<(Vec<f64>, f64, f64)> {
    let search = Search { restarts, random_directions, seed };
    let best = tune(py, lists, threads, |set, interrupt| {
        groundmt_scoring::optimize_weights(set, &weights, search, interrupt)
    })?;
    Ok((best.weights, best.score, best.initial_score))
}

#[pymodule(submodule)]
pub mod scoring {
    #[pymodule_export]
    use super::{
        bleu_of_rows, bleu_plus_one, candidate_statistics, chrf, corpus_statistics, line_search,
        optimize_weights,
    };
}
