//! Counts one subtree by itself, so that its nodes and tours are its own.

use super::Accepts;
use crate::base::error::{Error, Result};
use crate::base::set::Set;
use crate::engines::search::Subtotal;
use crate::engines::search::kernel::{Visitor, Walk};
use crate::engines::search::memo::{MemoKey, PrivateMemo};
use crate::engines::search::rules::{Position, Pruning};
use crate::engines::search::tree::Tree;
use crate::run::Job;

/// One thread's function from a prefix to its nodes, and its tours without their weight. It gives `None` if it runs out of nodes.
pub(crate) type LoneCounter<'a> = Box<dyn FnMut(&[u32], Effort) -> Result<Option<Subtotal>> + 'a>;

#[derive(Clone, Copy)]
pub(crate) struct Effort {
    pub most_nodes: u64,
    /// Whether it stops at the first tour, and so tries the moves by Warnsdorff's rule.
    pub wants_only_one: bool,
    /// Whether it prunes only as the splitter does, so that a node is the same above a cut as below it.
    pub is_shown: bool,
}

impl Effort {
    pub const UNLIMITED: Self =
        Self { most_nodes: u64::MAX, wants_only_one: false, is_shown: false };
}

/// With no `memo_bytes`, no positions are merged.
pub(in crate::engines::search) fn lone_counter<'a, const W: usize>(
    tree: &'a Tree<W>,
    job: &'a Job,
    memo_bytes: usize,
    accepts: Accepts<'a>,
) -> LoneCounter<'a> {
    let table = (memo_bytes > 0).then(|| PrivateMemo::new(memo_bytes));
    let effort = Effort::UNLIMITED;
    let mut counting =
        Counting { job, tree, table, accepts, effort, ends: Set::EMPTY, found: 0, nodes: 0 };
    Box::new(move |prefix, effort| {
        let mut walk =
            Walk::new(tree, prefix, if effort.is_shown { Pruning::Fixed } else { Pruning::Best });
        if counting.nodes > 0 {
            counting.table.iter_mut().for_each(PrivateMemo::clear);
        }
        counting.effort = effort;
        counting.ends = walk.root.ends.allowed;
        counting.found = 0;
        counting.nodes = 0;
        match walk.finish(&mut counting) {
            Err(_) if counting.nodes > effort.most_nodes => Ok(None),
            Err(stop) if !counting.has_enough() => Err(stop),
            _ => Ok(Some(Subtotal { tours: counting.found, nodes: counting.nodes })),
        }
    })
}

struct Counting<'a, const W: usize> {
    job: &'a Job<'a>,
    tree: &'a Tree<W>,
    table: Option<PrivateMemo<W>>,
    accepts: Accepts<'a>,
    effort: Effort,
    ends: Set<W>,
    found: u128,
    nodes: u64,
}

impl<const W: usize> Counting<'_, W> {
    fn has_enough(&self) -> bool {
        self.effort.wants_only_one && self.found > 0
    }
}

impl<const W: usize> Visitor<W> for Counting<'_, W> {
    type Mark = u128;

    #[inline(always)]
    fn enter(&mut self, _: &Position<W>) -> Result<()> {
        self.nodes += 1;
        if self.nodes > self.effort.most_nodes { Err(Error::Cancelled) } else { Ok(()) }
    }

    fn tour(&mut self, path: &[u32]) -> Result<()> {
        self.found += u128::from(self.ends.contains(path[path.len() - 1]) && (self.accepts)(path));
        if self.has_enough() { Err(Error::Cancelled) } else { Ok(()) }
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

    #[inline(always)]
    fn pick(&self, from: &Position<W>, moves: Set<W>) -> u32 {
        if !self.effort.wants_only_one {
            return moves.first();
        }
        let exits = |&to: &u32| self.tree.rules.free_neighbours(from, to).count();
        moves.iter().min_by_key(exits).expect("there is a move")
    }
}
