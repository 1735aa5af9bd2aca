//! The threads of a job.
//!
//! A rayon worker that waits for another pool takes on more of its own pool's work meanwhile. If each
//! piece of that work is a job, they nest until the stack overflows. So such a caller waits for a plain thread.

use std::panic::resume_unwind;
use std::thread;

use crate::base::error::{Error, Result};

pub(crate) struct Pool(rayon::ThreadPool);

impl Pool {
    pub fn new(threads: usize) -> Result<Self> {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().map(Self).map_err(|error| {
            Error::OutOfReach(format!(
                "cannot start {threads} threads ({error}): try fewer with `threads`, or more memory"
            ))
        })
    }

    pub fn threads(&self) -> usize {
        self.0.current_num_threads()
    }

    /// Does `work` in the pool, whose threads then share its parallel iterators.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        if self.is_called_from_another() {
            self.by_plain_thread(work, || ()).0
        } else {
            self.0.install(work)
        }
    }

    /// Does `work` in the pool while this thread does its `own`, and waits for both.
    pub fn install_beside<T>(&self, work: impl FnOnce() + Send, own: impl FnOnce() -> T) -> T {
        if self.is_called_from_another() {
            return self.by_plain_thread(work, own).1;
        }
        self.0.in_place_scope(|scope| {
            scope.spawn(|_| work());
            own()
        })
    }

    /// Starts `work` in the pool, and does not wait for it.
    #[cfg(feature = "files")]
    pub fn spawn(&self, work: impl FnOnce() + Send + 'static) {
        self.0.spawn(work);
    }

    fn is_called_from_another(&self) -> bool {
        rayon::current_thread_index().is_some() && self.0.current_thread_index().is_none()
    }

    fn by_plain_thread<W: Send, T>(
        &self,
        work: impl FnOnce() -> W + Send,
        own: impl FnOnce() -> T,
    ) -> (W, T) {
        thread::scope(|scope| {
            let waiter = scope.spawn(|| self.0.install(work));
            let own = own();
            (waiter.join().unwrap_or_else(|panic| resume_unwind(panic)), own)
        })
    }
}
