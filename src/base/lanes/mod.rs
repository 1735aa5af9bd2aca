//! Bitboards side by side in a register, one *lane* for each position.

mod instructions;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::ops::{Add, BitAnd, BitOr, BitXor, Not, Shl, Shr, Sub};

pub(crate) use instructions::{Instructions, OnLanes};

/// What a set of instructions must offer. Each operation works on every lane, or on every byte.
pub(crate) trait Register: Copy {
    const LANES: usize;

    fn splat(bits: u64) -> Self;
    fn load(lanes: &[u64; 8]) -> Self;
    /// Puts the lanes that `chosen` has a bit for at the front of `lanes`, in order. It may spoil the rest.
    fn store_chosen(register: Self, chosen: u8, lanes: &mut [u64; 8]);
    /// A bit for each lane that is 0.
    fn empty_lanes(register: Self) -> u8;
    /// Replaces each byte, which is below 128, by its entry in a table.
    fn look_up(indices: Self, table: &[u8; 128]) -> Self;

    fn and(a: Self, b: Self) -> Self;
    fn or(a: Self, b: Self) -> Self;
    fn xor(a: Self, b: Self) -> Self;
    fn add(a: Self, b: Self) -> Self;
    fn sub(a: Self, b: Self) -> Self;
    /// A shift by 64 or more leaves 0, and so does one by a small negative number.
    fn shl(a: Self, by: Self) -> Self;
    fn shr(a: Self, by: Self) -> Self;
    /// All ones in each lane where the condition holds, for lanes below 2^63 in the second.
    fn is_empty(a: Self) -> Self;
    fn exceeds(a: Self, b: Self) -> Self;
    fn count(a: Self) -> Self;

    fn count_bytewise(a: Self) -> Self;
    /// Sums stop at 255, and differences at 0.
    fn add_bytewise(a: Self, b: Self) -> Self;
    fn sub_bytewise(a: Self, b: Self) -> Self;
    /// All ones in each byte that is 0.
    fn is_empty_bytewise(a: Self) -> Self;

    /// Reflects a bitboard in the diagonal from bit 7 to bit 56, so that each byte holds a column.
    #[inline(always)]
    fn flipped(board: Self) -> Self {
        let mut board = Lanes(board);
        // Swaps the two far quarters of the board, then of each quarter, then of each of those.
        for (far, by) in [(0x0f0f_0f0f, 36), (0x3333_0000_3333, 18), (0x0055_0055_0055_0055, 9)] {
            let by = Lanes::splat(by);
            let changes = (board ^ (board >> by)) & Lanes::splat(far);
            board = board ^ changes ^ (changes << by);
        }
        board.0
    }

    /// The same, for a board whose bytes are each full or empty.
    #[inline(always)]
    fn flipped_lines(lines: Self) -> Self {
        Self::flipped(lines)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Lanes<R>(pub R);

macro_rules! pass_on {
    ($($name:ident($($other:ident)?)),*) => {$(
        #[inline(always)]
        pub fn $name(self $(, $other: Self)?) -> Self {
            Self(R::$name(self.0 $(, $other.0)?))
        }
    )*};
}

impl<R: Register> Lanes<R> {
    pass_on!(is_empty(), exceeds(other), count(), flipped(), flipped_lines());
    pass_on!(count_bytewise(), add_bytewise(other), sub_bytewise(other), is_empty_bytewise());

    #[inline(always)]
    pub fn splat(bits: u64) -> Self {
        Self(R::splat(bits))
    }

    /// There must be eight words, even for a narrower register.
    #[inline(always)]
    pub fn load(words: &[u64]) -> Self {
        Self(R::load(words.first_chunk().expect("tables are padded")))
    }

    /// Puts the chosen lanes at the front of `words`, and may spoil the rest of a register's words.
    #[inline(always)]
    pub fn store_chosen(self, chosen: u8, words: &mut [u64]) {
        R::store_chosen(self.0, chosen, words.first_chunk_mut().expect("tables are padded"));
    }

    /// A bit for each lane that is not 0.
    #[inline(always)]
    pub fn lanes_with_any(self) -> u8 {
        R::empty_lanes(self.0) ^ (u8::MAX >> (8 - R::LANES))
    }

    #[inline(always)]
    pub fn bytes(byte: u8) -> Self {
        Self::splat(u64::from_le_bytes([byte; 8]))
    }

    #[inline(always)]
    pub fn look_up(self, table: &[u8; 128]) -> Self {
        Self(R::look_up(self.0, table))
    }

    #[inline(always)]
    pub fn without_first(self) -> Self {
        self & (self - Self::splat(1))
    }

    /// In each lane, the set if it has one square at most.
    #[inline(always)]
    pub fn if_single(self) -> Self {
        self & self.without_first().is_empty()
    }

    /// In each lane, the set unless it is empty.
    #[inline(always)]
    pub fn or_else(self, other: Self) -> Self {
        self | (other & self.is_empty())
    }

    /// `byte` in each byte that is not 0.
    #[inline(always)]
    pub fn marked(self, byte: u8) -> Self {
        !self.is_empty_bytewise() & Self::bytes(byte)
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident $name:ident),*) => {$(
        impl<R: Register> $operator for Lanes<R> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(R::$name(self.0, other.0))
            }
        }
    )*};
}
operators!(BitAnd bitand and, BitOr bitor or, BitXor bitxor xor);
operators!(Add add add, Sub sub sub, Shl shl shl, Shr shr shr);

