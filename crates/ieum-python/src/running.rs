//! Running a job beside the interpreter, which stays free to show progress and to hear Ctrl-C.

use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::errors::{Error, exception};

/// How long Ctrl-C may wait.
const PATIENCE: Duration = Duration::from_millis(50);

enum Event<T> {
    Step(String, usize, usize),
    Note(String),
    End(std::thread::Result<ieum::Result<T>>),
}

struct Reporter<T>(Sender<Event<T>>);

impl<T> Reporter<T> {
    /// A job that nobody waits for any more unwinds here, and so writes nothing further.
    fn send(&self, event: Event<T>) {
        if self.0.send(event).is_err() {
            panic::resume_unwind(Box::new(()));
        }
    }
}

impl<T: Send> ieum::Progress for Reporter<T> {
    fn advance(&self, task: &str, done: usize, total: usize) {
        self.send(Event::Step(task.into(), done, total));
    }

    fn note(&self, line: &str) {
        self.send(Event::Note(line.into()));
    }
}

/// Threads do not survive `fork`, so each process has a pool of its own and never the global one.
fn pool() -> PyResult<Arc<ThreadPool>> {
    static POOL: Mutex<Option<(u32, Arc<ThreadPool>)>> = Mutex::new(None);
    let (mut kept, process) =
        (POOL.lock().unwrap_or_else(PoisonError::into_inner), std::process::id());
    if let Some((_, pool)) = kept.as_ref().filter(|it| it.0 == process) {
        return Ok(pool.clone());
    }
    let pool =
        Arc::new(ThreadPoolBuilder::new().build().map_err(|it| Error::new_err(it.to_string()))?);
    // Dropping the parent's would take locks that its threads may have held.
    std::mem::forget(kept.replace((process, pool.clone())));
    Ok(pool)
}

/// Runs `job` on all cores without the GIL. `listener` has the methods `advance` and `note`.
pub(crate) fn run<T: Send + 'static>(
    listener: &Bound<PyAny>,
    job: impl FnOnce(&dyn ieum::Progress) -> ieum::Result<T> + Send + 'static,
) -> PyResult<T> {
    let (py, (sender, mut events)) = (listener.py(), mpsc::channel());
    pool()?.spawn(move || {
        let reporter = Reporter(sender);
        let result = panic::catch_unwind(AssertUnwindSafe(|| job(&reporter)));
        let _ = reporter.0.send(Event::End(result));
    });
    loop {
        let waiting = &mut events;
        match py.detach(move || waiting.recv_timeout(PATIENCE)) {
            Ok(Event::Step(task, done, total)) => {
                _ = listener.call_method1("advance", (task, done, total))?
            }
            Ok(Event::Note(line)) => _ = listener.call_method1("note", (line,))?,
            Ok(Event::End(Ok(result))) => return result.map_err(exception),
            Ok(Event::End(Err(_))) | Err(RecvTimeoutError::Disconnected) => {
                return Err(Error::new_err("the job panicked, which is a bug in Ieum"));
            }
            Err(RecvTimeoutError::Timeout) => {}
        }
        py.check_signals()?;
    }
}
