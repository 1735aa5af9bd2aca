//! Tables of positions seen before. A new entry may overwrite an old one. Each holds its whole key,
//! so a lookup never returns the value of another position.

use std::sync::Mutex;

use prefetch_index::prefetch_index;
use rayon::prelude::*;

use super::rules::Position;
use super::set::Set;
use crate::huge_pages;
use crate::run::locked;

/// Everything that the rest of a search depends on.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Key<const W: usize> {
    free: Set<W>,
    here_and_ends: u32,
}

impl<const W: usize> Key<W> {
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
    fn new(Key { free, here_and_ends }: Key<W>, value: u32) -> Self {
        Self { free, here_and_ends, value }
    }

    #[inline(always)]
    fn value_for(&self, key: Key<W>) -> Option<u32> {
        (Key { free: self.free, here_and_ends: self.here_and_ends } == key).then_some(self.value)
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
    pub fn prefetch(&self, key: Key<W>) {
        prefetch_index(&self.0, key.index(self.0.len()));
    }

    #[inline(always)]
    pub fn get(&self, key: Key<W>) -> Option<u32> {
        self.0[key.index(self.0.len())].value_for(key)
    }

    #[inline(always)]
    pub fn put(&mut self, key: Key<W>, value: u32) {
        let index = key.index(self.0.len());
        self.0[index] = Slot::new(key, value);
    }

    pub fn clear(&mut self) {
        self.0.fill(Slot::VACANT);
    }
}

/// With one-word sets, the lock and its slots fill one cache line.
#[repr(align(64))]
struct CacheLine<const W: usize>(Mutex<[Slot<W>; 3]>);

/// A large table that all threads use, for positions whose subtrees are worth a cache miss.
pub(super) struct SharedMemo<const W: usize>(Vec<CacheLine<W>>);

impl<const W: usize> SharedMemo<W> {
    pub fn new(bytes: usize) -> Self {
        let lines = (bytes / size_of::<CacheLine<W>>()).max(1);
        let mut table = huge_pages::with_capacity(lines);
        table.par_extend(
            (0..lines).into_par_iter().map(|_| CacheLine(Mutex::new([Slot::VACANT; 3]))),
        );
        Self(table)
    }

    /// Starts to bring the key's line into the cache.
    #[inline(always)]
    pub fn prefetch(&self, key: Key<W>) {
        prefetch_index(&self.0, key.index(self.0.len()));
    }

    #[inline(always)]
    pub fn get(&self, key: Key<W>) -> Option<u32> {
        locked(&self.0[key.index(self.0.len())].0).iter().find_map(|slot| slot.value_for(key))
    }

    #[inline(always)]
    pub fn put(&self, key: Key<W>, value: u32) {
        let mut slots = locked(&self.0[key.index(self.0.len())].0);
        *slots = [Slot::new(key, value), slots[0], slots[1]];
    }
}
