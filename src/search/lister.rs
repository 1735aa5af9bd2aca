//! Visits the tours of a subtree in order, replaying the endings of positions seen before.
//!
//! The tours below a position come out one after another. So a log of recent tours holds all the
//! endings of each recent position, and the memo needs only where they start and how many they are.

use super::kernel::{Visitor, Walk};
use super::memo::{Key, PrivateMemo};
use super::set::Set;
use super::tree::Tree;
use super::{List, Sink};
use crate::error::Result;

/// With fewer squares left, searching again is quicker than a lookup.
const REMEMBERS_FROM: usize = 8;
/// How many of a tour's last steps are logged.
const ENDING: usize = 32;
/// A memo value is a place in the log, then this many bits for the number of tours.
const COUNT_BITS: u32 = 14;
const MAX_LOGGED: usize = 1 << (u32::BITS - COUNT_BITS);

pub(super) struct Lister<'a, const W: usize> {
    tree: &'a Tree<W>,
    preferences: Option<&'a [Vec<u32>]>,
    memo: PrivateMemo<W>,
    log: Vec<[u16; ENDING]>,
    log_capacity: usize,
    /// How many tours were logged before the log was last emptied.
    forgotten: u64,
}

impl<'a, const W: usize> Lister<'a, W> {
    pub fn new(tree: &'a Tree<W>, preferences: Option<&'a [Vec<u32>]>, bytes: usize) -> Self {
        let log_capacity = (bytes / 4 * 3 / size_of::<[u16; ENDING]>()).min(MAX_LOGGED - 1);
        let memo = PrivateMemo::new(bytes / 4);
        Self {
            tree,
            preferences,
            memo,
            log: Vec::with_capacity(log_capacity),
            log_capacity,
            forgotten: 0,
        }
    }
}

impl<const W: usize> List for Lister<'_, W> {
    fn list(&mut self, prefix: &[u32], sink: &mut dyn Sink) -> Result<u64> {
        let mut walk = Walk::new(self.tree, prefix);
        let mut listing = Listing { lister: self, sink };
        while walk.advance(&mut listing)?.is_pending() {}
        Ok(walk.nodes)
    }
}

struct Listing<'l, 'a, const W: usize> {
    lister: &'l mut Lister<'a, W>,
    sink: &'l mut dyn Sink,
}

impl<const W: usize> Visitor<W> for Listing<'_, '_, W> {
    type Mark = u64;

    #[inline]
    fn tour(&mut self, path: &[u32]) -> Result<()> {
        let lister = &mut *self.lister;
        if lister.log.len() >= lister.log_capacity {
            lister.forgotten += lister.log.len() as u64;
            lister.log.clear();
            lister.memo.clear();
        }
        let (mut ending, steps) = ([0; ENDING], ENDING.min(path.len()));
        for (logged, &vertex) in
            ending[ENDING - steps..].iter_mut().zip(&path[path.len() - steps..])
        {
            *logged = vertex as u16;
        }
        lister.log.push(ending);
        self.sink.tour(path)
    }

    #[inline]
    fn prefetch(&self, key: Key<W>, left: usize) {
        if left >= REMEMBERS_FROM {
            self.lister.memo.prefetch(key);
        }
    }

    #[inline]
    fn recall(&mut self, key: Key<W>, left: usize, path: &mut [u32]) -> Result<bool> {
        if left < REMEMBERS_FROM || self.lister.log_capacity == 0 {
            return Ok(false);
        }
        let Some(value) = self.lister.memo.get(key) else { return Ok(false) };
        let (first, count) = ((value >> COUNT_BITS) as usize, value as usize % (1 << COUNT_BITS));
        // The log must not be emptied while it is being replayed.
        if self.lister.log.len() + count > self.lister.log_capacity {
            return Ok(false);
        }
        let kept = path.len() - left;
        for index in first..first + count {
            for (vertex, &logged) in
                path[kept..].iter_mut().zip(&self.lister.log[index][ENDING - left..])
            {
                *vertex = logged.into();
            }
            self.tour(path)?;
        }
        Ok(true)
    }

    #[inline]
    fn mark(&self) -> u64 {
        self.lister.forgotten + self.lister.log.len() as u64
    }

    #[inline]
    fn remember(&mut self, key: Key<W>, left: usize, since: u64) {
        let count = self.mark() - since;
        let is_logged = count == 0 || (left <= ENDING && count < 1 << COUNT_BITS);
        if let Some(first) = since.checked_sub(self.lister.forgotten)
            && left >= REMEMBERS_FROM
            && is_logged
        {
            self.lister.memo.put(key, (first << COUNT_BITS | count) as u32);
        }
    }

    fn pause(&mut self) -> Result<()> {
        self.sink.pause()
    }

    #[inline]
    fn pick(&self, here: u32, moves: Set<W>) -> u32 {
        let preferred = self.lister.preferences.and_then(|preferences| {
            preferences[here as usize].iter().copied().find(|&vertex| moves.contains(vertex))
        });
        preferred.unwrap_or_else(|| moves.first())
    }
}
