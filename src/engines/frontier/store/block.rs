//! The buckets of a run of signatures, laid end to end over some pages of memory.

use std::sync::Arc;

use bytemuck::{cast_slice, cast_slice_mut};
use prefetch_index::prefetch_index;

use super::scratch::{Extent, Scratch};
use crate::engines::frontier::budget::Budget;
use crate::engines::frontier::failure::Result;
use crate::run::memory::Claim;

/// Where a bucket starts, in words from the start of the first page, then its `len` and its `form`.
type Place = [u32; 3];

pub(crate) struct Block {
    budget: Arc<Budget>,
    places: Vec<Place>,
    pages: Vec<Box<[u32]>>,
    /// The words used of the last page.
    filled: usize,
    _claim: Claim,
}

#[derive(Clone, Copy)]
pub(crate) struct Bucket<'a> {
    /// The bucket begins `offset` words into the first of these, and may go on over several.
    pub(super) pages: &'a [Box<[u32]>],
    pub(super) offset: usize,
    /// The number of counts that are stored.
    pub len: usize,
    /// How they are stored, which `words` and `packed` each say in their own way.
    pub(super) form: u32,
}

impl Bucket<'_> {
    /// Starts to bring the next few words into the cache.
    #[inline(always)]
    pub fn prefetch(&self) {
        for page in self.pages.iter().take(1) {
            (0..4).for_each(|line| prefetch_index(page, self.offset + 16 * line));
        }
    }
}

/// A block that is in a scratch file.
pub(crate) struct StoredBlock {
    extent: Extent,
    buckets: usize,
    pages: usize,
}

impl Block {
    pub fn new(budget: &Arc<Budget>, buckets: usize) -> Result<Self> {
        Ok(Self {
            _claim: budget.claim(buckets * size_of::<Place>())?,
            budget: Arc::clone(budget),
            places: Vec::with_capacity(buckets),
            pages: Vec::new(),
            filled: 0,
        })
    }

    /// Where the next bucket will start.
    #[inline(always)]
    pub(super) fn end(&self) -> usize {
        self.pages.len().saturating_sub(1) * self.budget.page_words() + self.filled
    }

    #[inline(always)]
    pub(super) fn add_bucket(&mut self, start: usize, len: usize, form: u32) -> Result<()> {
        let narrow = |number| u32::try_from(number).map_err(|_| self.budget.exceeded());
        self.places.push([narrow(start)?, narrow(len)?, form]);
        Ok(())
    }

    /// The words that are left of the last page.
    #[inline(always)]
    pub(super) fn room(&mut self) -> &mut [u32] {
        self.pages.last_mut().map_or(&mut [], |page| &mut page[self.filled..])
    }

    /// Takes the first words of the [`room`](Self::room).
    #[inline(always)]
    pub(super) fn take(&mut self, words: usize) -> &mut [u32] {
        self.filled += words;
        self.pages.last_mut().map_or(&mut [], |page| &mut page[self.filled - words..self.filled])
    }

    pub(super) fn turn_page(&mut self) -> Result<()> {
        self.pages.push(self.budget.page()?);
        self.filled = 0;
        Ok(())
    }

    #[inline(always)]
    pub fn bucket(&self, index: usize) -> Bucket<'_> {
        let [start, len, form] = self.places[index];
        let start = start as usize;
        let page_words = self.budget.page_words();
        Bucket {
            pages: &self.pages[start >> page_words.trailing_zeros()..],
            offset: start & (page_words - 1),
            len: len as usize,
            form,
        }
    }

    pub fn buckets(&self) -> impl ExactSizeIterator<Item = Bucket<'_>> {
        (0..self.places.len()).map(|index| self.bucket(index))
    }

    pub fn bytes(&self) -> usize {
        4 * self.budget.page_words() * self.pages.len() + size_of_val(&self.places[..])
    }

    /// The sum of all its words, which any flipped bit changes.
    pub fn sum(&self) -> u32 {
        let add = |sum: u32, words: &[u32]| words.iter().copied().fold(sum, u32::wrapping_add);
        self.pages.iter().fold(add(0, self.places.as_flattened()), |sum, page| add(sum, page))
    }

    pub fn store(&self, scratch: &Scratch) -> Result<StoredBlock> {
        let pages = self.pages.iter().map(|page| cast_slice(page));
        let parts = Vec::from_iter([cast_slice(&self.places)].into_iter().chain(pages));
        let extent = scratch.write(&parts)?;
        Ok(StoredBlock { extent, buckets: self.places.len(), pages: self.pages.len() })
    }
}

#[cfg(test)]
impl Block {
    pub(super) fn last_word(&mut self) -> &mut u32 {
        &mut self.pages.last_mut().unwrap()[self.filled - 1]
    }
}

impl StoredBlock {
    pub fn load(&self, budget: &Arc<Budget>) -> Result<Block> {
        let mut block = Block::new(budget, self.buckets)?;
        block.places.resize(self.buckets, Place::default());
        (0..self.pages).try_for_each(|_| block.turn_page())?;
        let pages = block.pages.iter_mut().map(|page| cast_slice_mut(page));
        self.extent.read([cast_slice_mut(&mut block.places)].into_iter().chain(pages))?;
        Ok(block)
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        self.budget.recycle(&mut self.pages);
    }
}
