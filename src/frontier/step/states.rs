//! The states between two steps: for each signature, a bucket of pairings with their counts.
//!
//! A count is in 32-bit limbs, the lowest first. Each bucket has as many limbs as its largest count
//! needs, so a count never wraps and is rarely padded. In the widest layers most pairings occur, and
//! there a bucket is *dense*: one count for every rank. Otherwise each count follows its rank.

use std::sync::Arc;

use num_bigint::BigUint;

use crate::frontier::budget::{Budget, Claim};
use crate::frontier::failure::Result;

#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub limbs: usize,
    pub is_dense: bool,
}

impl Shape {
    /// The words of one state.
    #[inline]
    pub fn stride(self) -> usize {
        self.limbs + usize::from(!self.is_dense)
    }
}

#[derive(Clone, Copy)]
struct BucketPlace {
    /// In words from the start of the block's first page.
    start: u32,
    len: u32,
    limbs: u32,
    is_dense: bool,
}

/// The buckets of a run of signatures. A bucket may go on over several pages.
pub(crate) struct Block {
    budget: Arc<Budget>,
    places: Vec<BucketPlace>,
    pages: Vec<Box<[u32]>>,
    /// The words used of the last page.
    filled: usize,
    _claim: Claim,
}

impl Block {
    pub fn new(budget: &Arc<Budget>, buckets: usize) -> Result<Self> {
        Ok(Self {
            _claim: budget.claim(buckets * size_of::<BucketPlace>())?,
            budget: Arc::clone(budget),
            places: Vec::with_capacity(buckets),
            pages: Vec::new(),
            filled: 0,
        })
    }

    /// Adds the next bucket. `fill` writes some states at a time, given the index of the first.
    #[inline(always)]
    pub fn push(
        &mut self,
        len: usize,
        shape: Shape,
        mut fill: impl FnMut(usize, &mut [u32]),
    ) -> Result<()> {
        let start = self.pages.len().saturating_sub(1) * self.budget.page_words() + self.filled;
        let start = u32::try_from(start).map_err(|_| self.budget.exceeded())?;
        self.places.push(BucketPlace {
            start,
            len: len as u32,
            limbs: shape.limbs as u32,
            is_dense: shape.is_dense,
        });
        let mut written = 0;
        loop {
            if let Some(page) = self.pages.last_mut() {
                let states = fitting(len - written, shape, &page[self.filled..]);
                fill(written, &mut page[self.filled..][..states * shape.stride()]);
                self.filled += states * shape.stride();
                written += states;
            }
            if written == len {
                return Ok(());
            }
            self.pages.push(self.budget.page()?);
            self.filled = 0;
        }
    }

    fn release(&mut self) {
        self.budget.recycle(&mut self.pages);
    }
}

/// How many of `states` fit into `room`. Most often all do, which spares a division.
#[inline(always)]
fn fitting(states: usize, shape: Shape, room: &[u32]) -> usize {
    if states * shape.stride() <= room.len() { states } else { room.len() / shape.stride() }
}

impl Drop for Block {
    fn drop(&mut self) {
        self.release();
    }
}

pub(crate) struct States {
    pub blocks: Vec<Block>,
    /// Each block has 2 to this power buckets, but for the last.
    pub block_bits: u32,
}

impl States {
    /// The empty board, which there is one way to reach.
    pub fn initial(budget: &Arc<Budget>) -> Result<Self> {
        let mut block = Block::new(budget, 1)?;
        block.push(1, Shape { limbs: 1, is_dense: true }, |_, count| count.fill(1))?;
        Ok(Self { blocks: vec![block], block_bits: 0 })
    }

    #[inline]
    pub fn bucket(&self, index: usize) -> Bucket<'_> {
        let block = &self.blocks[index >> self.block_bits];
        let BucketPlace { start, len, limbs, is_dense } =
            block.places[index & ((1 << self.block_bits) - 1)];
        let (start, page_words) = (start as usize, block.budget.page_words());
        Bucket {
            pages: &block.pages[start >> page_words.trailing_zeros()..],
            offset: start & (page_words - 1),
            len: len as usize,
            shape: Shape { limbs: limbs as usize, is_dense },
        }
    }

    /// The count of a layer that has one state at most, as the last one does.
    pub fn total(&self) -> BigUint {
        let mut total = BigUint::ZERO;
        if !self.blocks.is_empty() {
            self.bucket(0).for_each_state::<0>(|_, count| total += BigUint::from_slice(count));
        }
        total
    }

    pub fn len(&self) -> u64 {
        self.blocks.iter().flat_map(|block| &block.places).map(|place| u64::from(place.len)).sum()
    }

    pub fn bytes(&self) -> usize {
        let bytes = |block: &Block| {
            4 * block.budget.page_words() * block.pages.len() + size_of_val(&block.places[..])
        };
        self.blocks.iter().map(bytes).sum()
    }

    /// Gives back the pages of the blocks that lie wholly before a bucket.
    pub fn release_before(&mut self, index: usize) {
        self.blocks.iter_mut().take(index >> self.block_bits).for_each(Block::release);
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Bucket<'a> {
    pages: &'a [Box<[u32]>],
    offset: usize,
    pub len: usize,
    pub shape: Shape,
}

impl Bucket<'_> {
    /// Shows `visit` each rank and count. Counts of up to `LIMBS` limbs get loops of their own.
    #[inline(always)]
    pub fn for_each_state<const LIMBS: usize>(self, mut visit: impl FnMut(u32, &[u32])) {
        let (mut offset, mut first) = (self.offset, 0);
        for page in self.pages {
            let rest = &page[std::mem::take(&mut offset)..];
            let states = fitting(self.len - first, self.shape, rest);
            let words = &rest[..states * self.shape.stride()];
            match (LIMBS, self.shape.limbs) {
                (1, _) | (2, 1) => self.visit_words(words, first, 1, &mut visit),
                (2, _) => self.visit_words(words, first, 2, &mut visit),
                (_, limbs) => self.visit_words(words, first, limbs, &mut visit),
            }
            first += states;
            if first == self.len {
                break;
            }
        }
    }

    #[inline(always)]
    fn visit_words(
        self,
        words: &[u32],
        first: usize,
        limbs: usize,
        visit: &mut impl FnMut(u32, &[u32]),
    ) {
        if self.shape.is_dense {
            for (index, count) in words.chunks_exact(limbs).enumerate() {
                visit((first + index) as u32, count);
            }
        } else {
            for state in words.chunks_exact(1 + limbs) {
                visit(state[0], &state[1..]);
            }
        }
    }
}
