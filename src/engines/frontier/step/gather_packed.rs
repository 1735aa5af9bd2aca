//! The inner loop for packed counts: builds one bucket by adding up the few that lead to it.
//!
//! Each number that flows in is added to an array of sums, at its new rank. Where the ranks are far
//! more than the states, the states are sorted by their new ranks instead. Planes are added one at
//! a time, and what a sum has above its lowest 32 bits is carried into the next.
//!
//! A *balance* follows what all the sums should hold together: what flowed in, less what closed a cycle
//! and what was taken off. It ends at 0 unless a sum changed by itself.

use std::iter;
use std::num::Wrapping;
use std::ops::{AddAssign, Mul, Sub, SubAssign};
use std::sync::Arc;

use bitpacking::{BitPacker, BitPacker4x};

use super::advance::Inflow;
use super::pairing::{Change, pairings};
use super::renumber::{Map, Renumbering, Stretch};
use crate::base::cpu;
use crate::engines::frontier::budget::Budget;
use crate::engines::frontier::failure::{Result, check_sum};
use crate::engines::frontier::store::block::Block;
use crate::engines::frontier::store::list::{List, bits_of};
use crate::engines::frontier::store::packed::{CHUNK, ChunkWriter, MOST_PLANES, Ranks, Unpacker};
use crate::run::memory::Claim;

/// Sorting a state costs about as much as scanning so many sums.
const RANKS_PER_STATE_FOR_SORTING: usize = 64;
/// With so many of its 128 numbers not 0, a run is about as small as a list, and quicker.
const FEWEST_IN_RUN: usize = 48;

/// A sum is 32 bits wide where no count can be wider, which halves the memory that it sweeps.
trait PackedSum:
    Copy + Default + Eq + AddAssign + SubAssign + Sub<Output = Self> + Mul<Output = Self> + iter::Sum
{
    fn of(number: u32) -> Self;

    /// Takes the lowest 32 bits off.
    fn take_low(&mut self) -> u32;
}

impl PackedSum for Wrapping<u32> {
    #[inline(always)]
    fn of(number: u32) -> Self {
        Self(number)
    }

    #[inline(always)]
    fn take_low(&mut self) -> u32 {
        std::mem::take(self).0
    }
}

impl PackedSum for Wrapping<u64> {
    #[inline(always)]
    fn of(number: u32) -> Self {
        Self(number.into())
    }

    #[inline(always)]
    fn take_low(&mut self) -> u32 {
        std::mem::replace(self, *self >> 32).0 as u32
    }
}

/// One thread's working space. Between buckets, all sums are 0.
pub(crate) struct PackedGatherer {
    budget: Arc<Budget>,
    /// The most bytes of sums.
    allowance: usize,
    /// Also seen as twice as many narrow ones.
    sums: Vec<Wrapping<u64>>,
    _claim: Option<Claim>,
    unpacker: Unpacker,
    list: List,
}

impl PackedGatherer {
    pub fn new(budget: &Arc<Budget>, allowance: usize) -> Self {
        Self {
            budget: Arc::clone(budget),
            allowance,
            sums: Vec::new(),
            _claim: None,
            unpacker: Unpacker::new(),
            list: List::new(),
        }
    }

