mod extractor;

use std::path::PathBuf;
use std::sync::Arc;

use groundmt_grammar::{
    GrammarBuilder, GrammarReader, MosesTable, MosesWriter, NamedRule, NamedSymbol,
    PhraseTableReader, RuleGroup,
};
use groundmt_text::{Error, Link};
use pyo3::prelude::*;
use pyo3::types::PyString;
use rayon::prelude::*;

pub use self::extractor::{DistinctRules, Extractor};
use crate::runtime::{OrRaise, run, watched_items};
use crate::text::{position, read_blocks};

/// A word, or a gap's index and label.
#[derive(FromPyObject, IntoPyObject)]
pub enum PlainSymbol {
    Word(String),
    Gap(usize, String),
}

/// Source, target, features, label and links: what Python's `Rule.from_plain` takes.
pub type PlainRule =
    (Vec<PlainSymbol>, Vec<PlainSymbol>, Vec<(String, f64)>, String, Vec<(u16, u16)>);

pub fn plain_rule(group: &RuleGroup, index: usize) -> PlainRule {
    let NamedRule { label, source, target, features, links } = group.named_rule(index);
    let plain = |symbol| match symbol {
        NamedSymbol::Word(word) => PlainSymbol::Word(word.to_owned()),
        NamedSymbol::Gap { index, label } => PlainSymbol::Gap(index, label.to_owned()),
    };
    // By way of its shortest decimal, so that 0.1 comes back as 0.1, not 0.10000000149.
    let widen = |value: f32| value.to_string().parse().expect("a float's own digits");
    (
        source.into_iter().map(plain).collect(),
        target.into_iter().map(plain).collect(),
        features.into_iter().map(|(name, value)| (name.to_owned(), widen(value))).collect(),
        label.to_owned(),
        links.into_iter().map(|link| (link.source, link.target)).collect(),
    )
}

fn named_rule((source, target, features, label, links): &PlainRule) -> NamedRule<'_> {
    fn named(symbol: &PlainSymbol) -> NamedSymbol<'_> {
        match symbol {
            PlainSymbol::Word(word) => NamedSymbol::Word(word),
            PlainSymbol::Gap(index, label) => NamedSymbol::Gap { index: *index, label },
        }
    }
    NamedRule {
        label,
        source: source.iter().map(named).collect(),
        target: target.iter().map(named).collect(),
        features: features.iter().map(|(name, value)| (&**name, *value as f32)).collect(),
        links: links.iter().map(|&(source, target)| Link { source, target }).collect(),
    }
}

#[pyclass(frozen, module = "groundmt._native.grammar")]
pub struct Grammar(pub Arc<groundmt_grammar::Grammar>);

#[pymethods]
impl Grammar {
    #[new]
    fn new(rules: &Bound<'_, PyAny>) -> PyResult<Self> {
        let mut builder = GrammarBuilder::default();
        for (number, rule) in (1..).zip(watched_items(rules)?) {
            let rule = rule?;
            let added = match rule.cast::<PyString>() {
                Ok(line) => builder.add_line(line.to_str()?),
                Err(_) => (rule.extract().map_err(|e: PyErr| e.value(rule.py()).to_string()))
                    .and_then(|rule| builder.add(&named_rule(&rule))),
            };
            added
                .map_err(|mistake| Error::Input(format!("rule {number}: {mistake}")))
                .or_raise()?;
        }
        Ok(Self(Arc::new(builder.finish())))
    }

    /// Takes blocks of whole lines, so that a file never has to be in memory as text.
    #[staticmethod]
    fn parse(py: Python<'_>, blocks: &Bound<'_, PyAny>) -> PyResult<Self> {
        let mut reader = GrammarReader::default();
        read_blocks(blocks, |lines| reader.read(lines))?;
        Ok(Self(Arc::new(py.detach(|| reader.finish()))))
    }

