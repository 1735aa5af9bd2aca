//! Runs a job without the GIL, while the calling thread looks out for Ctrl-C, progress and warnings.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use ktour::{Error, Run};
use pyo3::prelude::*;

use crate::error::{Result, with_keywords};
use crate::query::Query;

pub const POLL: Duration = Duration::from_millis(100);
/// A job on so few squares is often over sooner than a thread starts.
const FEW_SQUARES: usize = 20;
/// Such a job may keep the GIL for this long, which is less than Python's own threads do.
const MOMENT: Duration = Duration::from_millis(2);

/// The fields of `ktour._arguments.Resources`.
#[derive(FromPyObject)]
pub struct Resources {
    threads: Option<usize>,
    memory: Option<String>,
    scratch: Option<std::path::PathBuf>,
    time_limit: Option<f64>,
    /// Is called with the phase, the share that is done and the rows so far, and cleared at the end.
    progress: Option<Py<PyAny>>,
    split_depth: Option<usize>,
}

/// A run, and the warnings that it has given since the last look.
pub struct Watched {
    pub run: Run,
    warnings: Arc<Mutex<Vec<String>>>,
}

pub fn warn(py: Python, warning: &str) -> PyResult<()> {
    py.import("ktour._notices")?.call_method1("warn", (with_keywords(warning),)).map(drop)
}

impl Watched {
    /// Makes a warning of the forecast of a long job.
    pub fn warning_of_long_jobs(self) -> Self {
        let heard = Arc::clone(&self.warnings);
        let run = self.run.on_forecast(move |forecast| {
            let warning = format!("this search will take roughly {forecast}");
            heard.lock().into_iter().for_each(|mut heard| heard.push(warning.clone()))
        });
        Self { run, ..self }
    }

    fn pass_warnings_on(&self, py: Python) -> PyResult<()> {
        let warnings = self.warnings.lock().map(|mut warnings| std::mem::take(&mut *warnings));
        warnings.unwrap_or_default().iter().try_for_each(|warning| warn(py, warning))
    }
}

impl Resources {
    /// A run whose time limit counts from now.
    pub fn start(&self) -> Result<Watched> {
        let mut run = self.threads.into_iter().fold(Run::new(), Run::threads);
        run = self.split_depth.into_iter().fold(run, Run::split_depth);
        run = self.scratch.iter().fold(run, Run::scratch);
        if let Some(text) = &self.memory {
            let size = text.parse::<bytesize::ByteSize>();
            run = run.memory(
                size.map_err(|_| Error::Invalid(format!("{text:?} is not a size such as 4GiB")))?.0,
            );
        }
        let limit = self.time_limit.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        let warnings = Arc::new(Mutex::new(Vec::new()));
        let heard = Arc::clone(&warnings);
        run = limit.into_iter().fold(run, Run::time_limit).on_warning(move |warning| {
            heard.lock().into_iter().for_each(|mut heard| heard.push(warning.to_owned()))
        });
        Ok(Watched { run, warnings })
    }

    pub fn run<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&Run) -> Result<T, Error> + Send,
    ) -> Result<T> {
        self.watch(py, &self.start()?, work)
    }

    /// Tries a small job on this thread. `None` if it must be run properly.
    pub fn at_once<T>(
        &self,
        query: &Query,
        work: impl FnOnce(&Run) -> Result<T, Error>,
    ) -> Option<Result<T>> {
        let is_limited = self.time_limit.is_some() || self.memory.is_some();
        if is_limited || query.0.board().square_count() > FEW_SQUARES {
            return None;
        }
        match work(&self.start().ok()?.run.time_limit(MOMENT)) {
            Err(Error::TimeLimit | Error::OutOfReach(_)) => None,
            outcome => Some(outcome.map_err(Into::into)),
        }
    }

    /// As [`run`](Self::run), for work that may be small, and can be begun twice.
    pub fn run_briefly<T: Send>(
        &self,
        py: Python,
        query: &Query,
        work: impl Fn(&Run) -> Result<T, Error> + Sync,
    ) -> Result<T> {
        self.at_once(query, &work).unwrap_or_else(|| self.run(py, &work))
    }

    /// An exception from a signal handler, a warning or the progress bar cancels the run.
    pub fn watch<T: Send>(
        &self,
        py: Python,
        watched: &Watched,
        work: impl FnOnce(&Run) -> Result<T, Error> + Send,
    ) -> Result<T> {
        let run = &watched.run;
        let look = |py: Python| {
            py.check_signals()?;
            watched.pass_warnings_on(py)?;
            let progress = run.progress();
            if let Some(bar) = &self.progress {
                bar.call1(py, (progress.phase(), progress.fraction(), progress.tours()))?;
            }
            PyResult::Ok(())
        };
        let outcome = py.detach(|| {
            std::thread::scope(|scope| {
                let (reply, answer) = channel();
                std::thread::Builder::new()
                    .spawn_scoped(scope, move || reply.send(work(run)).is_ok())
                    .map_err(Error::from)?;
                loop {
                    match answer.recv_timeout(POLL) {
                        // A pipe that was given up on fails as a file does.
                        Ok(Err(error @ Error::Io { .. })) => {
                            return Err(run.check().err().unwrap_or(error).into());
                        }
                        Ok(outcome) => return Ok(outcome?),
                        Err(RecvTimeoutError::Timeout) => {
                            Python::attach(look).inspect_err(|_| run.cancel())?
                        }
                        // The worker has panicked, which the scope passes on.
                        Err(RecvTimeoutError::Disconnected) => return Err(Error::Cancelled.into()),
                    }
                }
            })
        });
        if let Some(bar) = &self.progress {
            bar.call_method0(py, "clear")?;
        }
        watched.pass_warnings_on(py)?;
        outcome
    }
}
