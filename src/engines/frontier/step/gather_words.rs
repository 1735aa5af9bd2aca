//! The inner loop for counts in whole words: builds one bucket by adding up the few that lead to it.
//!
//! Each state that flows in is added to a *slot* in an array of sums. There are three ways to find
//! the slot, and to know afterwards which slots were used:
//!
//! | when | the slot is | the used slots are found by |
//! | --- | --- | --- |
//! | states are many beside the ranks | the new rank | scanning the array |
//! | states are few | the new rank | listing each on its first use |
//! | ranks are too many for an array | handed out as new ranks turn up | listing, likewise |
//!
//! A count's 32-bit limbs are added apart, each in a 64-bit word, and carries are settled once,
//! when the bucket is written. Adding the limbs `[0xffff_ffff, 1]` to `[2, 0]` leaves the sum
//! `[0x1_0000_0001, 1]`, which settles to `[1, 2]`.
//!
//! The const parameters compile a loop for each case, so that no loop tests them as it runs.
//! `LIMBS` is the number of limbs if that is 1 or 2, and 0 stands for any number.

use std::collections::HashMap;

use super::advance::Inflow;
use super::pairing::{Change, pairings};
use super::renumber::{MAX_TABLED_ENDS, Renumbering};
use crate::engines::frontier::failure::Result;
use crate::engines::frontier::store::block::Block;
use crate::engines::frontier::store::words::Shape;

/// Set in the lowest word of a sum once its slot is on the list of those in use. A sum of 5 is
/// then held as `LISTED + 5`. Sums stay far below this bit, so adding never disturbs it.
const LISTED: u64 = 1 << 63;

/// The thresholds between the ways to gather. They change no count, but they decide the order of
/// the states in a bucket, and so the rows that sampling from tables gives.
#[derive(Clone, Copy)]
pub(crate) struct BucketTuning {
    /// Ranks index the sums directly up to so many loose ends, and so many words of sums.
    pub most_direct_ends: usize,
    pub most_direct_words: usize,
    /// The sums are scanned if there are at most so many ranks to each state that flows in.
    pub ranks_per_state_for_scan: usize,
    /// A bucket is stored without its ranks if, with them, it would be at least this fraction,
    /// as numerator and denominator, of that size.
    pub dense_from: (usize, usize),
}

impl BucketTuning {
    /// 14 ends have 135,135 pairings, whose sums take 1 MiB a limb: about a core's own cache.
    /// The other two are empirical, and `cargo bench -- "count 8"` shows their effect.
    pub const COUNTING: Self = Self {
        most_direct_ends: 14,
        most_direct_words: 1 << 19,
        ranks_per_state_for_scan: 6,
        dense_from: (4, 5),
    };
}

/// One thread's working space. Between buckets, all sums are 0.
pub(crate) struct WordGatherer {
    pub tuning: BucketTuning,
    sums: Vec<u64>,
    limbs: usize,
    /// The slots of `sums` that are in use.
    used: Vec<u32>,
    used_len: usize,
    /// Where there are too many ranks to give each a slot, slots are handed out as ranks turn up.
    rank_of_slot: Vec<u32>,
}

impl WordGatherer {
    pub fn new(tuning: BucketTuning) -> Self {
        let (sums, used, rank_of_slot) = Default::default();
        Self { tuning, sums, limbs: 0, used, used_len: 0, rank_of_slot }
    }

    /// Adds to `block` the bucket of pairings of `ends` ends that `inflows` make.
    pub fn gather(
        &mut self,
        inflows: &[Inflow],
        ends: usize,
        tables: &Renumbering,
        block: &mut Block,
    ) -> Result<()> {
        self.limbs = inflows.iter().map(|inflow| inflow.bucket.shape().limbs).max().unwrap_or(1);
        match self.limbs {
            1 => self.gather_limbs::<1>(inflows, ends, tables, block),
            2 => self.gather_limbs::<2>(inflows, ends, tables, block),
            _ => self.gather_limbs::<0>(inflows, ends, tables, block),
        }
    }

    #[inline(always)]
    fn limbs<const LIMBS: usize>(&self) -> usize {
        if LIMBS == 0 { self.limbs } else { LIMBS }
    }