    /// Adds to `block` the bucket of pairings of `ends` ends that `inflows` make.
    #[inline(always)]
    pub fn gather(
        &mut self,
        inflows: &mut [Inflow],
        ends: usize,
        tables: &Renumbering,
        block: &mut Block,
    ) -> Result<()> {
        let ranks = pairings(ends);
        let bits = most_bits(inflows);
        let planes = bits.div_ceil(32) as usize;
        assert!(planes <= MOST_PLANES, "counts this long are kept in words");
        // After the last chunk is one more sum, for the states in which a cycle closes too soon.
        let words = (ranks.next_multiple_of(CHUNK) + 2) / if planes > 1 { 1 } else { 2 };
        let incoming: usize = inflows.iter().map(|inflow| inflow.bucket.len).sum();
        let is_sparse = ranks > RANKS_PER_STATE_FOR_SORTING * (incoming + CHUNK);

        let mut writer = ChunkWriter::new(block, BitPacker4x::new());
        if is_sparse || 8 * words > self.allowance.max(16 * incoming) {
            self.sort(inflows, planes, tables, &mut writer)?;
            return writer.finish();
        }
        if self.sums.len() < words {
            (self.sums, self._claim) = (Vec::new(), None);
            (self._claim, self.sums) =
                (Some(self.budget.claim(8 * words)?), vec![Wrapping(0); words]);
        }
        let sums = &mut self.sums[..words];
        let unpacker = &mut self.unpacker;
        let list = &mut self.list;
        let is_balanced = if planes == 1 {
            let sums: &mut [Wrapping<u32>] = bytemuck::cast_slice_mut(sums);
            let added = add_plane(sums, inflows, 0, tables, unpacker);
            added == write_plane(sums, ranks, 0, list, &mut writer)?
        } else {
            let mut balance = Wrapping(0);
            for plane in 0..planes {
                balance += add_plane(sums, inflows, plane, tables, unpacker);
                balance -= write_plane(sums, ranks, plane, list, &mut writer)?;
            }
            balance == Wrapping(0)
        };
        check_sum(is_balanced)?;
        writer.finish()
    }

    #[inline(never)]
    fn sort(
        &mut self,
        inflows: &mut [Inflow],
        planes: usize,
        tables: &Renumbering,
        writer: &mut ChunkWriter,
    ) -> Result<()> {
        let incoming: usize = inflows.iter().map(|inflow| inflow.bucket.len).sum();
        let _claim = (incoming > 1 << 12).then(|| self.budget.claim(16 * incoming)).transpose()?;
        let mut states: Vec<(u32, Wrapping<u64>)> = Vec::with_capacity(incoming);
        let mut balance = Wrapping(0);
        for plane in 0..planes {
            for Inflow { bucket, ends, change, weight } in &mut *inflows {
                let mut stretch = Stretch::NONE;
                while let Some(chunk) = bucket.next_chunk(plane) {
                    let (ranks, numbers) = self.unpacker.unpack(chunk);
                    for (index, &number) in numbers.iter().enumerate().filter(|entry| *entry.1 != 0)
                    {
                        let rank = match ranks {
                            Ranks::From(first) => first + index as u32,
                            Ranks::Listed(list) => list[index],
                        };
                        if !(stretch.from..stretch.to).contains(&rank) {
                            stretch = tables.stretch(*change, *ends, rank, numbers.len());
                        }
                        let sum = Wrapping(u64::from(number) * u64::from(*weight));
                        if let Some(rank) = stretch.renumber(rank) {
                            states.push((rank, sum));
                            balance += sum;
                        }
                    }
                }
            }
            states.sort_unstable_by_key(|state| state.0);
            states.dedup_by(|later, kept| {
                kept.1 += if later.0 == kept.0 { later.1 } else { Wrapping(0) };
                later.0 == kept.0
            });
            for (rank, sum) in &mut states {
                let before = *sum;
                self.list.push(*rank, sum.take_low());
                balance -= before - *sum;
                self.list.write_if_full(plane, writer)?;
            }
            self.list.write(plane, writer)?;
            states.retain(|state| state.1 != Wrapping(0));
        }
        check_sum(balance == Wrapping(0))
    }
}

/// A bound on the bits of the new counts. A join takes up to `ends - 2` pairings to one.
#[inline(always)]
fn most_bits(inflows: &[Inflow]) -> u32 {
    let widest = inflows.iter().map(|inflow| inflow.bucket.bits()).max().unwrap_or(0);
    // In 256ths of 2 to the power `widest`, rounded up.
    let share = |inflow: &Inflow| {
        let merged =
            if let Change::Join(..) = inflow.change { inflow.ends.max(3) as u64 - 2 } else { 1 };
        (merged * u64::from(inflow.weight)) << 8_u32.saturating_sub(widest - inflow.bucket.bits())
    };
    widest + inflows.iter().map(share).sum::<u64>().div_ceil(256).next_power_of_two().ilog2()
}

