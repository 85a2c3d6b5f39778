//! Runs native jobs without the GIL, and turns their errors into exceptions.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind, set_hook};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;
use std::time::Duration;

use groundmt_text::{Error, Interrupt, Result};
use pyo3::exceptions::{PyKeyboardInterrupt, PyOSError};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

pyo3::import_exception!(groundmt.errors, GroundmtError);
pyo3::import_exception!(groundmt.errors, InputError);
pyo3::import_exception!(groundmt.errors, ModelError);

const SIGNAL_CHECK_INTERVAL: Duration = Duration::from_millis(50);
const ITEMS_PER_CHECK: usize = 256;
const MAX_THREADS: i64 = 1024;

static LATEST_PANIC: Mutex<String> = Mutex::new(String::new());

pub trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T> OrRaise<T> for Result<T> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(|error| match error {
            Error::Input(message) => InputError::new_err(message),
            Error::Damaged { .. } => ModelError::new_err(error.to_string()),
            Error::Io { path, source } => PyOSError::new_err((
                source.raw_os_error(),
                source.kind().to_string(),
                path.into_os_string(),
            )),
            Error::Interrupted => PyKeyboardInterrupt::new_err(()),
        })
    }
}

/// Keeps a panic's place and message for [`guarded`], where Rust would print them.
pub fn record_panics() {
    set_hook(Box::new(|panic| *latest_panic() = panic.to_string().replace('\n', " ")));
}

fn latest_panic() -> MutexGuard<'static, String> {
    LATEST_PANIC.lock().expect("nothing panics under this lock")
}

/// Turns a panic into an exception. Opening a binary file checks its checksum, and not every id in
/// it, so in an altered file with a new checksum an id may be out of bounds.
pub fn guarded<T>(job: impl FnOnce() -> T) -> PyResult<T> {
    catch_unwind(AssertUnwindSafe(job)).map_err(|_| {
        GroundmtError::new_err(format!(
            "internal error: {}; unless a binary model file was altered, this is a bug in groundmt",
            latest_panic()
        ))
    })
}

/// Runs a long job, whose parallel iterators get `threads` threads (all cores for `None`), while
/// the calling thread watches for Ctrl-C. Jobs of a few milliseconds can use `Python::detach`.
pub fn run<T: Send>(
    py: Python<'_>,
    threads: Option<i64>,
    job: impl FnOnce(&Interrupt) -> Result<T> + Send,
) -> PyResult<T> {
    // Many short jobs in a row must stop too.
    check_stop(py)?;
    let pool = pool(threads)?;
    guarded(|| match rayon::current_thread_index() {
        None => run_watched(py, &pool, job),
        Some(_) => run_apart(py, || job(&Interrupt::default())),
    })?
}

fn run_watched<T: Send>(
    py: Python<'_>,
    pool: &ThreadPool,
    job: impl FnOnce(&Interrupt) -> Result<T> + Send,
) -> PyResult<T> {
    let interrupt = &Interrupt::default();
    let mut signal = Ok(());
    let outcome = py.detach(|| {
        pool.in_place_scope(|scope| {
            let (sender, receiver) = channel();
            scope.spawn(move |_| drop(sender.send(job(interrupt))));
            loop {
                match receiver.recv_timeout(SIGNAL_CHECK_INTERVAL) {
                    Ok(outcome) => return outcome,
                    // The job panicked, and leaving the scope passes that on.
                    Err(RecvTimeoutError::Disconnected) => return Err(Error::Interrupted),
                    Err(RecvTimeoutError::Timeout) if signal.is_ok() => {
                        signal = Python::attach(check_stop);
                    }
                    Err(RecvTimeoutError::Timeout) => {}
                }
                if signal.is_err() {
                    interrupt.raise();
                }
            }
        })
    });
    signal?;
    outcome.or_raise()
}

/// The items of a Python iterable, which end with an error on Ctrl-C.
pub fn watched_items<'py>(
    iterable: &Bound<'py, PyAny>,
) -> PyResult<impl Iterator<Item = PyResult<Bound<'py, PyAny>>> + use<'py>> {
    let py = iterable.py();
    Ok(iterable.try_iter()?.enumerate().map(move |(count, item)| {
        if count % ITEMS_PER_CHECK == 0 { check_stop(py).and(item) } else { item }
    }))
}

/// Only the main thread gets signals. It passes Ctrl-C on to the others by cancelling their jobs.
pub fn check_stop(py: Python<'_>) -> PyResult<()> {
    py.check_signals()?;
    py.import("groundmt.progress")?.call_method0("check_cancelled").map(drop)
}

/// For a user's function that a job has called, and that calls back. The pool's workers may all be
/// waiting for that function, and this one must not take up their work meanwhile.
fn run_apart<T: Send>(py: Python<'_>, job: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
    let pool = new_pool(1)?;
    let outcome = py.detach(|| thread::scope(|scope| scope.spawn(|| pool.install(job)).join()));
    outcome.unwrap_or_else(|panic| resume_unwind(panic)).or_raise()
}

fn new_pool(threads: usize) -> PyResult<ThreadPool> {
    let pool = ThreadPoolBuilder::new().num_threads(threads).build();
    pool.map_err(|error| PyOSError::new_err(error.to_string()))
}

fn pool(threads: Option<i64>) -> PyResult<Arc<ThreadPool>> {
    type Key = (u32, Option<i64>);
    static POOLS: Mutex<Vec<(Key, Arc<ThreadPool>)>> = Mutex::new(Vec::new());

    if let Some(count) = threads.filter(|count| !(1..=MAX_THREADS).contains(count)) {
        return Err(InputError::new_err(format!(
            "threads must be from 1 to {MAX_THREADS}, not {count}"
        )));
    }
    // A forked child inherits the pools but not their threads, hence the process id.
    let key = (std::process::id(), threads);
    let mut pools = POOLS.lock().expect("building a pool does not panic");
    if let Some((_, pool)) = pools.iter().find(|(known, _)| *known == key) {
        return Ok(pool.clone());
    }
    let pool = Arc::new(new_pool(threads.unwrap_or(0) as usize)?);
    pools.push((key, pool.clone()));
    Ok(pool)
}
