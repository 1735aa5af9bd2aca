//! Drives every kind of search: runs its units, reports how far it is, and says what is left to save.
//!
//! A *unit* is one or more prefixes that follow each other in list order, with all the tours that begin so.

use std::ops::ControlFlow;

use super::{Job, Outbox, TourRange};
use crate::base::error::Result;

/// What a worker has found in a stretch of list order.
pub(crate) trait Finding: Send {
    /// The memory that it holds while it waits for its turn.
    fn bytes(&self) -> usize;
}

/// A number of tours.
impl Finding for u128 {
    fn bytes(&self) -> usize {
        0
    }
}

/// Tours, end to end.
impl Finding for Vec<u32> {
    fn bytes(&self) -> usize {
        size_of_val(&self[..])
    }
}

impl Finding for Vec<Vec<u32>> {
    fn bytes(&self) -> usize {
        self.iter().map(Finding::bytes).sum()
    }
}

/// Lets a worker hand over what it has found before its unit is done.
pub(crate) struct Relay<'a, T>(&'a Outbox<'a, (T, Vec<u32>)>);

impl<T: Finding> Relay<'_, T> {
    /// `found` is of all the tours since the last call, up to the place `next` in list order.
    pub fn send(&self, found: T, next: Vec<u32>) -> Result<()> {
        let bytes = found.bytes() + next.bytes();
        self.0.send((found, next), bytes)
    }
}

impl Job<'_> {
    /// Searches `units`, which cover `range`, with one `new_worker` for each thread. `take` gets what is found
    /// in list order, each time with the range that is left. A search of that range carries on exactly there.
    ///
    /// `share_done` says how far the job is at a place in list order, after a finding.
    pub fn search<T: Finding, W: FnMut(&[Vec<u32>], &Relay<T>) -> Result<T>>(
        &self,
        range: &TourRange,
        units: impl Iterator<Item = Result<Vec<Vec<u32>>>> + Send,
        new_worker: impl Fn() -> W + Sync,
        mut share_done: impl FnMut(&[u32], &T) -> f64,
        mut take: impl FnMut(T, TourRange) -> ControlFlow<()>,
    ) -> Result<()> {
        self.in_order(
            units,
            || {
                let mut work = new_worker();
                move |prefixes: Vec<Vec<u32>>, outbox| {
                    let relay = Relay(outbox);
                    let found = work(&prefixes, &relay)?;
                    relay.send(found, TourRange::after(&prefixes[prefixes.len() - 1]))
                }
            },
            |(found, from)| {
                self.report(share_done(&from, &found));
                take(found, TourRange { from, to: range.to.clone() })
            },
        )
    }
}
