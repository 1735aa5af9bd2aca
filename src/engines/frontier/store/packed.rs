//! Buckets whose counts take only the bits that they need. They suit wide boards, where buckets are
//! large and counts short.
//!
//! The lowest 32 bits of all the counts are one *plane*, the next 32 bits another, and so on, so a
//! count never wraps. A plane is a series of *chunks* of up to 128 numbers. Where most pairings occur,
//! a chunk is a *run* of consecutive ranks. Elsewhere it is a *list* of the ranks whose numbers are
//! not 0. So the counts 5, 0, 2, ... from rank 256 on are a run of 128 times 3 bits, if none is above 7.
//!
//! | words of a chunk | hold |
//! | --- | --- |
//! | 1 | its [`PackedHeader`], or 0 if the chunk is on the next page |
//! | 1 | its first rank |
//! | 4 for each rank bit | in a list, the gaps between its ranks |
//! | 4 for each count bit | its numbers |
//!
//! A short chunk would be mostly padding, so it is *plain* instead, with a word for each rank and number.

use bitpacking::{BitPacker, BitPacker4x};
use bytemuck::{cast_slice, cast_slice_mut};

use super::block::{Block, Bucket};
use crate::engines::frontier::failure::Result;

pub(crate) const CHUNK: usize = BitPacker4x::BLOCK_LEN;
/// A page must hold the largest chunk.
pub(crate) const FEWEST_PAGE_WORDS: usize = 2 + 2 * CHUNK;
/// The header has room for so many.
pub(crate) const MOST_PLANES: usize = 1 << 10;

#[derive(Clone, Copy)]
pub(crate) enum Ranks<'a> {
    From(u32),
    /// In ascending order.
    Listed(&'a [u32]),
}

#[derive(Clone, Copy)]
struct PackedHeader {
    len: usize,
    count_bits: u8,
    rank_bits: u8,
    is_list: bool,
    is_plain: bool,
    plane: usize,
}

impl PackedHeader {
    #[inline(always)]
    fn of(word: u32) -> Self {
        Self {
            len: word as usize & 255,
            count_bits: (word >> 8) as u8 & 63,
            rank_bits: (word >> 14) as u8 & 63,
            is_list: word >> 20 & 1 == 1,
            is_plain: word >> 21 & 1 == 1,
            plane: word as usize >> 22,
        }
    }

    #[inline(always)]
    fn word(self) -> u32 {
        self.len as u32
            | u32::from(self.count_bits) << 8
            | u32::from(self.rank_bits) << 14
            | u32::from(self.is_list) << 20
            | u32::from(self.is_plain) << 21
            | (self.plane as u32) << 22
    }

    /// The words of the ranks and of the numbers.
    #[inline(always)]
    fn sizes(self) -> (usize, usize) {
        match self.is_plain {
            true => (usize::from(self.is_list) * self.len, self.len),
            false => (4 * usize::from(self.rank_bits), 4 * usize::from(self.count_bits)),
        }
    }

    #[inline(always)]
    fn words(self) -> usize {
        2 + self.sizes().0 + self.sizes().1
    }
}

/// The numbers and the words of the chunk that begins with this word.
pub(super) fn chunk_size(header: u32) -> (usize, usize) {
    (PackedHeader::of(header).len, PackedHeader::of(header).words())
}

/// Adds one bucket to a block. Its planes must come in order.
pub(crate) struct ChunkWriter<'a> {
    block: &'a mut Block,
    packer: BitPacker4x,
    start: usize,
    len: usize,
    /// Those of the largest count.
    bits: u32,
}

impl<'a> ChunkWriter<'a> {
    #[inline(always)]
    pub fn new(block: &'a mut Block, packer: BitPacker4x) -> Self {
        Self { start: block.end(), block, packer, len: 0, bits: 0 }
    }

    /// Writes the first `len` of `numbers`, whose others are 0. Any list of ranks is padded with its last.
    #[inline(always)]
    pub fn write(
        &mut self,
        plane: usize,
        ranks: Ranks,
        numbers: &[u32; CHUNK],
        len: usize,
        count_bits: u8,
    ) -> Result<()> {
        let (first, list) = match ranks {
            Ranks::From(first) => (first, None),
            Ranks::Listed(list) => (list[0], Some(list)),
        };
        let rank_bits = list.map_or(0, |list| self.packer.num_bits_sorted(first, list));
        let is_list = list.is_some();
        let packed = PackedHeader { len, count_bits, rank_bits, is_list, is_plain: false, plane };
        let plain = PackedHeader { is_plain: true, ..packed };
        let header = if plain.words() <= packed.words() { plain } else { packed };

        let (lead, rest) = self.block.take_chunk(header.words())?.split_at_mut(2);
        let (rank_words, count_words) = rest.split_at_mut(header.sizes().0);
        lead.copy_from_slice(&[header.word(), first]);
        if header.is_plain {
            if let Some(list) = list {
                rank_words.copy_from_slice(&list[..len]);
            }
            count_words.copy_from_slice(&numbers[..len]);
        } else {
            if let Some(list) = list {
                self.packer.compress_sorted(first, list, cast_slice_mut(rank_words), rank_bits);
            }
            self.packer.compress(numbers, cast_slice_mut(count_words), count_bits);
        }
        self.len += len;
        self.bits = self.bits.max(32 * plane as u32 + u32::from(count_bits));
        Ok(())
    }

