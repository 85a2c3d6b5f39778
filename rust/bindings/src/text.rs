use groundmt_text::{CorpusBuilder, Link, Ragged};
use pyo3::exceptions::{PyIndexError, PyUnicodeDecodeError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;

use crate::runtime::{OrRaise, check_stop, run, watched_items};

/// Tokenised sentences, numbered once and shared by the aligner, the LM and the extractor.
#[pyclass(frozen, module = "groundmt._native.text")]
pub struct Corpus(pub groundmt_text::Corpus);

#[pymethods]
impl Corpus {
    /// Takes any iterable, so that a file never has to be in memory as text.
    #[new]
    fn new(lines: &Bound<'_, PyAny>) -> PyResult<Self> {
        let mut corpus = CorpusBuilder::default();
        for line in watched_items(lines)? {
            corpus.push(&line?.extract::<PyBackedStr>()?);
        }
        Ok(Self(corpus.finish()))
    }

    /// Takes blocks of whole lines.
    #[staticmethod]
    fn parse(blocks: &Bound<'_, PyAny>) -> PyResult<Self> {
        let mut corpus = CorpusBuilder::default();
        read_blocks(blocks, |text| {
            text.lines().for_each(|line| corpus.push(line));
            Ok(())
        })?;
        Ok(Self(corpus.finish()))
    }

    /// Without the empty sentences at the end that follow the first `length`.
    fn trimmed(&self, length: usize) -> Self {
        let (vocabulary, sentences) = (self.0.vocabulary.clone(), self.0.sentences.trimmed(length));
        Self(groundmt_text::Corpus { vocabulary, sentences })
    }

    fn __len__(&self) -> usize {
        self.0.sentences.len()
    }
}

/// The word links of each pair in a parallel corpus.
#[pyclass(frozen, sequence, module = "groundmt._native.text")]
pub struct Alignments(pub Ragged<Link>);

#[pymethods]
impl Alignments {
    #[new]
    fn new(pairs: &Bound<'_, PyAny>) -> PyResult<Self> {
        let mut alignments = Ragged::default();
        for links in watched_items(pairs)? {
            let mut links: Vec<(u16, u16)> = links?.extract()?;
            links.sort_unstable();
            links.dedup();
            alignments.push(links.into_iter().map(|(source, target)| Link { source, target }));
        }
        Ok(Self(alignments))
    }

    /// Without the pairs at the end that have no links and follow the first `length`.
    fn trimmed(&self, length: usize) -> Self {
        Self(self.0.trimmed(length))
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn __getitem__(&self, index: isize) -> PyResult<Vec<(u16, u16)>> {
        let links = &self.0[position(index, self.0.len())?];
        Ok(links.iter().map(|link| (link.source, link.target)).collect())
    }
}

/// Hands each block of whole lines to `read`, without the GIL, and watches for Ctrl-C between them.
pub fn read_blocks(
    blocks: &Bound<'_, PyAny>,
    mut read: impl FnMut(&str) -> groundmt_text::Result<()> + Send,
) -> PyResult<()> {
    for_each_block(blocks, |text| blocks.py().detach(|| read(text)).or_raise())
}

/// As [`read_blocks`], for a `read` with parallel iterators.
pub fn read_blocks_on(
    threads: Option<i64>,
    blocks: &Bound<'_, PyAny>,
    mut read: impl FnMut(&str, &groundmt_text::Interrupt) -> groundmt_text::Result<()> + Send,
) -> PyResult<()> {
    for_each_block(blocks, |text| run(blocks.py(), threads, |interrupt| read(text, interrupt)))
}

pub fn for_each_block(
    blocks: &Bound<'_, PyAny>,
    mut visit: impl FnMut(&str) -> PyResult<()>,
) -> PyResult<()> {
    blocks.try_iter()?.try_for_each(|block| {
        check_stop(blocks.py())?;
        visit(decode(blocks.py(), block?.extract()?)?)
    })
}

/// The text of a block from Python's `open_blocks`.
pub fn decode<'a>(py: Python<'_>, block: &'a [u8]) -> PyResult<&'a str> {
    // The quick check does not say what is wrong.
    simdutf8::basic::from_utf8(block).or_else(|_| {
        str::from_utf8(block)
            .map_err(|error| PyUnicodeDecodeError::new_err_from_utf8(py, block, error))
    })
}

/// Resolves a Python index, which may count from the end.
pub fn position(index: isize, length: usize) -> PyResult<usize> {
    let position = if index < 0 { length.checked_add_signed(index) } else { Some(index as usize) };
    position.filter(|&at| at < length).ok_or_else(|| PyIndexError::new_err("index out of range"))
}

#[pymodule(submodule)]
pub mod text {
    #[pymodule_export]
    use super::{Alignments, Corpus};
}
