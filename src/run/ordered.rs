//! Runs units of work in parallel and hands their output over in order, in bounded memory.
//!
//! Each worker claims the next unit and fills that unit's own queue; the calling thread drains
//! the queues one after another. Workers that run ahead wait once the queues hold too much.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::{Job, locked};
use crate::base::error::{Error, Result};

const BUFFER_PER_THREAD: usize = 16 << 20;
/// What a queue or an item weighs before its contents.
const BOOKKEEPING: usize = 256;
/// Waking the reader for every small item would cost more than the item.
const WORTH_WAKING: usize = 1 << 20;
const POLL: Duration = Duration::from_millis(20);

struct Queue<T> {
    items: VecDeque<(T, usize)>,
    is_complete: bool,
}

struct Queues<T> {
    units: VecDeque<Queue<T>>,
    /// The number of the unit at the front.
    head: usize,
    bytes: usize,
    workers: usize,
    failure: Option<Error>,
}

struct Exchange<T> {
    queues: Mutex<Queues<T>>,
    capacity: usize,
    has_items: Condvar,
    has_room: Condvar,
}

/// Where a worker puts the output of its unit.
pub(crate) struct Outbox<'a, T> {
    job: &'a Job<'a>,
    exchange: &'a Exchange<T>,
    unit: usize,
}

impl<T> Outbox<'_, T> {
    /// Queues an item that holds `bytes` of memory, first waiting for room.
    pub fn send(&self, item: T, bytes: usize) -> Result<()> {
        // The reader is waiting for the front unit, so that one may always add to an empty queue.
        let is_awaited =
            |queues: &Queues<T>| queues.head == self.unit && queues.units[0].items.is_empty();
        let mut queues = self.exchange.wait_for_room(self.job, is_awaited)?;
        let position = self.unit - queues.head;
        queues.units[position].items.push_back((item, bytes + BOOKKEEPING));
        queues.bytes += bytes + BOOKKEEPING;
        if position == 0 && queues.bytes >= WORTH_WAKING {
            self.exchange.has_items.notify_one();
        }
        Ok(())
    }
}

impl<T> Exchange<T> {
    fn wait_for_room(
        &self,
        job: &Job,
        is_exempt: impl Fn(&Queues<T>) -> bool,
    ) -> Result<MutexGuard<'_, Queues<T>>> {
        let mut queues = locked(&self.queues);
        while queues.bytes >= self.capacity && !is_exempt(&queues) {
            job.check()?;
            self.has_items.notify_one();
            queues =
                self.has_room.wait_timeout(queues, POLL).unwrap_or_else(PoisonError::into_inner).0;
        }
        Ok(queues)
    }

    fn open_queue(&self) -> usize {
        let mut queues = locked(&self.queues);
        queues.units.push_back(Queue { items: VecDeque::new(), is_complete: false });
        queues.bytes += BOOKKEEPING;
        queues.head + queues.units.len() - 1
    }

    fn close_queue(&self, unit: usize) {
        let mut queues = locked(&self.queues);
        let position = unit - queues.head;
        queues.units[position].is_complete = true;
    }

    /// The next item in order, or `None` after the last.
    fn receive(&self) -> Result<Option<T>> {
        let mut queues = locked(&self.queues);
        loop {
            let was_full = queues.bytes >= self.capacity;
            let front = queues.units.front_mut();
            let next = front.map(|queue| (queue.items.pop_front(), queue.is_complete));
            if was_full {
                self.has_room.notify_all();
            }
            match next {
                Some((Some((item, bytes)), _)) => {
                    queues.bytes -= bytes;
                    return Ok(Some(item));
                }
                Some((None, true)) => {
                    queues.units.pop_front();
                    queues.head += 1;
                    queues.bytes -= BOOKKEEPING;
                }
                _ if queues.failure.is_some() || queues.workers == 0 => {
                    return queues.failure.clone().map_or(Ok(None), Err);
                }
                _ => {
                    queues = self
                        .has_items
                        .wait_timeout(queues, POLL)
                        .unwrap_or_else(PoisonError::into_inner)
                        .0
                }
            }
        }
    }
}

/// Runs its closure when dropped, so that a panic on one side cannot leave the other waiting.
struct Finally<F: FnMut()>(F);

impl<F: FnMut()> Drop for Finally<F> {
    fn drop(&mut self) {
        (self.0)();
    }
}

impl Job<'_> {
    /// Does each of `units` on the pool, with one `new_worker` per thread, and gives what they
    /// send to `take` on this thread, in the order of the units.
    pub fn in_order<U, T: Send, W: FnMut(U, &Outbox<T>) -> Result<()>>(
        &self,
        units: impl Iterator<Item = Result<U>> + Send,
        new_worker: impl Fn() -> W + Sync,
        mut take: impl FnMut(T) -> ControlFlow<()>,
    ) -> Result<()> {
        let workers = self.threads();
        let buffers = self.memory.grant(workers * BUFFER_PER_THREAD, 4);
        let exchange = &Exchange {
            queues: Mutex::new(Queues {
                units: VecDeque::new(),
                head: 0,
                bytes: 0,
                workers,
                failure: None,
            }),
            capacity: buffers.bytes().max(1),
            has_items: Condvar::new(),
            has_room: Condvar::new(),
        };
        let units = Mutex::new(units.fuse());
        let work = || -> Result<()> {
            let mut worker = None;
            loop {
                self.check()?;
                drop(exchange.wait_for_room(self, |_| false)?);
                let mut units = locked(&units);
                let Some(next) = units.next().transpose()? else { return Ok(()) };
                let outbox = Outbox { job: self, exchange, unit: exchange.open_queue() };
                drop(units);
                worker.get_or_insert_with(&new_worker)(next, &outbox)?;
                exchange.close_queue(outbox.unit);
            }
        };
        let work_and_leave = |_: rayon::BroadcastContext| {
            let _leave = Finally(|| {
                let mut queues = locked(&exchange.queues);
                queues.workers -= 1;
                if std::thread::panicking() {
                    queues.failure.get_or_insert(Error::Cancelled);
                }
                exchange.has_items.notify_one();
            });
            if let Err(error) = work() {
                locked(&exchange.queues).failure.get_or_insert(error);
            }
        };
        let outcome = self.pool.install_beside(
            || _ = rayon::broadcast(work_and_leave),
            || {
                let _recall_workers = Finally(|| {
                    self.halted.store(true, Relaxed);
                    exchange.has_room.notify_all();
                });
                while let Some(item) = exchange.receive()? {
                    if take(item).is_break() {
                        break;
                    }
                    self.check()?;
                }
                Ok(())
            },
        );
        self.halted.store(false, Relaxed);
        outcome
    }
}
