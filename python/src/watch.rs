//! Runs a job without the GIL, while the calling thread looks out for Ctrl-C and shows progress.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use ktour::{Error, Run};
use pyo3::prelude::*;

use crate::error::Result;

const POLL: Duration = Duration::from_millis(100);

/// The fields of `ktour._arguments.Resources`.
#[derive(FromPyObject)]
pub struct Resources {
    threads: Option<usize>,
    memory: Option<String>,
    scratch: Option<std::path::PathBuf>,
    time_limit: Option<f64>,
    /// Is called with the phase, the share that is done and the rows so far.
    progress: Option<Py<PyAny>>,
}

impl Resources {
    /// A run whose time limit counts from now.
    pub fn start(&self) -> Result<Run> {
        let mut run = self.threads.map_or_else(Run::new, |threads| Run::new().threads(threads));
        if let Some(folder) = &self.scratch {
            run = run.scratch(folder);
        }
        if let Some(text) = &self.memory {
            let size = text.parse::<bytesize::ByteSize>();
            run = run.memory(
                size.map_err(|_| Error::Invalid(format!("{text:?} is not a size such as 4GiB")))?.0,
            );
        }
        let limit = self.time_limit.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        Ok(if let Some(limit) = limit { run.time_limit(limit) } else { run })
    }

    pub fn run<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&Run) -> std::result::Result<T, Error> + Send,
    ) -> Result<T> {
        self.watch(py, &self.start()?, work)
    }

    /// An exception from a signal handler or from the progress bar cancels `run`.
    pub fn watch<T: Send>(
        &self,
        py: Python,
        run: &Run,
        work: impl FnOnce(&Run) -> std::result::Result<T, Error> + Send,
    ) -> Result<T> {
        let look = |py: Python| {
            py.check_signals()?;
            let progress = run.progress();
            if let Some(bar) = &self.progress {
                bar.call1(py, (progress.phase(), progress.fraction(), progress.tours()))?;
            }
            PyResult::Ok(())
        };
        py.detach(|| {
            std::thread::scope(|scope| {
                let (reply, answer) = channel();
                std::thread::Builder::new()
                    .spawn_scoped(scope, move || reply.send(work(run)).is_ok())
                    .map_err(Error::from)?;
                loop {
                    match answer.recv_timeout(POLL) {
                        Ok(outcome) => return Ok(outcome?),
                        Err(RecvTimeoutError::Timeout) => {
                            Python::attach(look).inspect_err(|_| run.cancel())?
                        }
                        // The worker has panicked, which the scope passes on.
                        Err(RecvTimeoutError::Disconnected) => return Err(Error::Cancelled.into()),
                    }
                }
            })
        })
    }
}
