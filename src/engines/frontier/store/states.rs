//! The states between two steps, in blocks. Each block is in memory, in a scratch file, or in both.

use std::sync::Arc;

use bitpacking::{BitPacker, BitPacker4x};
use num_bigint::BigUint;

use super::block::{Block, Bucket, StoredBlock};
use super::packed::{CHUNK, ChunkWriter, FEWEST_PAGE_WORDS, Ranks, Unpacker};
use super::scratch::Scratch;
use super::spans::Spans;
use super::words::Shape;
use crate::engines::frontier::budget::Budget;
use crate::engines::frontier::failure::{Result, check_sum};

/// Which way the buckets of a layer hold their counts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Packing {
    Words,
    Bits,
}

impl Packing {
    /// Words, if the pages are too small for packed counts.
    pub fn forced_by(budget: &Budget) -> Option<Self> {
        (budget.page_words() < FEWEST_PAGE_WORDS).then_some(Self::Words)
    }
}

/// One block's home. It is empty before the block is made, and after its last use.
#[derive(Clone, Default)]
pub(crate) struct Shelf {
    pub held: Option<Arc<Block>>,
    stored: Option<Arc<StoredBlock>>,
    pub bytes: usize,
    /// The counts in all its buckets.
    len: u64,
    /// The [sum](Block::sum) that the block had when it was made.
    sum: u32,
}

impl Shelf {
    pub fn holding(block: Block) -> Self {
        let len = block.buckets().map(|bucket| bucket.len as u64).sum();
        Self {
            bytes: block.bytes(),
            len,
            sum: block.sum(),
            held: Some(Arc::new(block)),
            stored: None,
        }
    }

    pub fn is_stored(&self) -> bool {
        self.stored.is_some()
    }

    /// Fails if the block has changed in memory. It is called before a block that was read is let go.
    pub fn check(&self) -> Result<()> {
        check_sum(self.held.as_ref().is_none_or(|block| block.sum() == self.sum))
    }

    /// Frees the block's memory, after writing it to a file unless it is in one already.
    pub fn evict(&mut self, scratch: &Scratch) -> Result<()> {
        self.check()?;
        if let (Some(block), None) = (&self.held, &self.stored) {
            self.stored = Some(Arc::new(block.store(scratch)?));
        }
        self.held = None;
        Ok(())
    }

    pub fn load(&mut self, budget: &Arc<Budget>) -> Result<()> {
        if let (None, Some(stored)) = (&self.held, &self.stored) {
            self.held = Some(Arc::new(stored.load(budget)?));
        }
        Ok(())
    }
}

/// A clone shares the blocks, and each is freed when no clone holds it.
#[derive(Clone)]
pub(crate) struct States {
    pub shelves: Vec<Shelf>,
    pub spans: Spans,
    pub packing: Packing,
}

impl States {
    /// The empty board, which there is one way to reach.
    pub fn initial(budget: &Arc<Budget>, packing: Packing) -> Result<Self> {
        let mut block = Block::new(budget, 1)?;
        if packing == Packing::Words {
            block.push_words(1, Shape { limbs: 1, is_dense: true }, |_, count| count.fill(1))?;
        } else {
            let mut writer = ChunkWriter::new(&mut block, BitPacker4x::new());
            let mut counts = [0; CHUNK];
            counts[0] = 1;
            writer.write(0, Ranks::From(0), &counts, 1, 1)?;
            writer.finish()?;
        }
        Ok(Self { shelves: vec![Shelf::holding(block)], spans: Spans::new(0, [1]), packing })
    }

    /// Brings all the blocks into memory.
    pub fn load(&mut self, budget: &Arc<Budget>) -> Result<()> {
        self.shelves.iter_mut().try_for_each(|shelf| shelf.load(budget))
    }

