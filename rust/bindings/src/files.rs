//! File locks, which Python's own library has for POSIX only.

use std::fs::{File, TryLockError};
use std::path::PathBuf;

use groundmt_text::Error;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::runtime::OrRaise;

/// Lasts until the end of its `with` block or of the process.
#[pyclass(module = "groundmt._native.files")]
pub struct Lock(Option<File>);

#[pymethods]
impl Lock {
    /// Creates the file, and raises `BlockingIOError` if another holds its lock. A file system
    /// without locks is an error only if the lock is `required`.
    #[new]
    fn new(path: PathBuf, required: bool) -> PyResult<Self> {
        let file = File::create(&path).map_err(Error::io(&path)).or_raise()?;
        match file.try_lock() {
            Err(TryLockError::Error(_)) if !required => {}
            outcome => outcome.map_err(std::io::Error::from)?,
        }
        Ok(Self(Some(file)))
    }

    fn __enter__(&self) {}

    #[pyo3(signature = (*_exception))]
    fn __exit__(&mut self, _exception: &Bound<'_, PyTuple>) {
        self.0 = None;
    }
}

#[pymodule(submodule)]
pub mod files {
    #[pymodule_export]
    use super::Lock;
}
