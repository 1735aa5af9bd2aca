//! Holds the ranks and numbers of a sparse stretch of a packed bucket until they fill a chunk.

use super::packed::{CHUNK, ChunkWriter, Ranks};
use crate::engines::frontier::failure::Result;

pub(crate) struct List {
    ranks: [u32; 2 * CHUNK],
    numbers: [u32; 2 * CHUNK],
    len: usize,
}

impl List {
    pub fn new() -> Self {
        Self { ranks: [0; 2 * CHUNK], numbers: [0; 2 * CHUNK], len: 0 }
    }

    #[inline(always)]
    pub fn push(&mut self, rank: u32, number: u32) {
        (self.ranks[self.len], self.numbers[self.len]) = (rank, number);
        self.len += usize::from(number != 0);
    }

    #[inline(always)]
    pub fn push_nonzero(&mut self, first: u32, numbers: &[u32; CHUNK]) {
        let mut len = self.len;
        for (first, numbers) in (first..).step_by(64).zip(numbers.as_chunks::<64>().0) {
            // The compiler makes this mask with a few vector comparisons.
            let mut used =
                (0..64).fold(0, |used, lane| used | u64::from(numbers[lane] != 0) << lane);
            while used != 0 {
                let lane = used.trailing_zeros();
                (self.ranks[len % (2 * CHUNK)], self.numbers[len % (2 * CHUNK)]) =
                    (first + lane, numbers[lane as usize % 64]);
                (len, used) = (len + 1, used & (used - 1));
            }
        }
        self.len = len;
    }

    #[inline(always)]
    pub fn write_if_full(&mut self, plane: usize, writer: &mut ChunkWriter) -> Result<()> {
        if self.len >= CHUNK { self.write(plane, writer) } else { Ok(()) }
    }

    /// Writes one chunk's worth, or all that there is.
    #[inline(always)]
    pub fn write(&mut self, plane: usize, writer: &mut ChunkWriter) -> Result<()> {
        let len = self.len.min(CHUNK);
        let Some(&last) = self.ranks[..len].last() else { return Ok(()) };
        self.ranks[len..CHUNK].fill(last);
        self.numbers[len..CHUNK].fill(0);
        let numbers = &self.numbers.as_chunks().0[0];
        let bits = bits_of(numbers.iter().fold(0, |any, number| any | number));
        writer.write(plane, Ranks::Listed(&self.ranks[..CHUNK]), numbers, len, bits)?;
        self.ranks.copy_within(len..self.len, 0);
        self.numbers.copy_within(len..self.len, 0);
        self.len -= len;
        Ok(())
    }
}

#[inline(always)]
pub(crate) fn bits_of(number: u32) -> u8 {
    (u32::BITS - number.leading_zeros()) as u8
}