    #[inline(always)]
    pub fn bucket(&self, index: usize) -> Bucket<'_> {
        let (block, place) = self.spans.find(index);
        self.shelves[block]
            .held
            .as_ref()
            .expect("a block is loaded before it is read")
            .bucket(place)
    }

    /// The count of a layer that has one state at most, as the last one does.
    pub fn total(&self) -> BigUint {
        let mut reader = BucketReader::new();
        let planes = self
            .shelves
            .first()
            .map_or(&mut [][..], |_| reader.planes(self.bucket(0), self.packing));
        BigUint::new(
            planes.iter().map(|plane| plane.first().map_or(0, |state| state.count)).collect(),
        )
    }

    pub fn len(&self) -> u64 {
        self.shelves.iter().map(|shelf| shelf.len).sum()
    }

    pub fn bytes(&self) -> usize {
        self.shelves.iter().map(|shelf| shelf.bytes).sum()
    }
}

#[derive(Clone, Copy)]
pub(crate) struct State<C> {
    pub rank: u32,
    pub count: C,
}

/// Reads a bucket of either packing as plain lists.
pub(crate) struct BucketReader {
    unpacker: Unpacker,
    planes: Vec<Vec<State<u32>>>,
}

impl BucketReader {
    pub fn new() -> Self {
        Self { unpacker: Unpacker::new(), planes: Vec::new() }
    }

    /// For each limb of the counts, the states in no sure order. Some may have the count 0.
    pub fn planes(&mut self, mut bucket: Bucket, packing: Packing) -> &mut [Vec<State<u32>>] {
        let limbs = match packing {
            Packing::Words => bucket.shape().limbs,
            Packing::Bits => bucket.bits().div_ceil(32) as usize,
        };
        self.planes.resize(self.planes.len().max(limbs), Vec::new());
        for (limb, plane) in self.planes[..limbs].iter_mut().enumerate() {
            plane.clear();
            plane.reserve_exact(bucket.len);
            if packing == Packing::Words {
                bucket.for_each_state::<0>(|rank, count| {
                    plane.push(State { rank, count: count[limb] })
                });

                continue;
            }
            while let Some(chunk) = bucket.next_chunk(limb) {
                let state = |(rank, &count)| State { rank, count };
                match self.unpacker.unpack(chunk) {
                    (Ranks::From(first), counts) => {
                        plane.extend((first..first + counts.len() as u32).zip(counts).map(state))
                    }
                    (Ranks::Listed(ranks), counts) => {
                        plane.extend(ranks.iter().copied().zip(counts).map(state))
                    }
                }
            }
        }
        &mut self.planes[..limbs]
    }

    /// Gives back the memory of a large bucket.
    pub fn shrink(&mut self) {
        self.planes.clear();
    }
}

impl Bucket<'_> {
    /// The limbs of all its counts.
    pub fn words(self, packing: Packing) -> usize {
        self.len * if packing == Packing::Words { self.shape().limbs } else { 1 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engines::frontier::plan::model::Model;
    use crate::engines::frontier::step::advance::Stepper;
    use crate::engines::frontier::step::layers::Pass;
    use crate::engines::frontier::{BucketTuning, FrontierPlan};
    use crate::model::problem::Problem;
    use crate::run::Job;
    use crate::{Error, Query, Run};

    #[test]
    fn a_step_from_a_flipped_bit_is_an_error() {
        let run = Run::new();
        let query = Query::new("5x5".parse().unwrap());
        let job = &Job::new(&run).unwrap();
        let model = Model::exact(&Problem::new(&query).unwrap());
        let plan = FrontierPlan::with_order(model, (0..25).collect()).unwrap();
        let budget = &plan.budget(&job.memory, 0.0);
        let pass = Pass { job, budget, steps: &plan.schedule.steps };
        let step_with = |packing, flip: u32| {
            let mut states = States::initial(budget, packing)?;
            let block = states.shelves[0].held.as_mut().and_then(Arc::get_mut).unwrap();
            *block.last_word() ^= flip;
            let next = pass.expand(&pass.steps[0], &[0])?;
            Stepper::new(pass, BucketTuning::COUNTING)?.advance(&pass.steps[0], &[0], &next, states)
        };
        for packing in [Packing::Words, Packing::Bits] {
            assert!(step_with(packing, 0).is_ok());
            for bit in 0..32 {
                let error = Error::from(step_with(packing, 1 << bit).err().unwrap());
                assert!(error.to_string().contains("memory may be faulty"));
            }
        }
    }
}
