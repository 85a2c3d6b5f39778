use std::path::PathBuf;
use std::sync::Arc;

use groundmt_lm::{ArpaReader, Fragment, LanguageModel as Model};
use pyo3::prelude::*;

use crate::runtime::run;
use crate::text::{Corpus, decode, for_each_block, read_blocks_on};

/// A fragment's left and right states.
type States = (u32, u32);

#[pyclass(frozen, module = "groundmt._native.lm")]
pub struct LanguageModel(pub Arc<Model>);

#[pymethods]
impl LanguageModel {
    #[staticmethod]
    fn estimate(
        py: Python<'_>,
        corpus: &Corpus,
        order: usize,
        threads: Option<i64>,
    ) -> PyResult<Self> {
        let estimate = |interrupt: &_| Model::estimate(&corpus.0, order, interrupt);
        Ok(Self(run(py, threads, estimate)?.into()))
    }

    /// Estimates from blocks that each hold whole lines.
    #[staticmethod]
    fn estimate_from_text(
        blocks: &Bound<'_, PyAny>,
        order: usize,
        threads: Option<i64>,
    ) -> PyResult<Self> {
        let mut texts = Vec::new();
        for_each_block(blocks, |text| {
            texts.push(text.to_owned());
            Ok(())
        })?;
        let estimate = |interrupt: &_| Model::estimate_from_text(texts, order, interrupt);
        Ok(Self(run(blocks.py(), threads, estimate)?.into()))
    }

    /// Reads ARPA text from pieces that each hold whole lines.
    #[staticmethod]
    fn from_arpa(pieces: &Bound<'_, PyAny>, threads: Option<i64>) -> PyResult<Self> {
        let mut reader = ArpaReader::default();
        read_blocks_on(threads, pieces, |text, interrupt| reader.read(text, interrupt))?;
        Ok(Self(run(pieces.py(), threads, |interrupt| reader.finish(interrupt))?.into()))
    }

    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        Ok(Self(run(py, Some(1), |interrupt| Model::open(&path, interrupt))?.into()))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        run(py, Some(1), |interrupt| self.0.save(&path, interrupt))
    }

    fn arpa(&self, py: Python<'_>, threads: Option<i64>) -> PyResult<ArpaWriter> {
        let prepare = |interrupt: &_| groundmt_lm::ArpaWriter::new(self.0.clone(), interrupt);
        Ok(ArpaWriter { pieces: run(py, threads, prepare)?, threads })
    }

    #[getter]
    fn order(&self) -> usize {
        self.0.order()
    }

    fn __contains__(&self, word: &str) -> bool {
        self.0.id(word).is_some()
    }

    fn score(&self, sentence: &str) -> f64 {
        self.0.score(sentence)
    }

    /// Each line's score, the number of words, and how many of those are unknown.
    fn score_lines(
        &self,
        py: Python<'_>,
        block: &[u8],
        threads: Option<i64>,
    ) -> PyResult<(Vec<f64>, usize, usize)> {
        let text = decode(py, block)?;
        let scores = run(py, threads, |interrupt| self.0.score_lines(text, interrupt))?;
        Ok((scores.sentences, scores.words, scores.unknown_words))
    }

    fn word(&self, word: &str) -> (States, f32) {
        scored_states(self.0.word(self.0.id(word)))
    }

    fn start(&self) -> (States, f32) {
        scored_states((self.0.start(), 0.0))
    }

    fn end(&self) -> (States, f32) {
        scored_states(self.0.end())
    }

    fn join(&self, first: States, second: States) -> (States, f32) {
        let fragment = |(left, right)| Fragment { left, right };
        scored_states(self.0.join(fragment(first), fragment(second)))
    }
}

fn scored_states((fragment, score): (Fragment, f32)) -> (States, f32) {
    ((fragment.left, fragment.right), score)
}

/// Iterates over the pieces of a model's ARPA text.
#[pyclass(module = "groundmt._native.lm")]
pub struct ArpaWriter {
    pieces: groundmt_lm::ArpaWriter,
    threads: Option<i64>,
}

#[pymethods]
impl ArpaWriter {
    fn __iter__(this: PyRef<'_, Self>) -> PyRef<'_, Self> {
        this
    }

    fn __next__(&mut self, py: Python<'_>) -> PyResult<Option<String>> {
        run(py, self.threads, |_| Ok(self.pieces.next()))
    }
}

#[pymodule(submodule)]
pub mod lm {
    #[pymodule_export]
    use super::{ArpaWriter, LanguageModel};

    #[pymodule_export]
    const MAX_ORDER: usize = groundmt_lm::MAX_ORDER;
}
