//! Counts one subtree by itself, so that its nodes and tours are its own.

use super::Accepts;
use crate::base::error::Result;
use crate::base::set::Set;
use crate::engines::search::Subtotal;
use crate::engines::search::kernel::{Visitor, Walk};
use crate::engines::search::memo::{MemoKey, PrivateMemo};
use crate::engines::search::rules::Pruning;
use crate::engines::search::tree::Tree;
use crate::run::Job;
use crate::run::memory::Claim;

/// One thread's function from a prefix to its nodes, and its tours without their weight.
pub(crate) type LoneCounter<'a> = Box<dyn FnMut(&[u32]) -> Result<Subtotal> + 'a>;

/// With a `memo` of no bytes, no positions are merged.
pub(in crate::engines::search) fn lone_counter<'a, const W: usize>(
    tree: &'a Tree<W>,
    job: &'a Job,
    memo: Claim,
    accepts: Accepts<'a>,
) -> LoneCounter<'a> {
    let table = (memo.bytes() > 0).then(|| PrivateMemo::new(memo.bytes()));
    let mut counting = Counting { job, table, accepts, ends: Set::EMPTY, found: 0, _claim: memo };
    Box::new(move |prefix| {
        // The splitter prunes in this way too, so a node is the same above the cut as below it.
        let mut walk = Walk::new(tree, prefix, Pruning::Fixed);
        counting.table.iter_mut().for_each(PrivateMemo::clear);
        counting.ends = walk.root.ends.allowed;
        counting.found = 0;
        walk.finish(&mut counting)?;
        Ok(Subtotal { tours: counting.found, nodes: walk.nodes })
    })
}

struct Counting<'a, const W: usize> {
    job: &'a Job<'a>,
    table: Option<PrivateMemo<W>>,
    accepts: Accepts<'a>,
    ends: Set<W>,
    found: u128,
    _claim: Claim,
}

impl<const W: usize> Visitor<W> for Counting<'_, W> {
    type Mark = u128;

    fn tour(&mut self, path: &[u32]) -> Result<()> {
        self.found += u128::from(self.ends.contains(path[path.len() - 1]) && (self.accepts)(path));
        Ok(())
    }

    #[inline(always)]
    fn recall(&mut self, key: MemoKey<W>, _: usize, _: &mut [u32]) -> Result<bool> {
        let count = self.table.as_ref().and_then(|table| table.get(key));
        self.found += u128::from(count.unwrap_or(0));
        Ok(count.is_some())
    }

    #[inline(always)]
    fn mark(&self) -> u128 {
        self.found
    }

    #[inline(always)]
    fn remember(&mut self, key: MemoKey<W>, _: usize, since: u128) {
        if let Some(table) = &mut self.table
            && let Ok(count) = u32::try_from(self.found - since)
        {
            table.put(key, count);
        }
    }

    fn pause(&mut self) -> Result<()> {
        self.job.check()
    }
}
