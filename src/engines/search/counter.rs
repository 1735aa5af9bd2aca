//! Counts the tours of a subtree, remembering the count below each position.

use super::kernel::{Visitor, Walk};
use super::memo::{MemoKey, PrivateMemo, SharedMemo};
use super::rules::Pruning;
use super::tree::Tree;
use super::{Subtotal, SubtreeCounter, SubtreeCounts};
use crate::base::cpu;
use crate::base::error::Result;
use crate::base::set::Set;
use crate::run::Job;
use crate::run::memory::Claim;

/// With fewer squares left, searching again is quicker than a lookup.
const PRIVATE_FROM: usize = 8;
/// With this many left, a position is worth a trip to main memory.
const SHARED_FROM: usize = 12;
/// Each thread takes turns at this many subtrees, so that it works on one while others wait for memory.
const LANES: usize = 8;
const PRIVATE_BYTES: usize = 256 << 10;

/// The tree, and what the threads remember of it.
pub(super) struct MemoisedCounts<'a, const W: usize> {
    tree: &'a Tree<W>,
    shared: SharedMemo<W>,
    private_bytes: usize,
    memo: Claim,
}

impl<'a, const W: usize> MemoisedCounts<'a, W> {
    /// With a `memo` of no bytes nothing is remembered, and the nodes do not depend on the threads.
    pub fn new(tree: &'a Tree<W>, job: &Job, memo: Claim) -> Self {
        let private_bytes = PRIVATE_BYTES.min(memo.bytes() / 2 / job.threads());
        let shared_bytes = memo.bytes() - private_bytes * job.threads();
        let shared = job.pool.install(|| SharedMemo::new(shared_bytes, || job.check().is_err()));
        Self { tree, shared, private_bytes, memo }
    }
}

impl<const W: usize> SubtreeCounts for MemoisedCounts<'_, W> {
    fn worker<'a>(&'a self, job: &'a Job) -> SubtreeCounter<'a> {
        let mut worker = Worker {
            job,
            shared: &self.shared,
            private: PrivateMemo::new(self.private_bytes),
            remembers_from: if self.memo.bytes() > 0 { PRIVATE_FROM } else { usize::MAX },
            doubled: Set::EMPTY,
            found: 0,
        };
        Box::new(move |prefixes| {
            cpu::tuned!(
                count_subtrees,
                worker.count(self.tree, prefixes, Pruning::with_memo_of(self.memo.bytes()))
            )
        })
    }
}

struct Worker<'a, const W: usize> {
    job: &'a Job<'a>,
    shared: &'a SharedMemo<W>,
    private: PrivateMemo<W>,
    remembers_from: usize,
    doubled: Set<W>,
    /// Grows by under 2^32 a node, so no run is long enough to wrap it.
    found: u128,
}

impl<const W: usize> Worker<'_, W> {
    #[inline(always)]
    fn count(
        &mut self,
        tree: &Tree<W>,
        prefixes: &[Vec<u32>],
        pruning: Pruning,
    ) -> Result<Subtotal> {
        let mut waiting = prefixes.iter().map(|prefix| (Walk::new(tree, prefix, pruning), 0));
        let mut lanes: Vec<_> = waiting.by_ref().take(LANES).collect();
        let mut subtotal = Subtotal::default();
        let mut lane = 0;
        while let Some((walk, found)) = lanes.get_mut(lane) {
            (self.doubled, self.found) = (walk.root.ends.doubled, *found);
            if walk.advance(self)?.is_ready() {
                subtotal.tours += self.found * u128::from(walk.root.weight);
                subtotal.nodes += walk.nodes;
                lanes.swap_remove(lane);
                lanes.extend(waiting.next());
            } else {
                *found = self.found;
            }
            lane = if lane + 1 < lanes.len() { lane + 1 } else { 0 };
        }
        Ok(subtotal)
    }
}

impl<const W: usize> Visitor<W> for Worker<'_, W> {
    type Mark = u128;

    #[inline(always)]
    fn tour(&mut self, path: &[u32]) -> Result<()> {
        self.found += 1 + u128::from(self.doubled.contains(path[path.len() - 1]));
        Ok(())
    }

    #[inline(always)]
    fn yields_for_prefetch(&self, key: MemoKey<W>, left: usize) -> bool {
        let is_shared = left >= SHARED_FROM.max(self.remembers_from);
        if is_shared {
            self.shared.prefetch(key);
        }
        is_shared
    }

    #[inline(always)]
    fn recall(&mut self, key: MemoKey<W>, left: usize, _: &mut [u32]) -> Result<bool> {
        let count = match left {
            _ if left < self.remembers_from => None,
            _ if left < SHARED_FROM => self.private.get(key),
            _ => self.shared.get(key),
        };
        self.found += u128::from(count.unwrap_or(0));
        Ok(count.is_some())
    }

    #[inline(always)]
    fn mark(&self) -> u128 {
        self.found
    }

    #[inline(always)]
    fn remember(&mut self, key: MemoKey<W>, left: usize, since: u128) {
        let Ok(count) = u32::try_from(self.found - since) else { return };
        match left {
            _ if left < self.remembers_from => {}
            _ if left < SHARED_FROM => self.private.put(key, count),
            _ => self.shared.put(key, count),
        }
    }

    fn pause(&mut self) -> Result<()> {
        self.job.check()
    }
}
