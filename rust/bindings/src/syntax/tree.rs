use groundmt_syntax::{Node, TreeBuilder, brackets, conllu};
use groundmt_text::{Error, Interrupt, tokens};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;

use crate::runtime::{OrRaise, run};

/// An immutable phrase-structure tree, whose leaves are words. `str()` gives Penn brackets.
///
/// >>> Tree("NP", [Tree("DT", ["a"]), Tree("NN", ["girl"])]) == Tree.parse("(NP (DT a) (NN girl))")
/// True
#[pyclass(frozen, eq, hash, module = "groundmt.syntax.trees")]
#[derive(PartialEq, Hash)]
pub struct Tree(pub groundmt_syntax::Tree);

#[derive(FromPyObject, IntoPyObject)]
enum Child {
    Tree(Py<Tree>),
    Word(String),
}

type PlainNode<'a> = (&'a str, Vec<Node>, Option<Node>, usize, usize);

#[pymethods]
impl Tree {
    #[new]
    fn new(label: &str, children: Vec<Child>) -> PyResult<Self> {
        let mut builder = TreeBuilder::default();
        builder.open(&brackets::label(label).or_raise()?);
        for child in &children {
            match child {
                Child::Word(word) => builder.word(brackets::word(word).or_raise()?),
                Child::Tree(child) => {
                    let tree = &child.get().0;
                    builder.copy(tree, tree.nodes(), |node| Some(tree.label(node)));
                }
            }
        }
        builder.finish_within_limit().map(Self).or_raise()
    }

    /// One tree in Penn brackets, as it is written. An empty text gives the empty tree.
    #[staticmethod]
    fn parse(text: &str) -> PyResult<Self> {
        let mut trees = brackets::read(text, &Interrupt::default()).or_raise()?;
        match trees.len() {
            0 | 1 => Ok(Self(trees.pop().map(|(tree, _)| tree).unwrap_or_default())),
            count => Err(Error::Input(format!("expected one tree, not {count}"))).or_raise(),
        }
    }

    /// `(ROOT (X word) (X word) …)` for a tokenised sentence.
    #[staticmethod]
    fn flat(sentence: &str) -> Self {
        Self(groundmt_syntax::Tree::flat(tokens(sentence)))
    }

    #[getter]
    fn label(&self) -> &str {
        if self.0.is_empty() { "" } else { self.0.label(0) }
    }

    /// Trees and words.
    #[getter]
    fn children(&self, py: Python<'_>) -> PyResult<Vec<Child>> {
        let tree = &self.0;
        let child = |child| {
            if tree.is_word(child) {
                return Ok(Child::Word(tree.label(child).to_owned()));
            }
            let mut builder = TreeBuilder::default();
            builder.copy(tree, tree.subtree(child), |node| Some(tree.label(node)));
            Py::new(py, Self(builder.finish())).map(Child::Tree)
        };
        tree.nodes().take(1).flat_map(|root| tree.children(root)).map(child).collect()
    }

    #[getter]
    fn words(&self) -> Vec<&str> {
        self.0.words().collect()
    }

    /// Every node in pre-order, words included, as `(label, children, head child, start, end)`.
    /// Children are positions in this list; `start` and `end` are positions in `words`.
    fn nodes(&self) -> Vec<PlainNode<'_>> {
        let tree = &self.0;
        let plain = |node| {
            let (children, span) = (tree.children(node).collect(), tree.span(node));
            (tree.label(node), children, tree.head_child(node), span.start, span.end)
        };
        tree.nodes().map(plain).collect()
    }

    /// For each word, the position of the word that it depends on by the head rules, or None.
    fn dependencies(&self) -> Vec<Option<usize>> {
        self.0.dependencies()
    }

    /// Without empty elements, and without function tags unless they are asked for.
    #[pyo3(signature = (*, function_tags = false))]
    fn cleaned(&self, function_tags: bool) -> Self {
        Self(self.0.cleaned(function_tags))
    }

    /// The same tree with each word replaced by the tokens of a string, which may be none.
    fn with_words(&self, words: Vec<PyBackedStr>) -> PyResult<Self> {
        self.0.with_words(&words).map(Self).or_raise()
    }

    fn __bool__(&self) -> bool {
        !self.0.is_empty()
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn __repr__(&self) -> String {
        format!("<Tree {}>", self.0)
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<(Bound<'py, PyAny>, (String,))> {
        Ok((this.get_type().getattr("parse")?, (this.get().0.to_string(),)))
    }
}

/// Every tree of a text, with its first and last line.
#[pyfunction]
pub fn read_brackets(py: Python<'_>, text: &str) -> PyResult<Vec<(Tree, usize, usize)>> {
    let trees = run(py, Some(1), |interrupt| brackets::read(text, interrupt))?;
    Ok(trees.into_iter().map(|(tree, lines)| (Tree(tree), *lines.start(), *lines.end())).collect())
}

/// Every tree of a text, with its first line and its number of tokens.
#[pyfunction]
pub fn read_conllu(py: Python<'_>, text: &str) -> PyResult<Vec<(Tree, usize, usize)>> {
    let trees = run(py, Some(1), |interrupt| conllu::read(text, interrupt))?;
    Ok(trees.into_iter().map(|(tree, line, tokens)| (Tree(tree), line, tokens)).collect())
}
