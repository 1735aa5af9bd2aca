//! An *arc* is a move and the forced moves that follow it, as the text that they have in a row.

/// An arc is packed in words, since a page holds words.
pub(super) type ArcWords = [u64; ARC_WORDS];
pub(super) const ARC_WORDS: usize = 4;
/// Siblings are stored from the start of a line of the cache, so that most take one wait for memory.
pub(super) type ArcLine = [ArcWords; ARCS_PER_LINE];
pub(super) const ARCS_PER_LINE: usize = 2;

pub(super) const ARC_BYTES: usize = 24;
/// The bits of an arc's last word, from the lowest: its tours, what is below it, its length, and whether it has a sibling.
const BELOW_SHIFT: u32 = 32;
const LENGTH_SHIFT: u32 = 58;
const SIBLING_SHIFT: u32 = 63;
const MOST_LINES: usize = 1 << (LENGTH_SHIFT - BELOW_SHIFT);

/// A vertex as it is written in a row, in one to seven bytes.
#[derive(Clone, Copy)]
pub(super) struct Name {
    bytes: u64,
    length: usize,
}

impl Name {
    pub const LONGEST: usize = 7;

    pub fn new(text: &[u8]) -> Self {
        let mut bytes = [0; 8];
        bytes[..text.len()].copy_from_slice(text);
        Self { bytes: u64::from_le_bytes(bytes), length: text.len() }
    }

    #[inline(always)]
    pub fn length(self) -> usize {
        self.length
    }

    #[inline(always)]
    pub fn padded(self) -> [u8; 8] {
        self.bytes.to_le_bytes()
    }
}

/// The arcs that leave one position are *siblings*, and are stored one after another in list order.
#[derive(Clone, Copy, Default)]
pub(super) struct TextArc(pub ArcWords);

impl TextArc {
    /// An arc of no moves, into the siblings that are stored from the line `below` on. Below a whole tour is 0.
    #[inline(always)]
    pub fn leading_to(below: usize, tours: u32) -> Self {
        Self([0, 0, 0, (below as u64) << BELOW_SHIFT | u64::from(tours)])
    }

    /// The same with one more move in front. There must be room for its name.
    #[inline(always)]
    pub fn after(self, name: Name) -> Self {
        let [first, second, third, rest] = self.0;
        let by = 8 * name.length;
        Self([
            first << by | name.bytes,
            second << by | first >> (64 - by),
            third << by | second >> (64 - by),
            rest + ((name.length as u64) << LENGTH_SHIFT),
        ])
    }

    #[inline(always)]
    pub fn with_sibling_if(mut self, has_sibling: bool) -> Self {
        self.0[3] |= u64::from(has_sibling) << SIBLING_SHIFT;
        self
    }

    /// The first [`length`](Self::length) bytes are the names of its squares.
    #[inline(always)]
    pub fn text(self) -> [u8; ARC_BYTES] {
        bytemuck::cast([self.0[0].to_le(), self.0[1].to_le(), self.0[2].to_le()])
    }

    #[inline(always)]
    pub fn length(self) -> usize {
        (self.0[3] >> LENGTH_SHIFT) as usize % (1 << (SIBLING_SHIFT - LENGTH_SHIFT))
    }

    #[inline(always)]
    pub fn below(self) -> usize {
        (self.0[3] >> BELOW_SHIFT) as usize % MOST_LINES
    }

    /// The number of ways to finish a tour after it.
    #[inline(always)]
    pub fn tours(self) -> u32 {
        self.0[3] as u32
    }

    /// Whether the next arc leaves the same position.
    #[inline(always)]
    pub fn has_sibling(self) -> bool {
        self.0[3] >> SIBLING_SHIFT == 1
    }
}
