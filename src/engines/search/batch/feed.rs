//! Cuts a range of the tree into batches of subtrees, each as large as the last one shows to be wise.
//!
//! The larger a batch is, the more of its positions merge. But it must fit in memory, and nothing comes out of it
//! until it is done.

use super::BatchSearch;
use crate::base::error::Result;
use crate::engines::search::{Cutter, Lookahead, Search, Split};
use crate::run::{Job, TourRange};

/// A subtree is taken to be so many times as large for each unit of slack. Only comparisons of sizes rest on it.
const GROWTH_PER_SLACK: f64 = 1.35;
/// Subtrees are cut to this part of a batch, since a few of them would differ too much from the guess.
pub(super) const SUBTREES_PER_BATCH: f64 = 64.0;

/// A batch of this size has some thousands of positions.
pub(super) const SMALL: f64 = 4096.0;
/// A batch that was too large is tried again in parts that are so many times as small.
const SHRINKING: f64 = 4.0;

pub(super) struct Feed<'a> {
    job: &'a Job<'a>,
    search: &'a dyn Search,
    lookahead: Option<&'a dyn Lookahead>,
    most_subtrees: usize,
    /// What is not yet done, the batch in hand included.
    pub range: TourRange,
    cutter: Option<Box<dyn Cutter + 'a>>,
    /// The size that is wanted, and that of the batch in hand.
    wanted: f64,
    size: f64,
}

/// The size of a batch whose subtrees are cut at this slack.
pub(super) fn size_at(slack: usize) -> f64 {
    SUBTREES_PER_BATCH * size_of_subtree(slack)
}

/// By products alone, which round alike on every machine.
fn size_of_subtree(slack: usize) -> f64 {
    (0..slack).fold(1.0, |size, _| size * GROWTH_PER_SLACK)
}

impl<'a> Feed<'a> {
    pub fn new(
        batches: &BatchSearch<'a>,
        range: TourRange,
        lookahead: Option<&'a dyn Lookahead>,
        size: f64,
    ) -> Self {
        let &BatchSearch { job, plan, most_subtrees, .. } = batches;
        Self {
            job,
            search: plan.search(),
            most_subtrees,
            lookahead,
            range,
            cutter: None,
            wanted: size,
            size,
        }
    }

    /// The prefixes of the next batch. There are none at the end.
    pub fn next_batch(&mut self) -> Result<Vec<Vec<u32>>> {
        self.job.check()?;
        let cutter = self.cutter.get_or_insert_with(|| {
            let split = Split::Depth(self.job.split_depth().unwrap_or(0));
            self.search.prefixes(self.job, self.range.clone(), split, self.lookahead)
        });
        let sizes = std::iter::successors(Some(1.0), |size| Some(size * GROWTH_PER_SLACK));
        let sizes =
            Vec::from_iter(sizes.take_while(|size| SUBTREES_PER_BATCH * size <= self.wanted));
        let mut prefixes = Vec::new();
        self.size = 0.0;
        while self.size < self.wanted
            && prefixes.len() < self.most_subtrees
            && let Some((prefix, slack)) =
                cutter.next_within(sizes.len().saturating_sub(1)).transpose()?
        {
            self.size += sizes.get(slack).unwrap_or(&1.0);
            prefixes.push(prefix);
        }
        Ok(prefixes)
    }

    /// Notes that the batch with this `last` prefix is done, and makes the next one `factor` times as large.
    pub fn advance(&mut self, last: &[u32], factor: f64) {
        self.range.from = TourRange::after(last);
        self.wanted = (self.size * factor).max(1.0);
    }

    /// Has the batch in hand cut again. Returns `false` if it cannot be any smaller.
    pub fn retreat(&mut self) -> bool {
        self.cutter = None;
        self.wanted = (self.size / SHRINKING).max(1.0);
        self.size > 1.0
    }

    /// The factor that would give the next batch this size.
    pub fn growth_to(&self, size: f64) -> f64 {
        size / self.size
    }
}
