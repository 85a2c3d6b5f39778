use groundmt_align::{BitextReader, LinkReader, MAX_LENGTH, Symmetrization};
use pyo3::prelude::*;

use crate::runtime::{OrRaise, run};
use crate::text::{Alignments, Corpus, read_blocks_on};

/// The links, and how many pairs were left out for an empty side and for their length.
#[pyfunction]
fn align_corpora(
    py: Python<'_>,
    source: &Corpus,
    target: &Corpus,
    symmetrization: &str,
    threads: Option<i64>,
) -> PyResult<(Alignments, usize, usize)> {
    let symmetrization = symmetrization.parse().or_raise()?;
    let (links, left_out) = run(py, threads, |interrupt| {
        groundmt_align::align(&source.0, &target.0, symmetrization, interrupt)
    })?;
    Ok((Alignments(links), left_out.empty, left_out.too_long))
}

#[pyfunction]
fn parse_bitext(blocks: &Bound<'_, PyAny>, threads: Option<i64>) -> PyResult<(Corpus, Corpus)> {
    let mut reader = BitextReader::default();
    read_blocks_on(threads, blocks, |text, _| reader.read(text))?;
    Ok(reader.finish().map(Corpus).into())
}

#[pyfunction]
fn parse_alignments(blocks: &Bound<'_, PyAny>, threads: Option<i64>) -> PyResult<Alignments> {
    let mut reader = LinkReader::default();
    read_blocks_on(threads, blocks, |text, _| reader.read(text))?;
    Ok(Alignments(reader.finish()))
}

/// The lines of `count` pairs, or of all that are left, from `start` on.
#[pyfunction]
fn format_alignments(alignments: &Alignments, start: usize, count: usize) -> String {
    let mut text = String::new();
    for index in (start..alignments.0.len()).take(count) {
        groundmt_align::format_links(&alignments.0[index], &mut text);
    }
    text
}

#[pymodule(submodule)]
pub mod align {
    use pyo3::prelude::*;

    #[pymodule_export]
    use super::{align_corpora, format_alignments, parse_alignments, parse_bitext};

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        module.add("MAX_LENGTH", super::MAX_LENGTH)?;
        module.add("SYMMETRIZATIONS", super::Symmetrization::NAMES.map(|(name, _)| name))
    }
}
