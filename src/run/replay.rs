//! Works out how some number of workers would share units of work whose times are known.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::Duration;

/// When one thread worked on one subtree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Shift {
    /// Counted from 0.
    pub thread: usize,
    /// Since the search began.
    pub start: Duration,
    /// How long it took.
    pub length: Duration,
}

impl Shift {
    pub(crate) fn end(&self) -> Duration {
        self.start + self.length
    }
}

/// Each unit goes to the first worker that is free, as in a real job. Before that it is cut from the
/// tree, which takes `cutting`, and which only one worker can do at a time. There must be a worker.
pub(crate) fn replay(
    lengths: impl Iterator<Item = Duration>,
    workers: usize,
    cutting: Duration,
) -> impl Iterator<Item = Shift> {
    let mut queue = BinaryHeap::from_iter((0..workers).map(|id| Reverse((Duration::ZERO, id))));
    let mut start = Duration::ZERO;
    lengths.map(move |length| {
        let Reverse((free_at, thread)) = &mut *queue.peek_mut().expect("there is a worker");
        start = start.max(*free_at) + cutting;
        *free_at = start + length;
        Shift { thread: *thread, start, length }
    })
}
