use std::ops::Range;
use std::sync::{Mutex, MutexGuard};

use groundmt_decoder::rule_of;
use groundmt_hypergraph::FeatureSummer;
use groundmt_scoring::{References, Statistics};
use groundmt_text::tokens;
use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyArray1, PyArray2, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::sync::MutexExt;
use pyo3::types::{PyList, PyString};

use super::forest::{Forest, owned};
use crate::grammar::{PlainRule, plain_rule};
use crate::runtime::check_stop;

/// How many entries are handled between two checks for Ctrl-C.
const ENTRIES_AT_A_TIME: usize = 20_000;

type SparseRows<'py> = (
    Bound<'py, PyArray1<f32>>,
    Bound<'py, PyArray1<i32>>,
    Bound<'py, PyArray1<i64>>,
    Bound<'py, PyList>,
);

/// Python asks only about entries that `find` has reported.
#[pyclass(frozen, module = "groundmt._native.hypergraph")]
pub struct KBest(Mutex<groundmt_hypergraph::KBest>);

impl From<groundmt_hypergraph::KBest> for KBest {
    fn from(list: groundmt_hypergraph::KBest) -> Self {
        Self(Mutex::new(list))
    }
}

#[pymethods]
impl KBest {
    fn find(&self, py: Python<'_>, k: usize) -> PyResult<usize> {
        let list = &mut *self.lock(py);
        while list.len() < k {
            let wanted = k.min(list.len() + ENTRIES_AT_A_TIME);
            py.detach(|| list.find(wanted));
            check_stop(py)?;
            if list.len() < wanted {
                break;
            }
        }
        Ok(k.min(list.len()))
    }

    fn forest(&self, py: Python<'_>) -> Forest {
        Forest(self.lock(py).forest().clone())
    }

    fn texts<'py>(
        &self,
        py: Python<'py>,
        entries: Vec<usize>,
    ) -> PyResult<Vec<Bound<'py, PyString>>> {
        let (list, mut text) = (self.lock(py), Vec::new());
        let texts = entries.into_iter().map(|entry| {
            py.check_signals()?;
            list.write_text(entry, &mut text);
            PyString::from_bytes(py, &text)
        });
        texts.collect()
    }

    fn score(&self, py: Python<'_>, entry: usize) -> f32 {
        self.lock(py).score(entry)
    }

    fn scores<'py>(&self, py: Python<'py>, start: usize, end: usize) -> Bound<'py, PyArray1<f64>> {
        let list = self.lock(py);
        PyArray1::from_iter(py, (start..end).map(|entry| list.score(entry).into()))
    }

    fn fingerprints<'py>(
        &self,
        py: Python<'py>,
        entries: PyReadonlyArray1<isize>,
    ) -> Bound<'py, PyArray1<u64>> {
        let list = self.lock(py);
        PyArray1::from_iter(py, entries.as_array().iter().map(|&at| list.fingerprint(at as usize)))
    }

    fn rules(&self, py: Python<'_>, entry: usize) -> Vec<PlainRule> {
        let list = self.lock(py);
        let rules = list.edges(entry).into_iter().filter_map(|edge| rule_of(list.forest(), edge));
        rules.map(|(group, index)| plain_rule(group, index)).collect()
    }

    fn features_of(&self, py: Python<'_>, entry: usize) -> Vec<(String, f32)> {
        owned(self.lock(py).features(entry..entry + 1).row(0))
    }

    fn features<'py>(&self, py: Python<'py>, count: usize) -> PyResult<SparseRows<'py>> {
        let list = &*self.lock(py);
        let mut summer = FeatureSummer::new(list.forest());
        in_steps(py, 0..count, |entries| list.add_features(entries, &mut summer))?;
        let matrix = summer.finish();
        Ok((
            matrix.values.into_pyarray(py),
            matrix.columns.into_pyarray(py),
            matrix.row_bounds.into_pyarray(py),
            PyList::new(py, matrix.names.iter())?,
        ))
    }

    fn cdec_lines(&self, py: Python<'_>, id: &str, count: usize) -> PyResult<Vec<u8>> {
        let (list, mut lines) = (&*self.lock(py), Vec::new());
        in_steps(py, 0..count, |part| groundmt_hypergraph::cdec_lines(list, id, part, &mut lines))?;
        Ok(lines)
    }

    fn bleu_statistics<'py>(
        &self,
        py: Python<'py>,
        references: Vec<PyBackedStr>,
        count: usize,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let rows = self.compare(py, &references, 0..count, |statistics| statistics.row())?;
        Ok(Array2::from(rows).into_pyarray(py))
    }

    fn bleu_plus_one<'py>(
        &self,
        py: Python<'py>,
        references: Vec<PyBackedStr>,
        length_fix: bool,
        start: usize,
        end: usize,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let scores = self.compare(py, &references, start..end, |s| s.bleu_plus_one(length_fix))?;
        Ok(scores.into_pyarray(py))
    }
}

impl KBest {
    pub fn lock(&self, py: Python<'_>) -> MutexGuard<'_, groundmt_hypergraph::KBest> {
        self.0.lock_py_attached(py).expect("the search does not panic")
    }

    fn compare<T: Send>(
        &self,
        py: Python<'_>,
        references: &[PyBackedStr],
        entries: Range<usize>,
        measure: impl Fn(Statistics) -> T + Sync,
    ) -> PyResult<Vec<T>> {
        let list = &*self.lock(py);
        let vocabulary = list.forest().words();
        // A word that the forest lacks matches nothing, so all such words can share an id.
        let id = |word| vocabulary.id(word).unwrap_or(vocabulary.len() as u32);
        let ids: Vec<Vec<_>> = references.iter().map(|r| tokens(r).map(id).collect()).collect();
        let references = References::new(&ids.iter().map(Vec::as_slice).collect::<Vec<_>>());
        let (mut words, mut measured) = (Vec::new(), Vec::with_capacity(entries.len()));
        in_steps(py, entries, |entries| {
            measured.extend(entries.map(|entry| {
                words.clear();
                list.visit_words(entry, &mut |word| words.push(word));
                measure(references.statistics(&words))
            }));
        })?;
        Ok(measured)
    }
}

/// Visits the entries part by part, without the GIL, and watches for Ctrl-C between the parts.
fn in_steps(
    py: Python<'_>,
    entries: Range<usize>,
    mut visit: impl FnMut(Range<usize>) + Send,
) -> PyResult<()> {
    entries.clone().step_by(ENTRIES_AT_A_TIME).try_for_each(|start| {
        py.detach(|| visit(start..entries.end.min(start + ENTRIES_AT_A_TIME)));
        check_stop(py)
    })
}