    /// Empties the `reordering` table.
    #[staticmethod]
    fn parse_moses(
        py: Python<'_>,
        blocks: &Bound<'_, PyAny>,
        names: Option<Vec<String>>,
        escapes: bool,
        reordering: Option<PyRefMut<'_, ReorderingTable>>,
    ) -> PyResult<Self> {
        let reordering = reordering.map(|mut table| std::mem::take(&mut table.0));
        let mut reader = PhraseTableReader::new(names, escapes, reordering);
        read_blocks(blocks, |lines| reader.read(lines))?;
        Ok(Self(Arc::new(py.detach(|| reader.finish()).or_raise()?)))
    }

    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        let open = |interrupt: &_| groundmt_grammar::Grammar::open(&path, interrupt);
        Ok(Self(Arc::new(run(py, Some(1), open)?)))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        run(py, Some(1), |interrupt| self.0.save(&path, interrupt))
    }

    fn __len__(&self) -> usize {
        self.0.groups().iter().map(|group| group.len()).sum()
    }

    fn group_count(&self) -> usize {
        self.0.groups().len()
    }

    fn group_rules(&self, index: isize) -> PyResult<Vec<PlainRule>> {
        let group = &self.0.groups()[position(index, self.group_count())?];
        Ok((0..group.len()).map(|rule| plain_rule(group, rule)).collect())
    }

    /// The lines of up to `count` groups, in blocks of UTF-8.
    fn lines(
        &self,
        py: Python<'_>,
        first: usize,
        count: usize,
        threads: Option<i64>,
    ) -> PyResult<Vec<Vec<u8>>> {
        let groups = self.0.groups().par_iter().skip(first).take(count);
        let blocks =
            groups.try_fold(Vec::new, |mut out, group| group.write_lines(&mut out).map(|()| out));
        Ok(run(py, threads, |_| Ok(blocks.collect::<std::io::Result<_>>()))??)
    }

    fn feature_names(&self) -> Vec<&str> {
        self.0.names().features.iter().collect()
    }

    /// The lines of up to `count` groups in a phrase table, a reordering table or both in one.
    fn moses_lines(
        &self,
        py: Python<'_>,
        first: usize,
        count: usize,
        table: &str,
        escapes: bool,
        threads: Option<i64>,
    ) -> PyResult<Vec<String>> {
        let table = match table {
            "phrases" => MosesTable::Phrases,
            "reordering" => MosesTable::Reordering,
            _ => MosesTable::PhrasesAndReordering,
        };
        let writer = MosesWriter::new(self.0.names(), table, escapes);
        let groups = self.0.groups().par_iter().skip(first).take(count);
        let blocks = groups
            .try_fold(String::new, |mut out, group| writer.write(group, &mut out).map(|()| out));
        run(py, threads, |_| blocks.collect())
    }
}

#[pyclass(module = "groundmt._native.grammar")]
pub struct ReorderingTable(groundmt_grammar::ReorderingTable);

#[pymethods]
impl ReorderingTable {
    #[new]
    fn new(blocks: &Bound<'_, PyAny>) -> PyResult<Self> {
        let mut table = groundmt_grammar::ReorderingTable::default();
        read_blocks(blocks, |lines| table.read(lines))?;
        Ok(Self(table))
    }
}

#[pyfunction]
fn is_phrase_table(line: &str) -> bool {
    PhraseTableReader::recognises(line)
}

#[pyfunction]
fn is_rule(line: &str) -> bool {
    GrammarReader::recognises(line)
}

#[pymodule(submodule)]
pub mod grammar {
    #[pymodule_export]
    use super::{DistinctRules, Extractor, Grammar, ReorderingTable, is_phrase_table, is_rule};

    #[pymodule_export]
    const LONGEST_SPAN: usize = groundmt_extract::LONGEST_SPAN;
    #[pymodule_export]
    const MOST_GAPS: usize = groundmt_extract::MOST_GAPS;
    #[pymodule_export]
    const MOST_SYMBOLS: usize = groundmt_extract::MOST_SYMBOLS;
    #[pymodule_export]
    const REORDERING_FEATURES: [&str; 6] = groundmt_grammar::REORDERING_FEATURES;
}
