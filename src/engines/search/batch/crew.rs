//! Shares the buckets of one level among the threads.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::pages::{Abandoned, Buckets, PAGE_WORDS, PagePool, Sorter};
use super::steps::Place;
use crate::base::lanes::Instructions;
use crate::run::{Job, locked};

/// A bucket of this size is merged within a core's own cache.
const WORDS_PER_BUCKET: usize = 16_384;
/// A smaller one is not worth handing to another thread.
const FEWEST_WORDS_PER_BUCKET: usize = 2048;
const BUCKETS_PER_THREAD: usize = 4;
/// Each thread has a page open for each bucket. Those may take this part of the memory.
const PARTS_FOR_OPEN_PAGES: usize = 10;

/// The threads and the memory that one batch has.
pub(super) struct Crew<'p, 'a> {
    pub job: &'p Job<'p>,
    pub threads: usize,
    pub instructions: Instructions,
    pub pool: &'p PagePool<'a>,
    /// How many the pool has.
    pub words: usize,
}

impl<'a> Crew<'_, 'a> {
    /// The words that a batch may fill. Going by this, and not by the pages that are left, it is given up
    /// at the same size whatever the threads.
    pub fn usable_words(&self) -> usize {
        self.words - self.words / PARTS_FOR_OPEN_PAGES
    }

    pub fn buckets_for(&self, words: usize) -> Buckets<'a> {
        let for_balance = (words / FEWEST_WORDS_PER_BUCKET).min(BUCKETS_PER_THREAD * self.threads);
        let most = self.words / PARTS_FOR_OPEN_PAGES / PAGE_WORDS / self.threads;
        let count = (words / WORDS_PER_BUCKET).max(for_balance).min(most);
        Buckets::new(count.clamp(1, Place::MOST_BUCKETS))
    }

    /// Calls `work` for each of so many buckets, with a thread's own scratch space and its way into the `next` ones.
    /// It goes through a pointer, so that the sharing is compiled only once for each kind of scratch space.
    pub fn share<S: Send>(
        &self,
        buckets: usize,
        next: &Buckets<'a>,
        scratches: &[Mutex<S>],
        work: &(dyn Fn(usize, &mut S, &mut Sorter<'_, 'a>) -> Result<(), Abandoned> + Sync),
    ) -> Result<(), Abandoned> {
        let claimed = AtomicUsize::new(0);
        self.on_threads(self.threads.min(buckets), &|thread| {
            let mut scratch = locked(&scratches[thread]);
            let mut sorter = Sorter::new(self.pool, next);
            loop {
                let bucket = claimed.fetch_add(1, Relaxed);
                if bucket >= buckets {
                    return Ok(());
                }
                self.job.check().map_err(|_| Abandoned)?;
                work(bucket, &mut scratch, &mut sorter)?;
            }
        })
    }

    fn on_threads(
        &self,
        threads: usize,
        work: &(dyn Fn(usize) -> Result<(), Abandoned> + Sync),
    ) -> Result<(), Abandoned> {
        (0..threads).into_par_iter().with_max_len(1).try_for_each(work)
    }
}
