//! Tables of positions seen before. A new entry may overwrite an old one. Each holds its whole key,
//! so a lookup never returns the value of another position.

use std::array::from_fn;
use std::hint::select_unpredictable;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, fence};

use prefetch_index::prefetch_index;
use rayon::prelude::*;

use super::rules::Position;
use crate::base::huge_pages;
use crate::base::set::Set;

/// Everything that the rest of a search depends on.
#[derive(Clone, Copy)]
pub(super) struct MemoKey<const W: usize> {
    free: Set<W>,
    here_and_ends: u32,
}

impl<const W: usize> MemoKey<W> {
    #[inline(always)]
    pub fn new(position: &Position<W>, ends_id: u32) -> Self {
        Self { free: position.free, here_and_ends: ends_id << 9 | position.here }
    }

    /// Scales the hash's top half, as a fraction of 2^32, to `0..len`. That spares a division.
    #[inline(always)]
    fn index(self, len: usize) -> usize {
        (((self.free.hash(self.here_and_ends.into()) >> 32) * len as u64) >> 32) as usize
    }
}

/// Spells out the key's fields, so that the value fits into their padding.
#[derive(Clone, Copy)]
struct Slot<const W: usize> {
    free: Set<W>,
    here_and_ends: u32,
    value: u32,
}

impl<const W: usize> Slot<W> {
    /// Matches no key, since a full board is never looked up.
    const VACANT: Self = Self { free: Set::EMPTY, here_and_ends: 0, value: 0 };

    #[inline(always)]
    fn new(MemoKey { free, here_and_ends }: MemoKey<W>, value: u32) -> Self {
        Self { free, here_and_ends, value }
    }

    #[inline(always)]
    fn value_for(&self, key: MemoKey<W>) -> Option<u32> {
        ((self.free == key.free) & (self.here_and_ends == key.here_and_ends)).then_some(self.value)
    }
}

/// One thread's table, small enough to stay in its cache.
pub(super) struct PrivateMemo<const W: usize>(Vec<Slot<W>>);

impl<const W: usize> PrivateMemo<W> {
    pub fn new(bytes: usize) -> Self {
        let slots = (bytes / size_of::<Slot<W>>()).max(1);
        let mut table = huge_pages::with_capacity(slots);
        table.resize(slots, Slot::VACANT);
        Self(table)
    }

    #[inline(always)]
    pub fn prefetch(&self, key: MemoKey<W>) {
        prefetch_index(&self.0, key.index(self.0.len()));
    }

    #[inline(always)]
    pub fn get(&self, key: MemoKey<W>) -> Option<u32> {
        self.0[key.index(self.0.len())].value_for(key)
    }

    #[inline(always)]
    pub fn put(&mut self, key: MemoKey<W>, value: u32) {
        let index = key.index(self.0.len());
        self.0[index] = Slot::new(key, value);
    }

    pub fn clear(&mut self) {
        self.0.fill(Slot::VACANT);
    }
}

/// A [`Slot`] that may be read while it is written.
struct SharedSlot<const W: usize> {
    free: [AtomicU64; W],
    rest: AtomicU64,
}

impl<const W: usize> SharedSlot<W> {
    fn vacant() -> Self {
        Self { free: from_fn(|_| 0.into()), rest: 0.into() }
    }

    #[inline(always)]
    fn load(&self) -> Slot<W> {
        let free = Set(from_fn(|word| self.free[word].load(Relaxed)));
        let rest = self.rest.load(Relaxed);
        Slot { free, here_and_ends: rest as u32, value: (rest >> 32) as u32 }
    }

    #[inline(always)]
    fn store(&self, slot: Slot<W>) {
        self.free.iter().zip(slot.free.0).for_each(|(word, free)| word.store(free, Relaxed));
        self.rest.store(u64::from(slot.value) << 32 | u64::from(slot.here_and_ends), Relaxed);
    }
}

/// Three slots behind a sequence lock, so that a lookup writes nothing and no thread ever waits. With
/// one-word sets they fill one cache line.
#[repr(align(64))]
struct CacheLine<const W: usize> {
    /// Odd while the slots are written. A reader trusts them only if it was even, and stayed the same.
    version: AtomicU64,
    slots: [SharedSlot<W>; 3],
}

/// A large table that all threads use, for positions whose subtrees are worth a cache miss.
pub(super) struct SharedMemo<const W: usize>(Vec<CacheLine<W>>);

impl<const W: usize> SharedMemo<W> {
    /// A gigabyte of fresh memory can take seconds to touch, so the table stays smaller if `is_stopped`.
    pub fn new(bytes: usize, is_stopped: impl Fn() -> bool) -> Self {
        const LINES_PER_CHECK: usize = 1 << 19;
        let lines = (bytes / size_of::<CacheLine<W>>()).max(1);
        let mut table = huge_pages::with_capacity(lines);
        let vacant = |_| CacheLine { version: 0.into(), slots: from_fn(|_| SharedSlot::vacant()) };
        while table.is_empty() || (table.len() < lines && !is_stopped()) {
            let more = LINES_PER_CHECK.min(lines - table.len());
            table.par_extend((0..more).into_par_iter().map(vacant));
        }
        Self(table)
    }

    /// Starts to bring the key's line into the cache.
    #[inline(always)]
    pub fn prefetch(&self, key: MemoKey<W>) {
        prefetch_index(&self.0, key.index(self.0.len()));
    }

    #[inline(always)]
    pub fn get(&self, key: MemoKey<W>) -> Option<u32> {
        let line = &self.0[key.index(self.0.len())];
        let version = line.version.load(Acquire);
        let mut value = None;
        for slot in &line.slots {
            let found = slot.load().value_for(key);
            value = select_unpredictable(found.is_some(), found, value);
        }
        fence(Acquire);
        let value = value?;
        let is_intact = version & !1 == line.version.load(Relaxed);
        is_intact.then_some(value)
    }

    /// Does nothing if another thread is writing to the same line.
    #[inline(always)]
    pub fn put(&self, key: MemoKey<W>, value: u32) {
        let CacheLine { version, slots } = &self.0[key.index(self.0.len())];
        let even = version.load(Relaxed) & !1;
        if version.compare_exchange(even, even + 1, Acquire, Relaxed).is_ok() {
            fence(Release);
            slots[2].store(slots[1].load());
            slots[1].store(slots[0].load());
            slots[0].store(Slot::new(key, value));
            version.store(even + 2, Release);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stop_cuts_the_filling_of_a_large_table_short() {
        let bytes = |is_stopped| size_of_val(&SharedMemo::<1>::new(40 << 20, || is_stopped).0[..]);
        assert_eq!((bytes(false), bytes(true)), (40 << 20, 32 << 20));
    }

    #[test]
    fn threads_that_fight_over_one_line_never_read_a_mixture_of_entries() {
        let memo = &SharedMemo::<2>::new(0, || false);
        let key = |n: u32| MemoKey {
            free: Set([(n % 3 + 1).into(), (n / 3).into()]),
            here_and_ends: n % 2,
        };
        let fight = |stride: u32| {
            let mut hits = 0;
            for n in (0..2_000_000).map(|turn| turn * stride % 7) {
                memo.put(key(n), n);
                for other in [n, (n + 1) % 7] {
                    if let Some(value) = memo.get(key(other)) {
                        assert_eq!(value, other);
                        hits += 1;
                    }
                }
            }
            assert!(hits > 0);
        };
        std::thread::scope(|scope| {
            (1..5).for_each(|stride| drop(scope.spawn(move || fight(stride))))
        });
    }
}
