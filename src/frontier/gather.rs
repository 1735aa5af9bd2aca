//! The inner loop: builds one bucket by adding up the few buckets that lead to it.
//!
//! Ranks index an array of sums directly, so nothing is hashed or compared. Limbs are added apart
//! in 64-bit words, and carries are settled once, when the bucket is written.
//!
//! `LIMBS` is the width of a sum if that is 1 or 2, so that these get loops of their own, or else 0.

use std::collections::HashMap;

use super::pairing::{Change, pairings};
use super::renumber::{MAX_TABLED_ENDS, Renumbering};
use super::states::{Block, Bucket, Shape};
use crate::error::Result;

/// Marks the lowest limb of a sum that is on the list of those in use. Sums stay far below it.
const LISTED: u64 = 1 << 63;
/// Past this many words the array of sums would be mostly cache misses, or mostly unused.
const MOST_DIRECT_WORDS: usize = 1 << 19;

pub(super) struct Source<'a> {
    pub bucket: Bucket<'a>,
    pub ends: usize,
    pub change: Change,
    pub weight: u32,
}

/// One thread's working space. Between buckets, all sums are 0.
#[derive(Default)]
pub(super) struct Gatherer {
    sums: Vec<u64>,
    limbs: usize,
    /// The slots of `sums` that are in use.
    used: Vec<u32>,
    used_len: usize,
    /// Where there are too many ranks to give each a slot, slots are handed out as ranks turn up.
    rank_of_slot: Vec<u32>,
}

impl Gatherer {
    /// Adds to `block` the bucket of pairings of `ends` ends that `sources` make.
    pub fn gather(
        &mut self,
        sources: &[Source],
        ends: usize,
        tables: &Renumbering,
        block: &mut Block,
    ) -> Result<()> {
        self.limbs = sources.iter().map(|source| source.bucket.shape.limbs).max().unwrap_or(1);
        match self.limbs {
            1 => self.gather_limbs::<1>(sources, ends, tables, block),
            2 => self.gather_limbs::<2>(sources, ends, tables, block),
            _ => self.gather_limbs::<0>(sources, ends, tables, block),
        }
    }

    #[inline(always)]
    fn limbs<const LIMBS: usize>(&self) -> usize {
        if LIMBS == 0 { self.limbs } else { LIMBS }
    }

    fn gather_limbs<const LIMBS: usize>(
        &mut self,
        sources: &[Source],
        ends: usize,
        tables: &Renumbering,
        block: &mut Block,
    ) -> Result<()> {
        let limbs = self.limbs::<LIMBS>();
        let incoming: usize = sources.iter().map(|source| source.bucket.len).sum();
        let ranks = pairings(ends);
        let is_crowded = 6 * incoming >= ranks;
        let is_direct = ends <= MAX_TABLED_ENDS && ranks * limbs <= MOST_DIRECT_WORDS;
        // One slot past the real ones swallows the states in which a cycle closed.
        let dead = if is_direct { ranks } else { incoming };
        self.sums.resize(self.sums.len().max((dead + 1) * limbs), 0);
        self.used.resize(self.used.len().max(dead + 1), 0);
        self.used_len = 0;
        self.sums[dead * limbs] = LISTED;

        match (is_direct, is_crowded) {
            (true, true) => sources
                .iter()
                .for_each(|s| self.add_by_rank::<LIMBS, false>(s, tables, dead as u32)),
            (true, false) => {
                sources.iter().for_each(|s| self.add_by_rank::<LIMBS, true>(s, tables, dead as u32))
            }
            (false, _) => self.add_by_first_sight(sources, dead as u32),
        }
        self.sums[dead * limbs..][..limbs].fill(0);

        if is_direct && is_crowded {
            let is_used = |sum: &[u64]| sum.iter().fold(0, |any, limb| any | limb) != 0;
            let sums = self.sums[..ranks * limbs].chunks_exact(limbs);
            // Zeros cost less than ranks once the bucket is about half full.
            if 5 * sums.clone().filter(|sum| is_used(sum)).count() * (1 + limbs)
                >= 4 * ranks * limbs
            {
                return self.write::<LIMBS, true>(ranks, block);
            }
            for (rank, sum) in (0..).zip(sums) {
                self.used[self.used_len] = rank;
                self.used_len += usize::from(is_used(sum));
            }
        }
        self.write::<LIMBS, false>(self.used_len, block)
    }