    #[inline(always)]
    pub fn finish(self) -> Result<()> {
        self.block.add_bucket(self.start, self.len, self.bits)
    }
}

impl Block {
    /// Room for a chunk, which never goes on over two pages.
    #[inline(always)]
    pub(super) fn take_chunk(&mut self, words: usize) -> Result<&mut [u32]> {
        if self.room().len() < words {
            self.room().iter_mut().take(1).for_each(|header| *header = 0);
            self.turn_page()?;
        }
        Ok(self.take(words))
    }
}

/// Where a chunk is unpacked.
pub(crate) struct Unpacker {
    packer: BitPacker4x,
    ranks: [u32; CHUNK],
    numbers: [u32; CHUNK],
}

impl Unpacker {
    pub fn new() -> Self {
        Self { packer: BitPacker4x::new(), ranks: [0; CHUNK], numbers: [0; CHUNK] }
    }

    #[inline(always)]
    pub fn unpack<'a>(&'a mut self, chunk: &'a [u32]) -> (Ranks<'a>, &'a [u32]) {
        let header = PackedHeader::of(chunk[0]);
        let first = chunk[1];
        let (mut ranks, mut numbers) = chunk[2..].split_at(header.sizes().0);
        if !header.is_plain {
            if header.is_list {
                let gaps = cast_slice(ranks);
                self.packer.decompress_sorted(first, gaps, &mut self.ranks, header.rank_bits);
                ranks = &self.ranks[..header.len];
            }
            self.packer.decompress(cast_slice(numbers), &mut self.numbers, header.count_bits);
            numbers = &self.numbers[..header.len];
        }
        (if header.is_list { Ranks::Listed(ranks) } else { Ranks::From(first) }, numbers)
    }
}

impl<'a> Bucket<'a> {
    /// The bits of the largest count.
    #[inline(always)]
    pub fn bits(self) -> u32 {
        self.form
    }

    /// Takes the next chunk off the bucket, unless it is of a higher plane than this.
    #[inline(always)]
    pub fn next_chunk(&mut self, plane: usize) -> Option<&'a [u32]> {
        if self.len == 0 {
            return None;
        }
        if self.pages[0].get(self.offset).is_none_or(|&header| header == 0) {
            (self.pages, self.offset) = (&self.pages[1..], 0);
        }
        let rest = &self.pages[0][self.offset..];
        let header = Some(PackedHeader::of(rest[0])).filter(|header| header.plane <= plane)?;
        (self.offset, self.len) = (self.offset + header.words(), self.len - header.len);
        self.prefetch();
        Some(&rest[..header.words()])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engines::frontier::budget::Budget;
    use crate::run::memory::Account;

    #[test]
    fn the_largest_and_smallest_numbers_of_each_width_come_back() {
        let mut block =
            Block::new(&Budget::new(&Account::of_bytes(1 << 23), 1, 0.0), 1000).unwrap();
        let mut expected = Vec::new();
        for bits in 1..=32_u8 {
            for (len, gap) in [(1, 1), (5, 1), (CHUNK, 1), (5, 3), (CHUNK - 1, 3), (CHUNK, 1 << 24)]
            {
                let edges = [u32::MAX >> (32 - bits), 1 << (bits - 1)];
                let numbers =
                    std::array::from_fn(|place| if place < len { edges[place % 2] } else { 0 });
                let ranks: [u32; CHUNK] =
                    std::array::from_fn(|place| 7 + gap * place.min(len - 1) as u32);
                let mut writer = ChunkWriter::new(&mut block, BitPacker4x::new());
                let form = if gap == 1 { Ranks::From(7) } else { Ranks::Listed(&ranks) };
                writer.write(0, form, &numbers, len, bits).and_then(|()| writer.finish()).unwrap();
                expected.push((ranks[..len].to_vec(), numbers[..len].to_vec()));
            }
        }
        let mut unpacker = Unpacker::new();
        let read = |mut bucket: Bucket| match unpacker.unpack(bucket.next_chunk(0).unwrap()) {
            (Ranks::From(first), numbers) => {
                ((first..).take(numbers.len()).collect(), numbers.to_vec())
            }
            (Ranks::Listed(ranks), numbers) => (ranks.to_vec(), numbers.to_vec()),
        };
        assert_eq!(Vec::from_iter(block.buckets().map(read)), expected);
    }
}