/// Returns by how much the sums grew in all.
#[inline(always)]
fn add_plane<S: PackedSum>(
    sums: &mut [S],
    inflows: &mut [Inflow],
    plane: usize,
    tables: &Renumbering,
    unpacker: &mut Unpacker,
) -> S {
    let mut added = S::default();
    for inflow in inflows {
        // Nearly every weight is 1, and a loop that knows so is shorter.
        added += match inflow.weight {
            1 => cpu::tuned!(
                scatter_counts,
                add_inflow(sums, inflow, plane, tables, unpacker, S::of)
            ),
            weight => add_inflow(sums, inflow, plane, tables, unpacker, |number| {
                S::of(number) * S::of(weight)
            }),
        };
    }
    added
}

#[inline(always)]
fn add_inflow<S: PackedSum>(
    sums: &mut [S],
    inflow: &mut Inflow,
    plane: usize,
    tables: &Renumbering,
    unpacker: &mut Unpacker,
    weighted: impl Fn(u32) -> S + Copy,
) -> S {
    let mut stretch = Stretch::NONE;
    let mut added = S::default();
    while let Some(chunk) = inflow.bucket.next_chunk(plane) {
        let (mut ranks, mut numbers) = unpacker.unpack(chunk);
        added += numbers.iter().copied().map(weighted).sum();
        while !numbers.is_empty() {
            let (Ranks::From(first) | Ranks::Listed(&[first, ..])) = ranks else { break };
            if !(stretch.from..stretch.to).contains(&first) {
                stretch = tables.stretch(
                    inflow.change,
                    inflow.ends,
                    first,
                    numbers.len() + inflow.bucket.len,
                );
            }
            let (len, rest) = match ranks {
                Ranks::From(_) => {
                    (numbers.len().min((stretch.to - first) as usize), Ranks::From(stretch.to))
                }
                Ranks::Listed(list) if list[list.len() - 1] < stretch.to => (list.len(), ranks),
                Ranks::Listed(list) => {
                    let len = list.partition_point(|&rank| rank < stretch.to);
                    (len, Ranks::Listed(&list[len..]))
                }
            };
            added -= add_stretch(sums, &stretch, ranks, &numbers[..len], weighted);
            (ranks, numbers) = (rest, &numbers[len..]);
        }
    }
    added
}

/// Adds numbers whose ranks all lie in one stretch. Returns the total of those that close a cycle instead.
#[inline(always)]
fn add_stretch<S: PackedSum>(
    sums: &mut [S],
    stretch: &Stretch,
    ranks: Ranks,
    numbers: &[u32],
    weighted: impl Fn(u32) -> S,
) -> S {
    let from = stretch.from;
    let width = stretch.width as usize;
    let sums = &mut sums[stretch.offset as usize..][..width + 1];
    // What closes a cycle lands on the sum after the stretch, which is then put back. That spares a
    // branch, and is the only place where a sum can wrap.
    let beyond = sums[width];
    match (stretch.map, ranks) {
        (Map::AllClose, _) => return numbers.iter().copied().map(weighted).sum(),
        (Map::Same, Ranks::From(first)) => {
            let sums = sums[(first - from) as usize..].iter_mut();
            sums.zip(numbers).for_each(|(sum, &number)| *sum += weighted(number));
        }
        (Map::Same, Ranks::Listed(list)) => {
            scatter(sums, list, numbers, |rank| rank - from, weighted)
        }
        (Map::Table(table), Ranks::From(first)) => {
            scatter(sums, &table[(first - from) as usize..], numbers, |place| place, weighted);
        }
        (Map::Table(table), Ranks::Listed(list)) => {
            scatter(sums, list, numbers, |rank| table[(rank - from) as usize], weighted);
        }
        (Map::Worked(change, ends), _) => {
            for (index, &number) in numbers.iter().enumerate() {
                let rank = match ranks {
                    Ranks::From(first) => first + index as u32,
                    Ranks::Listed(list) => list[index],
                };
                sums[change.apply(ends, rank - from).map_or(width, |place| place as usize)] +=
                    weighted(number);
            }
        }
    }
    std::mem::replace(&mut sums[width], beyond) - beyond
}

