//! Buckets whose counts are whole words. They suit narrow boards, where buckets are small and counts long.
//!
//! A count is in 32-bit limbs, the lowest first. Each bucket has as many limbs as its largest count
//! needs, so a count never wraps. Where most pairings occur, a bucket is *dense*: one count for every
//! rank. Otherwise each count follows its rank.

use std::sync::Arc;

use super::block::{Block, Bucket};
use crate::engines::frontier::budget::Budget;
use crate::engines::frontier::failure::Result;

#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub limbs: usize,
    pub is_dense: bool,
}

impl Shape {
    #[inline(always)]
    pub(super) fn of_form(form: u32) -> Self {
        Self { limbs: form as usize >> 1, is_dense: form & 1 == 1 }
    }

    /// The words of one state.
    #[inline]
    pub fn stride(self) -> usize {
        self.limbs + usize::from(!self.is_dense)
    }

    /// How many of `states` fit into so many words. Most often all do, which spares a division.
    #[inline(always)]
    fn fitting(self, states: usize, words: usize) -> usize {
        if states * self.stride() <= words { states } else { words / self.stride() }
    }
}

impl Block {
    /// Adds the next bucket. `fill` writes some states at a time, given the index of the first.
    #[inline(always)]
    pub fn push_words(
        &mut self,
        len: usize,
        shape: Shape,
        mut fill: impl FnMut(usize, &mut [u32]),
    ) -> Result<()> {
        self.add_bucket(self.end(), len, (shape.limbs as u32) << 1 | u32::from(shape.is_dense))?;
        let mut written = 0;
        loop {
            let states = shape.fitting(len - written, self.room().len());
            fill(written, self.take(states * shape.stride()));
            written += states;
            if written == len {
                return Ok(());
            }
            self.turn_page()?;
        }
    }

    pub fn has_count_over(&self, bits: usize) -> bool {
        let mut is_over = false;
        for bucket in self.buckets().filter(|bucket| bucket.shape().limbs > bits / 32) {
            bucket.for_each_state::<0>(|_, count| {
                is_over |= count[bits / 32] >> (bits % 32) != 0
                    || count[bits / 32 + 1..].iter().any(|&limb| limb != 0);
            });
        }
        is_over
    }

    /// The same states in the same order, with each count of up to four limbs divided by 2^32 and rounded up.
    pub fn rounded_up(&self, budget: &Arc<Budget>) -> Result<Self> {
        let mut rounded = Self::new(budget, self.buckets().len())?;
        let mut states = Vec::new();
        for bucket in self.buckets() {
            states.clear();
            bucket.for_each_state::<0>(|rank, count| {
                let count =
                    count.iter().rev().fold(0, |count, &limb| count << 32 | u128::from(limb));
                states.push((rank, count.div_ceil(1 << 32)));
            });
            let bits = states.iter().fold(1, |any, state| any | state.1).ilog2() as usize + 1;
            let shape = Shape { limbs: bits.div_ceil(32), ..bucket.shape() };
            rounded.push_words(states.len(), shape, |first, words| {
                for (words, &(rank, count)) in
                    words.chunks_exact_mut(shape.stride()).zip(&states[first..])
                {
                    words[0] = rank;
                    let limbs = words[usize::from(!shape.is_dense)..].iter_mut().enumerate();
                    limbs.for_each(|(index, limb)| *limb = (count >> (32 * index)) as u32);
                }
            })?;
        }
        Ok(rounded)
    }
}

impl Bucket<'_> {
    #[inline(always)]
    pub fn shape(self) -> Shape {
        Shape::of_form(self.form)
    }

    /// Shows `visit` the states in each page, with the index of the first.
    #[inline(always)]
    pub(super) fn for_each_page(self, mut visit: impl FnMut(usize, &[u32])) {
        let shape = self.shape();
        let mut offset = self.offset;
        let mut first = 0;
        for page in self.pages {
            let rest = &page[std::mem::take(&mut offset)..];
            let states = shape.fitting(self.len - first, rest.len());
            visit(first, &rest[..states * shape.stride()]);
            first += states;
            if first == self.len {
                break;
            }
        }
    }

    /// Shows `visit` each rank and count. Counts of up to `LIMBS` limbs get loops of their own.
    #[inline(always)]
    pub fn for_each_state<const LIMBS: usize>(self, mut visit: impl FnMut(u32, &[u32])) {
        self.for_each_page(
            #[inline(always)]
            |first, words| match (LIMBS, self.shape().limbs) {
                (1, _) | (2, 1) => self.visit_words(words, first, 1, &mut visit),
                (2, _) => self.visit_words(words, first, 2, &mut visit),
                (_, limbs) => self.visit_words(words, first, limbs, &mut visit),
            },
        );
    }

    #[inline(always)]
    fn visit_words(
        self,
        words: &[u32],
        first: usize,
        limbs: usize,
        visit: &mut impl FnMut(u32, &[u32]),
    ) {
        if self.shape().is_dense {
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