impl<R: Register> Not for Lanes<R> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::splat(!0)
    }
}

/// Defines the operations of a [`Register`] that take registers and give one.
macro_rules! operations {
    ($($name:ident($($operand:ident),*) = $value:expr;)*) => {$(
        #[inline(always)]
        fn $name($($operand: Self),*) -> Self {
            $value
        }
    )*};
}
#[cfg(target_arch = "x86_64")]
use operations;

/// The top bit of each byte. With it set aside, no carry or borrow passes from one byte to the next.
const TOPS: u64 = 0x8080_8080_8080_8080;

#[inline(always)]
fn fill_bytes_with_top(bits: u64) -> u64 {
    ((bits & TOPS) >> 7) * 0xff
}

/// The portable twin, with one lane.
impl Register for u64 {
    const LANES: usize = 1;

    operations! {
        and(a, b) = a & b;
        or(a, b) = a | b;
        xor(a, b) = a ^ b;
        add(a, b) = a.wrapping_add(b);
        sub(a, b) = a.wrapping_sub(b);
        shl(a, by) = a.unbounded_shl(by as u32);
        shr(a, by) = a.unbounded_shr(by as u32);
        is_empty(a) = u64::from(a == 0).wrapping_neg();
        exceeds(a, b) = u64::from(a > b).wrapping_neg();
        count(a) = a.count_ones().into();
        add_bytewise(a, b) = !Self::sub_bytewise(!a, b);
        is_empty_bytewise(a) = fill_bytes_with_top(!(((a & !TOPS) + !TOPS) | a));
    }

    #[inline(always)]
    fn count_bytewise(a: Self) -> Self {
        let pairs = a - (a >> 1 & 0x5555_5555_5555_5555);
        let fours = (pairs & 0x3333_3333_3333_3333) + (pairs >> 2 & 0x3333_3333_3333_3333);
        (fours + (fours >> 4)) & 0x0f0f_0f0f_0f0f_0f0f
    }

    #[inline(always)]
    fn sub_bytewise(a: Self, b: Self) -> Self {
        let low = (a | TOPS) - (b & !TOPS);
        let same = !(a ^ b);
        (low ^ (same & TOPS)) & fill_bytes_with_top((a & !b) | (same & low))
    }

    #[inline(always)]
    fn splat(bits: u64) -> Self {
        bits
    }

    #[inline(always)]
    fn load(lanes: &[u64; 8]) -> Self {
        lanes[0]
    }

    #[inline(always)]
    fn store_chosen(register: Self, _: u8, lanes: &mut [u64; 8]) {
        lanes[0] = register;
    }

    #[inline(always)]
    fn empty_lanes(register: Self) -> u8 {
        u8::from(register == 0)
    }

    #[inline(always)]
    fn look_up(indices: Self, table: &[u8; 128]) -> Self {
        (0..64).step_by(8).map(|at| u64::from(table[(indices >> at) as usize % 128]) << at).sum()
    }
}
