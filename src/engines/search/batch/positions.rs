//! Positions side by side, ready to be loaded into registers, and the merging of equal ones.

use std::array::from_fn;
use std::hint::select_unpredictable;

use prefetch_index::prefetch_index;

use super::pages::PAGE_WORDS;
use crate::base::set::Set;

/// The widest register has so many lanes, and may be loaded or stored at the last position.
const PADDING: usize = 8;
/// The table is this sparse, so that a slot is seldom taken by another position.
const SLOTS_PER_POSITION: usize = 6;

/// The rest of a position beside its free squares, in one word. From the lowest bit, it has the piece's square,
/// the class of the squares on which the tour may end, and a *load*, which is no part of the position.
#[derive(Clone, Copy)]
pub(super) struct Tag(pub u64);

impl Tag {
    pub const HERE: u64 = (1 << Self::CLASS_SHIFT) - 1;
    pub const LOAD_SHIFT: u32 = 23;
    const CLASS_SHIFT: u32 = 9;
    const LOAD: u64 = !0 << Self::LOAD_SHIFT;

    pub fn new(here: u32, class: usize) -> Self {
        assert!(class < 1 << (Self::LOAD_SHIFT - Self::CLASS_SHIFT), "a root is one first move");
        Self(u64::from(here) | (class as u64) << Self::CLASS_SHIFT)
    }

    #[inline(always)]
    pub fn here(self) -> u32 {
        (self.0 & Self::HERE) as u32
    }

    #[inline(always)]
    pub fn class(self) -> usize {
        (self.key() >> Self::CLASS_SHIFT) as usize
    }

    #[inline(always)]
    pub fn load(self) -> u64 {
        self.0 >> Self::LOAD_SHIFT
    }

    #[inline(always)]
    pub fn carrying(self, load: u64) -> Self {
        Self(self.key() | load << Self::LOAD_SHIFT)
    }

    #[inline(always)]
    fn key(self) -> u64 {
        self.0 & !Self::LOAD
    }
}

/// The high half chooses a position's bucket, and the low half its slot in that bucket's table.
#[inline(always)]
pub(super) fn hash<const W: usize>(free: Set<W>, tag: Tag) -> u64 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    free.0.iter().fold(tag.key().wrapping_mul(ODD), |hash, word| {
        let product = u128::from(hash ^ word) * u128::from(ODD);
        (product >> 64) as u64 ^ product as u64
    })
}

/// A table with a column for each word. The columns are longer than `len`.
pub(super) struct Positions<const W: usize> {
    pub free: [Vec<u64>; W],
    pub tags: Vec<u64>,
    pub len: usize,
}

impl<const W: usize> Positions<W> {
    pub fn new() -> Self {
        Self { free: from_fn(|_| Vec::new()), tags: Vec::new(), len: 0 }
    }

    pub fn make_room(&mut self, positions: usize) {
        if self.tags.len() < positions + PADDING {
            let columns = self.free.iter_mut().chain([&mut self.tags]);
            columns.for_each(|column| column.resize(positions + PADDING, 0));
        }
    }

    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = (Set<W>, Tag)> {
        let free = self.free.each_ref().map(|column| &column[..self.len]);
        let tags = self.tags[..self.len].iter().enumerate();
        tags.map(move |(index, &tag)| (Set(from_fn(|word| free[word][index])), Tag(tag)))
    }
}

/// Gathers the positions of one bucket, each of them once.
pub(super) struct Merger<const W: usize> {
    /// The first is a blank with no free squares, so that 0 can mark a vacant slot. Blanks also follow the last.
    pub positions: Positions<W>,
    slots: Vec<u32>,
}

impl<const W: usize> Merger<W> {
    pub fn new() -> Self {
        Self { positions: Positions::new(), slots: Vec::new() }
    }

    /// Takes `count` positions, as pages of words: for each its free squares, and then its tag. Equal positions
    /// add up their loads, or stay apart if the sum would not fit. `note` is shown each tag with its position's index.
    #[inline(always)]
    pub fn merge<'a>(
        &mut self,
        pages: impl Iterator<Item = &'a [u64]>,
        count: usize,
        adds_loads: bool,
        mut note: impl FnMut(Tag, usize),
    ) {
        self.positions.make_room(count + 1);
        self.slots.clear();
        self.slots.resize((SLOTS_PER_POSITION * count).next_power_of_two(), 0);
        let slots = &mut self.slots[..];
        let last_slot = slots.len() - 1;
        let tags = &mut self.positions.tags[..];
        let mut columns = self.positions.free.each_mut().map(|column| &mut column[..tags.len()]);
        let addend = if adds_loads { Tag::LOAD } else { 0 };

        let mut len = 1;
        let mut first_slots = [0; PAGE_WORDS / 2];
        for page in pages {
            let positions = page
                .chunks_exact(W + 1)
                .map(|record| (Set::<W>(from_fn(|word| record[word])), Tag(record[W])));
            for (first_slot, (free, tag)) in first_slots.iter_mut().zip(positions.clone()) {
                *first_slot = hash(free, tag) as usize & last_slot;
                prefetch_index(&*slots, *first_slot);
            }
            for (&first_slot, (free, tag)) in first_slots.iter().zip(positions) {
                let mut slot = first_slot;
                let found = loop {
                    let found = slots[slot] as usize;
                    let differences = (0..W).fold(Tag(tags[found] ^ tag.0).key(), |any, word| {
                        any | (columns[word][found] ^ free.0[word])
                    });
                    if differences.min(found as u64) == 0 {
                        break found;
                    }
                    slot = (slot + 1) & last_slot;
                };
                // Whether a position is new cannot be predicted, so both cases do the same work.
                let (sum, overflows) = tags[found].overflowing_add(tag.0 & addend);
                let is_new = (found == 0) | overflows;
                let index = select_unpredictable(is_new, len, found);
                (0..W).for_each(|word| columns[word][index] = free.0[word]);
                tags[index] = select_unpredictable(is_new, tag.0, sum);
                slots[slot] = index as u32;
                len += usize::from(is_new);
                note(tag, index);
            }
        }
        columns.iter_mut().for_each(|column| column[len..len + PADDING].fill(0));
        self.positions.len = len;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_positions_add_their_loads_for_as_long_as_the_sum_fits() {
        let half = 1 << (u64::BITS - Tag::LOAD_SHIFT - 1);
        let arrivals = [(6, 0, 1), (6, 1, 2), (5, 0, 4), (6, 0, half), (6, 0, half), (6, 0, 8)];
        let words = arrivals.map(|(free, class, load)| [free, Tag::new(3, class).carrying(load).0]);
        let mut merger = Merger::<1>::new();
        let mut indices = Vec::new();
        merger.merge([words.as_flattened()].into_iter(), 6, true, |_, index| indices.push(index));
        let loads = Vec::from_iter(merger.positions.iter().map(|(_, tag)| tag.load()));
        assert_eq!((indices, loads), (vec![1, 2, 3, 1, 4, 4], vec![0, half + 1, 2, 4, half + 8]));
    }
}
