//! Visits the tours of a subtree in order, replaying the endings of positions seen before.
//!
//! The tours below a position come out one after another. So a log of recent tours holds all the
//! endings of each recent position, and the memo needs only where they start and how many they are.

use std::array::from_fn;

use super::kernel::{Visitor, Walk};
use super::memo::{MemoKey, PrivateMemo};
use super::rules::{Position, Pruning};
use super::tree::Tree;
use super::{List, Sink};
use crate::base::cpu;
use crate::base::error::Result;
use crate::base::huge_pages;
use crate::base::set::Set;
use crate::run::memory::Claim;

/// With fewer squares left, searching again is quicker than a lookup.
const REMEMBERS_FROM: usize = 4;
/// With this many left, a position is worth a trip to main memory. The others have a memo of their own,
/// which stays in the cache.
const FAR_FROM: usize = 26;
const NEAR_BYTES: usize = 1 << 20;
/// How many of a tour's last steps are logged.
const ENDING: usize = 32;
/// A memo value is the number of a tour, then this many bits for how many tours there are from it on.
const COUNT_BITS: u32 = 10;
/// Once the numbers are used up, the memo is cleared and they start again.
const MOST_NUMBERS: u64 = 1 << (u32::BITS - COUNT_BITS);

/// The last steps of a tour. One that is shorter has padding in front.
type Ending = [u16; ENDING];

pub(super) struct Lister<'a, const W: usize> {
    tree: &'a Tree<W>,
    preferences: Option<&'a [Vec<u32>]>,
    pruning: Pruning,
    /// For positions near the end of a tour, and far from it.
    memos: [PrivateMemo<W>; 2],
    /// The ending of tour `n` is at `n` modulo the length, which is a power of two.
    log: Vec<Ending>,
    remembers_from: usize,
    /// How many tours were found, and how many of them before the memo was last cleared.
    found: u64,
    forgotten: u64,
    _claim: Claim,
}

impl<'a, const W: usize> Lister<'a, W> {
    pub fn new(tree: &'a Tree<W>, preferences: Option<&'a [Vec<u32>]>, memo: Claim) -> Self {
        let bytes = memo.bytes();
        let logged = 1 << (bytes / 2 / size_of::<Ending>()).max(1).ilog2();
        let near_bytes = NEAR_BYTES.min(bytes / 4);
        Self {
            tree,
            preferences,
            pruning: Pruning::with_memo_of(bytes),
            memos: [near_bytes, bytes / 2 - near_bytes].map(PrivateMemo::new),
            log: huge_pages::zeroed(logged),
            remembers_from: if logged > 1 { REMEMBERS_FROM } else { usize::MAX },
            found: 0,
            forgotten: 0,
            _claim: memo,
        }
    }

    #[inline(always)]
    fn logged(&mut self, number: u64) -> &mut Ending {
        let place = number as usize & (self.log.len() - 1);
        &mut self.log[place]
    }

    #[inline(always)]
    fn add(&mut self, ending: Ending) {
        *self.logged(self.found) = ending;
        self.found += 1;
    }
}

/// Which memo has a position with so many squares left.
#[inline(always)]
fn tier(left: usize) -> usize {
    usize::from(left >= FAR_FROM)
}

#[inline(always)]
fn ending_of(path: &[u32]) -> Ending {
    match path.last_chunk::<ENDING>() {
        Some(steps) => from_fn(|step| steps[step] as u16),
        None => from_fn(|step| {
            (step + path.len()).checked_sub(ENDING).map_or(0, |step| path[step] as u16)
        }),
    }
}

/// Puts the `last` steps of another ending into `own`. By a mask, that is a few vector instructions.
#[inline(always)]
fn splicer(own: Ending, last: usize) -> impl Fn(Ending) -> Ending {
    let mask: Ending = from_fn(|step| if step as u16 >= (ENDING - last) as u16 { !0 } else { 0 });
    move |other| from_fn(|step| (other[step] & mask[step]) | (own[step] & !mask[step]))
}

#[inline(always)]
fn end_with(path: &mut [u32], ending: &Ending) {
    match path.last_chunk_mut::<ENDING>() {
        Some(steps) => *steps = from_fn(|step| ending[step].into()),
        None => path
            .iter_mut()
            .rev()
            .zip(ending.iter().rev())
            .for_each(|(step, &vertex)| *step = vertex.into()),
    }
}

impl<const W: usize> List for Lister<'_, W> {
    fn list(&mut self, prefix: &[u32], sink: &mut dyn Sink) -> Result<u64> {
        let mut walk = Walk::new(self.tree, prefix, self.pruning);
        let mut listing = Listing { lister: self, sink };
        cpu::tuned!(list_subtree, {
            while walk.advance(&mut listing)?.is_pending() {}
            Ok(walk.nodes)
        })
    }
}

struct Listing<'l, 'a, const W: usize> {
    lister: &'l mut Lister<'a, W>,
    sink: &'l mut dyn Sink,
}

impl<const W: usize> Visitor<W> for Listing<'_, '_, W> {
    type Mark = u64;

    #[inline(always)]
    fn tour(&mut self, path: &[u32]) -> Result<()> {
        self.lister.add(ending_of(path));
        self.sink.tour(path)
    }

    #[inline(always)]
    fn prefetch(&self, key: MemoKey<W>, left: usize) {
        if left >= self.lister.remembers_from {
            self.lister.memos[tier(left)].prefetch(key);
        }
    }

    #[inline(always)]
    fn recall(&mut self, key: MemoKey<W>, left: usize, path: &mut [u32]) -> Result<bool> {
        let lister = &mut *self.lister;
        if left < lister.remembers_from {
            return Ok(false);
        }
        let Some(value) = lister.memos[tier(left)].get(key) else { return Ok(false) };
        // The memo names a run of tours, by their numbers in the log.
        let first = lister.forgotten + u64::from(value >> COUNT_BITS);
        let count = u64::from(value % (1 << COUNT_BITS));
        if count == 0 {
            return Ok(true);
        }
        let is_overwritten = lister.found - first >= lister.log.len() as u64;
        if is_overwritten {
            return Ok(false);
        }
        let since = lister.found;
        let splice = splicer(ending_of(path), left);
        for number in first..first + count {
            let ending = splice(*lister.logged(number));
            lister.add(ending);
            end_with(path, &ending);
            self.sink.tour(path)?;
        }
        // The new copies will stay in the log for longer than the old.
        self.remember(key, left, since);
        Ok(true)
    }

    #[inline(always)]
    fn mark(&self) -> u64 {
        self.lister.found
    }

    #[inline(always)]
    fn remember(&mut self, key: MemoKey<W>, left: usize, since: u64) {
        let lister = &mut *self.lister;
        if lister.found - lister.forgotten >= MOST_NUMBERS {
            lister.memos.iter_mut().for_each(PrivateMemo::clear);
            lister.forgotten = lister.found;
        }
        let count = lister.found - since;
        if let Some(first) = since.checked_sub(lister.forgotten)
            && left >= lister.remembers_from
            && (count == 0 || (left <= ENDING && count < 1 << COUNT_BITS))
        {
            lister.memos[tier(left)].put(key, (first << COUNT_BITS | count) as u32);
        }
    }

    fn pause(&mut self) -> Result<()> {
        self.sink.pause()
    }

    #[inline(always)]
    fn pick(&self, from: &Position<W>, moves: Set<W>) -> u32 {
        let preferred = self.lister.preferences.and_then(|preferences| {
            preferences[from.here as usize].iter().copied().find(|&vertex| moves.contains(vertex))
        });
        preferred.unwrap_or_else(|| moves.first())
    }
}
