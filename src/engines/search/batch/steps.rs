//! What a list keeps of its way forward: for each move, where it came from and where it led.

use super::pages::Page;

const INDEX_BITS: u32 = 18;
const BUCKET_BITS: u32 = 12;
const SIBLING_BITS: u32 = 5;
const VERTEX_BITS: u32 = 9;

/// Where a move comes from: a position, by its bucket and its index there, and which of its moves it is.
#[derive(Clone, Copy)]
pub(super) struct Place(pub u64);

impl Place {
    pub const MOST_POSITIONS: usize = 1 << INDEX_BITS;
    /// One more number is for the prefixes, whose last moves come from no position.
    pub const MOST_BUCKETS: usize = (1 << BUCKET_BITS) - 1;

    /// That of a position's first move. Each later move has the next number.
    #[inline(always)]
    pub fn new(bucket: usize, index: usize) -> Self {
        Self(((bucket << INDEX_BITS | index) as u64) << SIBLING_BITS)
    }

    pub fn of_prefix(index: usize) -> Self {
        Self::new(Self::MOST_BUCKETS, index)
    }

    /// `None` for a prefix.
    #[inline(always)]
    pub fn bucket(self) -> Option<usize> {
        let bucket = (self.0 >> (INDEX_BITS + SIBLING_BITS)) as usize;
        (bucket != Self::MOST_BUCKETS).then_some(bucket)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        (self.0 >> SIBLING_BITS) as usize % Self::MOST_POSITIONS
    }

    #[inline(always)]
    pub fn sibling(self) -> u32 {
        self.0 as u32 % (1 << SIBLING_BITS)
    }
}

/// A move into a position of some bucket.
#[derive(Clone, Copy)]
pub(super) struct Arrival(pub u64);

impl Arrival {
    #[inline(always)]
    pub fn new(from: Place, vertex: u32, index: usize) -> Self {
        Self((from.0 << VERTEX_BITS | u64::from(vertex)) << INDEX_BITS | index as u64)
    }

    #[inline(always)]
    pub fn from(self) -> Place {
        Place(self.0 >> (INDEX_BITS + VERTEX_BITS))
    }

    /// The vertex that it enters.
    #[inline(always)]
    pub fn vertex(self) -> usize {
        (self.0 >> INDEX_BITS) as usize % (1 << VERTEX_BITS)
    }

    /// That of the position in its bucket.
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize % Place::MOST_POSITIONS
    }
}

/// The moves into the positions of one bucket.
#[derive(Default)]
pub(super) struct Arrivals<'a> {
    pub positions: usize,
    pub pages: Vec<Page<'a>>,
}
