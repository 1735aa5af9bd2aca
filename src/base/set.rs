//! Bitboards: sets of up to `64 * W` vertices.

use std::array::from_fn;
use std::hint::select_unpredictable;
use std::ops::{BitAnd, BitOr, BitXor, Not};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Set<const W: usize>(pub [u64; W]);

impl<const W: usize> Set<W> {
    pub const EMPTY: Self = Self([0; W]);

    #[inline(always)]
    pub fn only(vertex: u32) -> Self {
        Self(from_fn(|word| u64::from(W == 1 || word == vertex as usize / 64) << (vertex % 64)))
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    #[inline(always)]
    pub fn contains(self, vertex: u32) -> bool {
        !(self & Self::only(vertex)).is_empty()
    }

    /// Whether there are two or more. Cheaper than a count where the CPU has no instruction for it.
    #[inline(always)]
    pub fn has_several(self) -> bool {
        !self.without_first().is_empty()
    }

    /// Subtracting 1 flips the lowest set bit and the zeros below it: `0110 & 0101 = 0100`.
    #[inline(always)]
    pub fn without_first(self) -> Self {
        let mut borrow = 1;
        Self(self.0.map(|word| {
            let rest = word & word.wrapping_sub(borrow);
            borrow &= u64::from(word == 0);
            rest
        }))
    }

    /// This set, or else the empty one.
    #[inline(always)]
    pub fn only_if(self, holds: bool) -> Self {
        Self(self.0.map(|word| select_unpredictable(holds, word, 0)))
    }

    /// This set, unless it is empty.
    #[inline(always)]
    pub fn or_else(self, other: Self) -> Self {
        select_unpredictable(self.is_empty(), other, self)
    }

    /// For a set of one word, each vertex plus `by`, modulo 64.
    #[inline(always)]
    pub fn rotated(self, by: u32) -> Self {
        Self(self.0.map(|word| word.rotate_left(by)))
    }

    #[inline(always)]
    pub fn count(self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The lowest vertex of a set that is not empty.
    #[inline(always)]
    pub fn first(self) -> u32 {
        let word = self.0[..W - 1].iter().take_while(|&&word| word == 0).count();
        64 * word as u32 + self.0[word].trailing_zeros()
    }

    #[inline(always)]
    pub fn iter(mut self) -> impl Iterator<Item = u32> + Clone {
        std::iter::from_fn(move || {
            let first = (!self.is_empty()).then(|| self.first());
            self = self.without_first();
            first
        })
    }

    /// A hash whose high bits are well mixed.
    #[inline(always)]
    pub fn hash(self, seed: u64) -> u64 {
        const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
        self.0.iter().fold(seed.wrapping_mul(ODD), |hash, word| {
            let mixed = (hash ^ word).wrapping_mul(ODD);
            (mixed ^ (mixed >> 32)).wrapping_mul(ODD)
        })
    }
}

impl<const W: usize> FromIterator<u32> for Set<W> {
    fn from_iter<I: IntoIterator<Item = u32>>(vertices: I) -> Self {
        vertices.into_iter().fold(Self::EMPTY, |set, vertex| set | Self::only(vertex))
    }
}

macro_rules! word_by_word {
    ($($operator:ident $method:ident),*) => {$(
        impl<const W: usize> $operator for Set<W> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(from_fn(|word| self.0[word].$method(other.0[word])))
            }
        }
    )*};
}
word_by_word!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl<const W: usize> Not for Set<W> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(self.0.map(|word| !word))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_sets_work_across_word_boundaries() {
        let vertices = [0, 63, 64, 200, 511];
        for skip in 0..=vertices.len() {
            let set: Set<8> = vertices[skip..].iter().copied().collect();
            assert_eq!(set.iter().collect::<Vec<_>>(), vertices[skip..]);
            assert_eq!(set.has_several(), vertices.len() - skip >= 2);
        }
    }
}
