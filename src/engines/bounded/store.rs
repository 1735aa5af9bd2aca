//! The containers of the passes. Those that can be large count against the job's memory.

use rayon::prelude::*;

use crate::base::error::Error;
use crate::run::Job;
use crate::run::memory::{self, Claim};

/// Why a pass ended early.
pub(super) enum Stop {
    /// Memory ran out.
    Full,
    Error(Error),
}

impl Stop {
    pub fn into_error(self, job: &Job) -> Error {
        match self {
            Self::Error(error) => error,
            Self::Full => Error::OutOfReach(format!(
                "this does not fit in {}, and needs {}",
                memory::in_mebibytes(job.memory.total() as f64),
                memory::advice(advised_bytes(job))
            )),
        }
    }
}

/// What to ask for when memory has run out.
pub(super) fn advised_bytes(job: &Job) -> f64 {
    /// The tables of the steps and the narrowest beam seldom fit in less.
    const LEAST: usize = 64 << 20;
    (4.0 * job.memory.total() as f64).max(LEAST as f64)
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

pub(super) type PassResult<T> = Result<T, Stop>;

/// A vector that is paid for at each [`settle`](Self::settle).
pub(super) struct Claimed<T> {
    pub items: Vec<T>,
    claim: Claim,
}

impl<T> Claimed<T> {
    pub fn new(job: &Job) -> Self {
        Self { items: Vec::new(), claim: job.memory.open() }
    }

    pub fn of(job: &Job, items: Vec<T>) -> PassResult<Self> {
        Self { items, claim: job.memory.open() }.finished()
    }

    pub fn settle(&mut self) -> PassResult<()> {
        let bytes = self.items.capacity() * size_of::<T>();
        if bytes == self.claim.bytes() || self.claim.resize(bytes) {
            Ok(())
        } else {
            Err(Stop::Full)
        }
    }

    pub fn finished(mut self) -> PassResult<Self> {
        self.items.shrink_to_fit();
        self.settle().map(|()| self)
    }
}

/// Items in buckets, by the top bits of a hash. They stay in the parts that threads made them in.
pub(super) struct Buckets<T> {
    /// Each is sorted, and comes with where each bucket starts.
    parts: Vec<(Claimed<T>, Claimed<u32>)>,
    pub bits: u32,
}

impl<T: Copy + Send + Sync> Buckets<T> {
    pub fn new(
        job: &Job,
        parts: Vec<Claimed<T>>,
        bits: u32,
        hash: impl Fn(&T) -> u64 + Sync,
    ) -> PassResult<Self> {
        let sort = |part: Claimed<T>| {
            let bucket = |item: &T| (hash(item) >> 1 >> (63 - bits)) as usize;
            let (items, starts) = grouped(&part.items, 1 << bits, bucket);
            Ok((Claimed::of(job, items)?, Claimed::of(job, starts)?))
        };
        let parts = parts.into_par_iter().filter(|part| !part.items.is_empty());
        Ok(Self { parts: parts.map(sort).collect::<PassResult<_>>()?, bits })
    }

    pub fn len(&self) -> usize {
        self.parts.iter().map(|part| part.0.items.len()).sum()
    }

    #[inline(always)]
    pub fn bucket(&self, bucket: usize) -> impl Iterator<Item = &[T]> {
        self.parts.iter().map(move |(part, starts)| &part.items[group(&starts.items, bucket)])
    }

    /// Runs `work` on runs of buckets, on every thread. The runs do not depend on the threads.
    pub fn in_runs<R: Send>(
        &self,
        work: impl Fn(std::ops::Range<usize>) -> PassResult<R> + Sync,
    ) -> PassResult<Vec<R>> {
        let run = 1 << self.bits.saturating_sub(6).max(self.bits.min(2));
        (0..(1 << self.bits) / run)
            .into_par_iter()
            .map(|index| work(index * run..(index + 1) * run))
            .collect()
    }
}

/// The items in the order of their groups, and where each group starts and the last ends.
pub(super) fn grouped<T: Copy>(
    items: &[T],
    groups: usize,
    group: impl Fn(&T) -> usize,
) -> (Vec<T>, Vec<u32>) {
    let mut starts = vec![0_u32; groups + 2];
    items.iter().for_each(|item| starts[group(item) + 2] += 1);
    (2..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
    let mut sorted = items.to_vec();
    for item in items {
        let next = &mut starts[group(item) + 1];
        sorted[*next as usize] = *item;
        *next += 1;
    }
    starts.pop();
    (sorted, starts)
}

#[inline(always)]
pub(super) fn group(starts: &[u32], group: usize) -> std::ops::Range<usize> {
    starts[group] as usize..starts[group + 1] as usize
}

/// A hash table of the numbers of items that are kept elsewhere.
#[derive(Default)]
pub(super) struct Index(Vec<u32>);

impl Index {
    pub const VACANT: u32 = u32::MAX;

    pub fn clear_for(&mut self, items: usize) {
        self.0.clear();
        self.0.resize((2 * items + 1).next_power_of_two(), Self::VACANT);
    }

    /// The cell with the item for which `is_it` holds, or else the vacant cell for that item.
    #[inline(always)]
    pub fn cell(&mut self, hash: u64, is_it: impl Fn(usize) -> bool) -> &mut u32 {
        let mask = self.0.len() - 1;
        let mut place = hash as usize & mask;
        while self.0[place] != Self::VACANT && !is_it(self.0[place] as usize) {
            place = (place + 1) & mask;
        }
        &mut self.0[place]
    }
}

/// Slices are made by this, so it is part of a stored format.
#[inline(always)]
pub(super) fn hash(words: &[u64]) -> u64 {
    words.iter().fold(0x243f_6a88_85a3_08d3, |hash: u64, &word| {
        let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    })
}
