//! Tours as iterators. The job runs on a thread of its own, a little ahead of the caller.

use std::ops::ControlFlow;
use std::sync::mpsc::{Receiver, sync_channel};
use std::thread::JoinHandle;

use super::{Bookmark, Tours};
use crate::base::error::Result;
use crate::run::Run;

/// The tours of a list or sample, one by one. Dropping it stops the workers.
///
/// An error is the last item.
pub struct TourIter {
    steps: usize,
    /// Whole tours laid end to end, and how much of that is handed out.
    batch: Vec<u32>,
    used: usize,
    /// `None` at the end.
    job: Option<Producer>,
}

struct Producer {
    run: Run,
    batches: Receiver<Vec<u32>>,
    thread: JoinHandle<Result<Bookmark>>,
}

impl Producer {
    fn join(self) -> std::thread::Result<Result<Bookmark>> {
        drop(self.batches);
        self.thread.join()
    }
}

impl TourIter {
    pub(super) fn new(tours: Tours, run: &Run) -> Self {
        let steps = tours.steps();
        let run = run.child();
        let (sender, batches) = sync_channel(1);
        let own_run = run.clone();
        let thread = std::thread::spawn(move || {
            tours.visit_batches(&own_run, |batch| match sender.send(batch.to_vec()) {
                Ok(()) => ControlFlow::Continue(()),
                Err(_) => ControlFlow::Break(()),
            })
        });
        Self { steps, batch: Vec::new(), used: 0, job: Some(Producer { run, batches, thread }) }
    }
}

impl Iterator for TourIter {
    type Item = Result<Vec<u32>>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.used == self.batch.len() {
            let Ok(batch) = self.job.as_ref()?.batches.recv() else {
                let outcome = self.job.take()?.join();
                return outcome
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                    .err()
                    .map(Err);
            };
            (self.batch, self.used) = (batch, 0);
        }
        self.used += self.steps;
        Some(Ok(self.batch[self.used - self.steps..self.used].to_vec()))
    }
}

impl Drop for TourIter {
    fn drop(&mut self) {
        if let Some(job) = self.job.take() {
            job.run.cancel();
            let _ = job.join();
        }
    }
}

/// Iterates with the default [`Run`].
impl IntoIterator for Tours {
    type Item = Result<Vec<u32>>;
    type IntoIter = TourIter;

    fn into_iter(self) -> TourIter {
        self.iter(&Run::new())
    }
}
