//! Joins several small couples of one size at once, each in its own lane of a vector.
//!
//! A *round* does for a whole array what `couple` does for a list. It replaces the counts of k ends
//! by k - 1 buckets of k - 2 ends, one for each partner that the far end 0 can have. Each new count is
//! the sum of k - 2 old ones. After the last round, the count at a rank is that of all the near pairings
//! which make one cycle with the far pairing of that rank.

use std::sync::OnceLock;

use num_bigint::BigUint;

use super::couple::FarStretch;
use crate::base::cpu;
use crate::engines::frontier::step::pairing::{Change, pairings};
use crate::engines::frontier::step::renumber::Renumbering;
use crate::engines::frontier::store::states::State;

const LANES: usize = 4;
/// The arrays for so many ends take some megabytes. Larger ones would wait for main memory.
const MOST_ENDS: usize = 14;

type CountLanes<T> = [T; LANES];

/// For each number of ends, the ranks that a round adds up for each new count, one count after another.
pub(super) struct Sources<'a> {
    tables: &'a Renumbering,
    by_pairs: [OnceLock<Vec<u32>>; MOST_ENDS / 2 + 1],
}

impl<'a> Sources<'a> {
    pub fn new(tables: &'a Renumbering) -> Self {
        Self { tables, by_pairs: Default::default() }
    }

    fn of(&self, ends: usize) -> &[u32] {
        self.by_pairs[ends / 2].get_or_init(|| {
            let last = ends as u8 - 1;
            let ranks = pairings(ends);
            let terms = ends - 2;
            let mut sources = vec![0; ranks * terms];
            let all = Vec::from_iter((0..ranks as u32).map(|rank| State { rank, count: rank }));
            for (partner, sources) in (1..).zip(sources.chunks_mut(pairings(ends - 2) * terms)) {
                let mut found = vec![0; pairings(ends - 2)];
                self.tables.for_each_changed(
                    &all,
                    ends,
                    Change::Join(last - partner, last),
                    |joined, source| {
                        sources[joined as usize * terms + found[joined as usize]] = source;
                        found[joined as usize] += 1;
                    },
                );
            }
            sources
        })
    }
}

#[derive(Default)]
struct CoupleBatch {
    near: Vec<CountLanes<u64>>,
    far: Vec<CountLanes<u32>>,
    /// One for each lane that is filled.
    shifts: Vec<usize>,
}

/// One thread's batches, and what they have come to.
pub(super) struct Batches<'a> {
    sources: &'a Sources<'a>,
    by_pairs: Vec<CoupleBatch>,
    spare: Vec<CountLanes<u64>>,
    /// The total is the sum of each of these, shifted by its index.
    sums: Vec<BigUint>,
}

impl<'a> Batches<'a> {
    /// For as many ends as so many bytes allow, and at least two.
    pub fn new(sources: &'a Sources, bytes: usize) -> Self {
        let most_pairs =
            (2..=MOST_ENDS / 2).rfind(|pairs| bytes_for(2 * pairs) <= bytes).unwrap_or(1);
        let by_pairs = (0..=most_pairs).map(|_| CoupleBatch::default()).collect();
        Self { sources, by_pairs, spare: Vec::new(), sums: Vec::new() }
    }

    pub fn most_bytes(&self) -> usize {
        bytes_for(2 * (self.by_pairs.len() - 1))
    }

    pub fn takes(&self, ends: usize) -> bool {
        ends / 2 < self.by_pairs.len()
    }

    /// The near states are first given a `turn`, which keeps their number of ends.
    pub fn add<C: Copy + Into<u64>>(
        &mut self,
        near: &[State<C>],
        turn: Change,
        far: FarStretch,
        ends: usize,
    ) {
        let batch = &mut self.by_pairs[ends / 2];
        let lane = batch.shifts.len() % LANES;
        batch.near.resize(pairings(ends), [0; LANES]);
        batch.far.resize(pairings(ends), [0; LANES]);
        let near_lanes = &mut batch.near[..];
        let far_lanes = &mut batch.far[..];
        self.sources.tables.for_each_changed(near, ends, turn, |rank, count| {
            near_lanes[rank as usize][lane] = count.into();
        });
        for state in far.states {
            far_lanes[(state.rank - far.first_rank) as usize][lane] = state.count;
        }
        batch.shifts.push(far.shift);
        if batch.shifts.len() == LANES {
            self.work_off(ends);
        }
    }

    pub fn finish(mut self) -> BigUint {
        (1..self.by_pairs.len()).for_each(|pairs| self.work_off(2 * pairs));
        self.sums.into_iter().enumerate().map(|(shift, sum)| sum << shift).sum()
    }

    fn work_off(&mut self, ends: usize) {
        let CoupleBatch { near, far, shifts } = &mut self.by_pairs[ends / 2];
        if shifts.is_empty() {
            return;
        }
        self.spare.resize(self.spare.len().max(near.len()), [0; LANES]);
        let mut old = &mut near[..];
        let mut new = &mut self.spare[..old.len()];
        let products = cpu::tuned!(join_batch, {
            for ends in (4..=ends).rev().step_by(2) {
                let sources = self.sources.of(ends);
                match ends - 2 {
                    2 => round::<2>(old, new, sources),
                    4 => round::<4>(old, new, sources),
                    6 => round::<6>(old, new, sources),
                    8 => round::<8>(old, new, sources),
                    10 => round::<10>(old, new, sources),
                    _ => round::<{ MOST_ENDS - 2 }>(old, new, sources),
                }
                std::mem::swap(&mut old, &mut new);
            }
            sums_of_products(old, far)
        });
        for (shift, product) in shifts.drain(..).zip(products) {
            self.sums.resize(self.sums.len().max(shift + 1), BigUint::ZERO);
            self.sums[shift] += product;
        }
        near.clear();
        far.clear();
    }
}

/// The batches of up to so many ends, the spare array and the sources.
fn bytes_for(ends: usize) -> usize {
    (3 * size_of::<CountLanes<u64>>() + ends * size_of::<u32>()) * pairings(ends)
}

#[inline(always)]
fn round<const TERMS: usize>(
    old: &[CountLanes<u64>],
    new: &mut [CountLanes<u64>],
    sources: &[u32],
) {
    let sources = sources.as_chunks::<TERMS>().0;
    for (old, new) in old.chunks_exact(sources.len()).zip(new.chunks_exact_mut(sources.len())) {
        for (sum, sources) in new.iter_mut().zip(sources) {
            let mut lanes = [0; LANES];
            for &source in sources {
                let term = old[source as usize];
                lanes = std::array::from_fn(|lane| lanes[lane] + term[lane]);
            }
            *sum = lanes;
        }
    }
}

#[inline(always)]
fn sums_of_products(near: &[CountLanes<u64>], far: &[CountLanes<u32>]) -> CountLanes<u128> {
    let mut sums = [0; LANES];
    for (near, far) in near.iter().zip(far) {
        for lane in 0..LANES {
            sums[lane] += u128::from(near[lane]) * u128::from(far[lane]);
        }
    }
    sums
}