    fn gather_limbs<const LIMBS: usize>(
        &mut self,
        inflows: &[Inflow],
        ends: usize,
        tables: &Renumbering,
        block: &mut Block,
    ) -> Result<()> {
        let limbs = self.limbs::<LIMBS>();
        let incoming: usize = inflows.iter().map(|inflow| inflow.bucket.len).sum();
        let ranks = pairings(ends);
        let is_crowded = self.tuning.ranks_per_state_for_scan * incoming >= ranks;
        let is_direct =
            ends <= self.tuning.most_direct_ends && ranks * limbs <= self.tuning.most_direct_words;
        // States in which a cycle closed too soon are added to one spare slot, and thrown away.
        let dead = if is_direct { ranks } else { incoming };
        self.sums.resize(self.sums.len().max((dead + 1) * limbs), 0);
        self.used.resize(self.used.len().max(dead + 1), 0);
        self.used_len = 0;
        self.sums[dead * limbs] = LISTED;

        match (is_direct, is_crowded) {
            (true, true) => inflows
                .iter()
                .for_each(|s| self.add_by_rank::<LIMBS, false>(s, tables, dead as u32)),
            (true, false) => {
                inflows.iter().for_each(|s| self.add_by_rank::<LIMBS, true>(s, tables, dead as u32))
            }
            (false, _) => self.add_by_first_sight(inflows, dead as u32),
        }
        self.sums[dead * limbs..][..limbs].fill(0);

        if is_direct && is_crowded {
            let is_used = |sum: &[u64]| sum.iter().fold(0, |any, limb| any | limb) != 0;
            let sums = self.sums[..ranks * limbs].chunks_exact(limbs);
            let sparse_words = sums.clone().filter(|sum| is_used(sum)).count() * (1 + limbs);
            let (numerator, denominator) = self.tuning.dense_from;
            if denominator * sparse_words >= numerator * ranks * limbs {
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
        inflow: &Inflow,
        tables: &Renumbering,
        dead: u32,
    ) {
        if inflow.change == Change::Keep {
            return self.add::<LIMBS, LISTS>(inflow, |rank| rank);
        }
        let is_tabled = inflow.ends <= MAX_TABLED_ENDS;
        match is_tabled
            .then(|| tables.table(inflow.change, inflow.ends, inflow.bucket.len))
            .flatten()
        {
            Some(table) => self.add::<LIMBS, LISTS>(inflow, |rank| table[rank as usize]),
            None => self.add::<LIMBS, LISTS>(inflow, |rank| {
                inflow.change.apply(inflow.ends, rank).unwrap_or(dead)
            }),
        }
    }

    fn add_by_first_sight(&mut self, inflows: &[Inflow], dead: u32) {
        let mut slots = HashMap::new();
        let mut ranks = Vec::new();
        for inflow in inflows {
            self.add::<0, true>(inflow, |rank| {
                let Some(rank) = inflow.change.apply(inflow.ends, rank) else { return dead };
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
        inflow: &Inflow,
        mut slot_of: impl FnMut(u32) -> u32,
    ) {
        let limbs = self.limbs::<LIMBS>();
        let weight = u64::from(inflow.weight);
        let sums = &mut self.sums[..];
        let used = &mut self.used[..];
        let mut used_len = self.used_len;
        inflow.bucket.for_each_state::<LIMBS>(
            #[inline(always)]
            |rank, count| {
                let slot = slot_of(rank);
                let sum = &mut sums[slot as usize * limbs..][..count.len()];
                if LISTS {
                    // The slot is always written, and kept only if it is new. A branch on that would
                    // be mispredicted half the time.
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
        let limbs = self.limbs::<LIMBS>();
        let sums = &self.sums[..];
        let used = &self.used[..len];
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

    /// `NEW_LIMBS` is 1 if some sum carries out of its top limb, and otherwise 0.
    #[inline(never)]
    fn push<const LIMBS: usize, const DENSE: bool, const NEW_LIMBS: usize>(
        &mut self,
        len: usize,
        block: &mut Block,
    ) -> Result<()> {
        let limbs = self.limbs::<LIMBS>();
        let ranks = std::mem::take(&mut self.rank_of_slot);
        let shape = Shape { limbs: limbs + NEW_LIMBS, is_dense: DENSE };
        block.push_words(len, shape, |first, words| {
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
    let mut carry = 0;
    let mut count = count.iter_mut();
    for &limb in sum {
        carry += limb & !LISTED;
        if let Some(written) = count.next() {
            *written = carry as u32;
        }
        carry >>= 32;
    }
    count.for_each(|written| *written = carry as u32);
    carry as u32
}