    fn add_by_rank<const LIMBS: usize, const LISTS: bool>(
        &mut self,
        source: &Source,
        tables: &Renumbering,
        dead: u32,
    ) {
        if source.change == Change::Keep {
            return self.add::<LIMBS, LISTS>(source, |rank| rank);
        }
        match tables.table(source.change, source.ends, source.bucket.len, dead) {
            Some(table) => self.add::<LIMBS, LISTS>(source, |rank| table[rank as usize]),
            None => self.add::<LIMBS, LISTS>(source, |rank| {
                source.change.apply(source.ends, rank).unwrap_or(dead)
            }),
        }
    }

    fn add_by_first_sight(&mut self, sources: &[Source], dead: u32) {
        let (mut slots, mut ranks) = (HashMap::new(), Vec::new());
        for source in sources {
            self.add::<0, true>(source, |rank| {
                let Some(rank) = source.change.apply(source.ends, rank) else { return dead };
                *slots.entry(rank).or_insert_with(|| {
                    ranks.push(rank);
                    ranks.len() as u32 - 1
                })
            });
        }
        self.rank_of_slot = ranks;
    }

    /// With `LISTS`, also lists each slot on its first use.
    #[inline(never)]
    fn add<const LIMBS: usize, const LISTS: bool>(
        &mut self,
        source: &Source,
        mut slot_of: impl FnMut(u32) -> u32,
    ) {
        let (limbs, weight) = (self.limbs::<LIMBS>(), u64::from(source.weight));
        let (sums, used, mut used_len) = (&mut self.sums[..], &mut self.used[..], self.used_len);
        source.bucket.for_each_state::<LIMBS>(
            #[inline(always)]
            |rank, count| {
                let slot = slot_of(rank);
                let sum = &mut sums[slot as usize * limbs..][..count.len()];
                if LISTS {
                    // No branch: whether a slot is new is a coin toss.
                    used[used_len] = slot;
                    used_len += usize::from(sum[0] < LISTED);
                    sum[0] |= LISTED;
                }
                for (sum, &limb) in sum.iter_mut().zip(count) {
                    *sum += u64::from(limb) * weight;
                }
            },
        );
        self.used_len = used_len;
    }

    /// Writes `len` sums and clears them: the first `len` if `DENSE`, or else those listed.
    fn write<const LIMBS: usize, const DENSE: bool>(
        &mut self,
        len: usize,
        block: &mut Block,
    ) -> Result<()> {
        let (limbs, sums, used) = (self.limbs::<LIMBS>(), &self.sums[..], &self.used[..len]);
        let carries = if DENSE {
            sums[..len * limbs].chunks_exact(limbs).fold(0, |any, sum| any | settle(sum, &mut []))
        } else {
            used.iter().fold(0, |any, &slot| {
                any | settle(&sums[slot as usize * limbs..][..limbs], &mut [])
            })
        };
        if carries == 0 {
            self.push::<LIMBS, DENSE, 0>(len, block)
        } else {
            self.push::<LIMBS, DENSE, 1>(len, block)
        }
    }

    #[inline(never)]
    fn push<const LIMBS: usize, const DENSE: bool, const NEW_LIMBS: usize>(
        &mut self,
        len: usize,
        block: &mut Block,
    ) -> Result<()> {
        let (limbs, ranks) = (self.limbs::<LIMBS>(), std::mem::take(&mut self.rank_of_slot));
        let shape = Shape { limbs: limbs + NEW_LIMBS, is_dense: DENSE };
        block.push(len, shape, |first, words| {
            let states = words.chunks_exact_mut(shape.stride());
            if DENSE {
                let sums = &mut self.sums[first * limbs..][..states.len() * limbs];
                states
                    .zip(sums.chunks_exact(limbs))
                    .for_each(|(state, sum)| _ = settle(sum, state));
                return sums.fill(0);
            }
            for (state, &slot) in states.zip(&self.used[first..]) {
                let sum = &mut self.sums[slot as usize * limbs..][..limbs];
                state[0] = ranks.get(slot as usize).copied().unwrap_or(slot);
                settle(sum, &mut state[1..]);
                sum.fill(0);
            }
        })
    }
}

/// Carries through a sum, writing as many limbs as `count` has. Returns the carry out of the top.
#[inline(always)]
fn settle(sum: &[u64], count: &mut [u32]) -> u32 {
    let (mut carry, mut count) = (0, count.iter_mut());
    for &limb in sum {
        carry += limb & !LISTED;
        count.next().into_iter().for_each(|written| *written = carry as u32);
        carry >>= 32;
    }
    count.for_each(|written| *written = carry as u32);
    carry as u32
}
