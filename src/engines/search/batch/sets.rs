//! One set of squares for each lane, of any width.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use crate::base::lanes::{Lanes, Register};
use crate::base::set::Set;

/// Register `w` holds word `w` of every lane's set.
#[derive(Clone, Copy)]
pub(super) struct Sets<R, const W: usize>(pub [Lanes<R>; W]);

/// Builds sets word by word. A closure would not be sure to be inlined, and so to get the wide instructions.
macro_rules! each_word {
    (|$word:ident| $value:expr) => {{
        let mut sets = Self::empty();
        for $word in 0..W {
            sets.0[$word] = $value;
        }
        sets
    }};
}

impl<R: Register, const W: usize> Sets<R, W> {
    #[inline(always)]
    pub fn empty() -> Self {
        Self([Lanes::splat(0); W])
    }

    /// The same set in every lane.
    #[inline(always)]
    pub fn splat(set: Set<W>) -> Self {
        each_word!(|word| Lanes::splat(set.0[word]))
    }

    /// The sets from row `first` on, of a table that has a column for each word.
    #[inline(always)]
    pub fn load(columns: &[Vec<u64>; W], first: usize) -> Self {
        each_word!(|word| Lanes::load(&columns[word][first..]))
    }

    /// Puts the chosen lanes into such a table from row `first` on. It may spoil the rest of a register's rows.
    #[inline(always)]
    pub fn store_chosen(self, chosen: u8, columns: &mut [Vec<u64>; W], first: usize) {
        for (word, column) in columns.iter_mut().enumerate() {
            self.0[word].store_chosen(chosen, &mut column[first..]);
        }
    }

    /// In each lane, the one square that has the lane's number.
    #[inline(always)]
    pub fn only(numbers: Lanes<R>) -> Self {
        each_word!(|word| Lanes::splat(1) << (numbers - Lanes::splat(64 * word as u64)))
    }

    /// Not 0 in each lane that has a square.
    #[inline(always)]
    pub fn any(self) -> Lanes<R> {
        let mut any = self.0[0];
        for word in 1..W {
            any = any | self.0[word];
        }
        any
    }

    /// These sets in the lanes where `other` is empty, and nothing in the rest.
    #[inline(always)]
    pub fn unless(self, other: Self) -> Self {
        self & Self([other.any().is_empty(); W])
    }

    /// These sets in the lanes where `other` has a square, and nothing in the rest.
    #[inline(always)]
    pub fn if_any(self, other: Self) -> Self {
        self ^ self.unless(other)
    }

    #[inline(always)]
    pub fn without_first(self) -> Self {
        self & self.less_one()
    }

    /// In each lane, the set if it has one square at most.
    #[inline(always)]
    pub fn if_single(self) -> Self {
        self.unless(self.without_first())
    }

    /// In each lane that has a square, the number of the first.
    #[inline(always)]
    pub fn first(self) -> Lanes<R> {
        let before = self.less_one() & !self;
        let mut number = before.0[0].count();
        for word in 1..W {
            number = number + before.0[word].count();
        }
        number
    }

    /// Each square's number plus `by`.
    #[inline(always)]
    pub fn raised(self, by: usize) -> Self {
        let (words, bits, rest) = Self::parts_of(by);
        each_word!(|word| {
            let from = word.wrapping_sub(words);
            (self.word(from) << bits) | (self.word(from.wrapping_sub(1)) >> rest)
        })
    }

    /// Each square's number less `by`.
    #[inline(always)]
    pub fn lowered(self, by: usize) -> Self {
        let (words, bits, rest) = Self::parts_of(by);
        each_word!(|word| (self.word(word + words) >> bits) | (self.word(word + words + 1) << rest))
    }

    /// A shift as whole words, the bits that are left over, and what those lack of a word.
    #[inline(always)]
    fn parts_of(shift: usize) -> (usize, Lanes<R>, Lanes<R>) {
        let bits = shift as u64 % 64;
        (if W == 1 { 0 } else { shift / 64 }, Lanes::splat(bits), Lanes::splat(64 - bits))
    }

    #[inline(always)]
    fn word(&self, word: usize) -> Lanes<R> {
        if word < W { self.0[word] } else { Lanes::splat(0) }
    }

    /// Subtracts 1, which flips the first square and all the numbers below it.
    #[inline(always)]
    fn less_one(self) -> Self {
        let mut borrow = Lanes::splat(!0);
        each_word!(|word| {
            let difference = self.0[word] + borrow;
            borrow = borrow & self.0[word].is_empty();
            difference
        })
    }
}

macro_rules! word_by_word {
    ($($operator:ident $method:ident),*) => {$(
        impl<R: Register, const W: usize> $operator for Sets<R, W> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                each_word!(|word| self.0[word].$method(other.0[word]))
            }
        }
    )*};
}
word_by_word!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl<R: Register, const W: usize> Not for Sets<R, W> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        each_word!(|word| !self.0[word])
    }
}