/// Adds each number at the place that its key gives. Most of a large count is spent here, so the
/// loop takes eight at a time.
#[inline(always)]
fn scatter<S: PackedSum>(
    sums: &mut [S],
    keys: &[u32],
    numbers: &[u32],
    place: impl Fn(u32) -> u32,
    weighted: impl Fn(u32) -> S,
) {
    let (keys, last_keys) = keys[..numbers.len()].as_chunks::<8>();
    let (numbers, last_numbers) = numbers.as_chunks::<8>();
    for (keys, numbers) in keys.iter().zip(numbers) {
        let places: [u32; 8] = std::array::from_fn(|lane| place(keys[lane]));
        for lane in 0..8 {
            sums[places[lane] as usize] += weighted(numbers[lane]);
        }
    }
    for (&key, &number) in last_keys.iter().zip(last_numbers) {
        sums[place(key) as usize] += weighted(number);
    }
}

/// Takes the lowest 32 bits off the sums of so many ranks, and writes them. Returns by how much the sums fell in all.
#[inline(always)]
fn write_plane<S: PackedSum>(
    sums: &mut [S],
    ranks: usize,
    plane: usize,
    list: &mut List,
    writer: &mut ChunkWriter,
) -> Result<S> {
    let mut numbers = [0; CHUNK];
    let mut taken = S::default();
    for (first, sums) in (0..ranks).step_by(CHUNK).zip(sums.as_chunks_mut::<CHUNK>().0) {
        // A bucket of up to six ends has 15 ranks, and need not sweep a whole chunk.
        let (bits, used, fall) = match ranks {
            ..16 => take_low(&mut sums[..16], &mut numbers[..16]),
            _ => take_low(sums, &mut numbers),
        };
        taken += fall;
        if used >= FEWEST_IN_RUN || (ranks <= CHUNK && 8 * used >= ranks) {
            writer.write(
                plane,
                Ranks::From(first as u32),
                &numbers,
                CHUNK.min(ranks - first),
                bits,
            )?;
        } else if used > 0 {
            list.push_nonzero(first as u32, &numbers);
            list.write_if_full(plane, writer)?;
        }
    }
    list.write(plane, writer).map(|()| taken)
}

/// Returns the bits of the largest number, how many are not 0, and by how much the sums fell.
#[inline(always)]
fn take_low<S: PackedSum>(sums: &mut [S], numbers: &mut [u32]) -> (u8, usize, S) {
    let mut any = 0;
    let mut fall = S::default();
    let mut used = 0_u32;
    for (sum, number) in sums.iter_mut().zip(numbers) {
        let before = *sum;
        *number = sum.take_low();
        fall += before - *sum;
        (any, used) = (any | *number, used + u32::from(*number != 0));
    }
    (bits_of(any), used as usize, fall)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::memory::Account;

    #[test]
    fn a_flipped_bit_in_a_sum_is_an_error() {
        let budget = Budget::new(&Account::of_bytes(1 << 23), 1, 0.0);
        let gather = |count: u32, flip: u64| {
            let mut old = Block::new(&budget, 1)?;
            let mut writer = ChunkWriter::new(&mut old, BitPacker4x::new());
            let numbers = std::array::from_fn(|rank| if rank < 15 { count } else { 0 });
            writer.write(0, Ranks::From(0), &numbers, 15, bits_of(count))?;
            writer.finish()?;
            let inflow =
                Inflow { bucket: old.bucket(0), ends: 6, change: Change::Join(0, 1), weight: 1 };
            let mut gatherer = PackedGatherer::new(&budget, 1 << 16);
            gatherer.sums = vec![Wrapping(0); 2 * CHUNK];
            gatherer.sums[0] ^= flip;
            gatherer.gather(
                &mut [inflow],
                4,
                &Renumbering::new(1 << 16),
                &mut Block::new(&budget, 1)?,
            )
        };
        // The larger count takes two planes.
        for count in [5, u32::MAX] {
            assert!(gather(count, 0).is_ok());
            assert!((0..64).all(|bit| gather(count, 1 << bit).is_err()));
        }
    }
}
