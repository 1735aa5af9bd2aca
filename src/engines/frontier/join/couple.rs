//! Joins the buckets of two partners, the *near* one and the *far* one.
//!
//! They have the same loose ends, numbered in opposite directions. Take the far pairings in which end
//! 0 has one partner, which are a stretch of ranks. That path joins two ends of the near bucket, which
//! leaves a bucket of two ends fewer. It and the stretch are then a smaller couple.

use num_bigint::BigUint;

use super::batch::{Batches, Sources};
use crate::engines::frontier::failure::Result;
use crate::engines::frontier::step::advance::Stepper;
use crate::engines::frontier::step::choices::{has_one_end, loose_ends};
use crate::engines::frontier::step::pairing::{Change, pairings};
use crate::engines::frontier::store::states::{BucketReader, State, States};
use crate::run::memory::Claim;

/// With more ranks to a state, a list of the states is quicker than an array of the ranks: for a whole
/// join, and for one change.
const MOST_RANKS_PER_BATCHED_STATE: usize = 48;
const MOST_RANKS_PER_STATE: usize = 12;
/// Shorter lists take no memory worth claiming.
const LEAST_CLAIMED: usize = 1 << 12;

pub(super) struct Joiner<'a> {
    readers: [BucketReader; 2],
    reducer: Reducer<'a>,
}

struct Reducer<'a> {
    stepper: &'a Stepper<'a>,
    batches: Batches<'a>,
    _claim: Claim,
}

/// The states of the far bucket whose ranks begin alike, and the first such rank.
#[derive(Clone, Copy)]
pub(super) struct FarStretch<'a> {
    pub states: &'a [State<u32>],
    pub first_rank: u32,
    /// The power of two that its products are multiplied by.
    pub shift: usize,
}

impl<'a> Joiner<'a> {
    /// For a thread that has about so much `room`.
    pub fn new(stepper: &'a Stepper, sources: &'a Sources, room: usize) -> Result<Self> {
        let batches = Batches::new(sources, room / 3);
        let claim = stepper.pass.budget.claim(batches.most_bytes())?;
        let readers = [BucketReader::new(), BucketReader::new()];
        Ok(Self { readers, reducer: Reducer { stepper, batches, _claim: claim } })
    }

    /// Adds the tours of a couple, and those of its image, which has the two the other way round.
    pub fn add(&mut self, states: &States, signature: u64, couple: [u32; 2]) -> Result<()> {
        let Self { readers: [near, far], reducer } = self;
        let mut buckets = couple.map(|index| states.bucket(index as usize));
        // The near one is gone through many times.
        buckets.sort_by_key(|bucket| bucket.len);
        let words = buckets.iter().map(|bucket| bucket.words(states.packing)).sum();
        let _claim = reducer.claim::<State<u32>>(words)?;
        let near = near.planes(buckets[0], states.packing);
        let far = far.planes(buckets[1], states.packing);
        let ends = loose_ends(signature);
        // The imaginary square is the last end on both sides, until it is made the first on one.
        let turn = Change::extend(if has_one_end(signature) { ends as u8 - 1 } else { 0 }, 0);
        for (near_plane, near) in near.iter().enumerate() {
            for (far_plane, far) in far.iter_mut().enumerate() {
                let shift = 32 * (near_plane + far_plane) + usize::from(couple[0] != couple[1]);
                if !reducer.is_batched(near.len(), ends) {
                    far.sort_by_key(|state| state.rank);
                }
                reducer.add(near, turn, FarStretch { states: far, first_rank: 0, shift }, ends)?;
            }
        }
        if words >= LEAST_CLAIMED {
            self.readers.iter_mut().for_each(BucketReader::shrink);
        }
        Ok(())
    }

    pub fn finish(self) -> BigUint {
        self.reducer.batches.finish()
    }
}

impl Reducer<'_> {
    fn is_batched(&self, near_states: usize, ends: usize) -> bool {
        self.batches.takes(ends) && pairings(ends) <= MOST_RANKS_PER_BATCHED_STATE * near_states
    }

    /// Unless the couple [is batched](Self::is_batched), the far states must be in the order of their ranks.
    fn add<C: Copy + Into<u64>>(
        &mut self,
        near: &[State<C>],
        turn: Change,
        far: FarStretch,
        ends: usize,
    ) -> Result<()> {
        if near.is_empty() || far.states.is_empty() {
            return Ok(());
        }
        if self.is_batched(near.len(), ends) {
            self.batches.add(near, turn, far, ends);
            return Ok(());
        }
        if turn != Change::Keep {
            let (turned, _claim) = self.changed(near, ends, turn)?;
            return self.add::<u64>(&turned, Change::Keep, far, ends);
        }
        if near.len() >= LEAST_CLAIMED {
            self.stepper.pass.job.check()?;
        }
        let last = ends as u8 - 1;
        let len = pairings(ends - 2) as u32;
        let mut rest = far.states;
        for partner in 1..=last {
            let first_rank = far.first_rank + u32::from(partner - 1) * len;
            let states;
            (states, rest) =
                rest.split_at(rest.partition_point(|state| state.rank < first_rank + len));
            if !states.is_empty() {
                let (joined, _claim) =
                    self.changed(near, ends, Change::Join(last - partner, last))?;
                self.add::<u64>(
                    &joined,
                    Change::Keep,
                    FarStretch { states, first_rank, ..far },
                    ends - 2,
                )?;
            }
        }
        Ok(())
    }

    /// The states after a change, in the order of their ranks. All the counts of a plane together fit 64 bits.
    fn changed<C: Copy + Into<u64>>(
        &self,
        states: &[State<C>],
        ends: usize,
        change: Change,
    ) -> Result<(Vec<State<u64>>, Option<Claim>)> {
        let ranks = pairings(change.ends_after(ends));
        let is_dense = ranks <= MOST_RANKS_PER_STATE * states.len();
        let len = if is_dense { ranks.min(states.len()) } else { states.len() };
        let claim = self.claim::<State<u64>>(len)?;
        let tables = &self.stepper.tables;
        let mut changed = Vec::with_capacity(len);
        if is_dense {
            let _claim = self.claim::<u64>(ranks)?;
            let mut sums = vec![0; ranks];
            self.stepper.tables.for_each_changed(states, ends, change, |rank, count| {
                sums[rank as usize] += count.into()
            });
            let all = (0..).zip(sums).map(|(rank, count)| State { rank, count });
            changed.extend(all.filter(|state| state.count != 0));
        } else {
            tables.for_each_changed(states, ends, change, |rank, count| {
                changed.push(State { rank, count: count.into() })
            });
            changed.sort_unstable_by_key(|state| state.rank);
            changed.dedup_by(|later, kept| {
                kept.count += if later.rank == kept.rank { later.count } else { 0 };
                later.rank == kept.rank
            });
        }
        Ok((changed, claim))
    }

    fn claim<T>(&self, len: usize) -> Result<Option<Claim>> {
        (len >= LEAST_CLAIMED)
            .then(|| self.stepper.pass.budget.claim(len * size_of::<T>()))
            .transpose()
    }
}
