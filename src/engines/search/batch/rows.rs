//! Reads any stretch of a list off its arcs.
//!
//! All rows have the same length, and an arc knows its number of tours. So it is known where in the output each arc
//! belongs, and the arcs can be followed in any order, without waiting for memory. A row first gets only what it does
//! not share with the row before it. One more pass fills in the rest.

use std::hint::select_unpredictable;
use std::ops::Range;

use prefetch_index::prefetch_index;

use super::arcs::{ARC_BYTES, ARCS_PER_LINE, ArcLine, TextArc};
use super::spelling::Spelling;
use crate::base::lanes::{Instructions, OnLanes, Register};

/// The rows that are put together at once stay in a core's own cache.
const BYTES_PER_BLOCK: usize = 256 << 10;
/// Those that are finished at once stay in its first cache.
const ROWS_PER_FINISH: usize = 32;
/// Rows are finished in columns of this many bytes, which fit the registers.
const COLUMN: usize = 64;

/// A subtree that has tours.
pub(super) struct Opening {
    pub prefix: Vec<u32>,
    /// It begins with the last square of the prefix.
    pub arc: TextArc,
    pub tours_before: u32,
}

/// All the tours of some subtrees, numbered from 0 in list order.
pub(crate) struct TourGraph<'a> {
    pub spelling: &'a Spelling,
    pub(super) openings: Vec<Opening>,
    pub(super) arcs: &'a [ArcLine],
    pub tours: u32,
}

/// A line of arcs that has yet to be written, with the number of its first tour and its place in that tour's row.
#[derive(Clone, Copy, Default)]
struct Pending {
    line: u32,
    tour: u32,
    offset: u32,
}

impl Pending {
    /// What follows an arc that is written at `offset`.
    #[inline(always)]
    fn below(arc: TextArc, tour: u32, offset: u32) -> Self {
        Self { line: arc.below() as u32, tour, offset: offset + arc.length() as u32 }
    }
}

/// One thread's space for reading rows.
pub(crate) struct RowReader<'a> {
    graph: &'a TourGraph<'a>,
    /// For each row of a block, how many bytes it shares with the one before, and its own bytes after those.
    shared: Vec<u32>,
    own: Vec<u8>,
    stride: usize,
    pending: Vec<Pending>,

    later: Vec<Pending>,
    instructions: Instructions,
}

impl<'a> RowReader<'a> {
    pub fn new(graph: &'a TourGraph<'a>) -> Self {
        let stride = (graph.spelling.row_bytes + ARC_BYTES).next_multiple_of(COLUMN);
        let rows = (BYTES_PER_BLOCK / stride).min(graph.tours as usize);
        let own = vec![0; (rows + 1) * stride];
        Self {
            graph,
            shared: vec![0; rows + 1],
            own,
            stride,
            pending: Vec::new(),

            later: Vec::new(),
            instructions: Instructions::best(),
        }
    }

    /// Replaces `text` by the rows of these tours, end to end.
    pub fn read(&mut self, tours: Range<u32>, text: &mut Vec<u8>) {
        let row_bytes = self.graph.spelling.row_bytes;
        let rows_per_block = self.shared.len() - 1;
        text.resize(tours.len() * row_bytes + COLUMN, 0);
        for first in tours.clone().step_by(rows_per_block) {
            let block = first..tours.end.min(first.saturating_add(rows_per_block as u32));
            let start = (first - tours.start) as usize * row_bytes;
            self.instructions.run(BlockReading { reader: self, block, text: &mut text[start..] });
        }
        text.truncate(text.len() - COLUMN);
    }

    /// Writes the prefixes of a block. Returns the number of arcs that are then pending.
    fn begin_subtrees(&mut self, block: &Range<u32>) -> usize {
        let TourGraph { spelling, openings, .. } = self.graph;
        let after = |tour: u32| openings.partition_point(|opening| opening.tours_before <= tour);
        let openings = &openings[after(block.start) - 1..after(block.end - 1)];
        self.pending.resize(self.pending.len().max(openings.len()), Pending::default());
        let mut count = 0;
        for &Opening { ref prefix, arc, tours_before: tour } in openings {
            let row = tour.saturating_sub(block.start) as usize;
            let own = &mut self.own[row * self.stride..];
            let mut offset = 0;
            for name in prefix[..prefix.len() - 1].iter().map(|&at| spelling.names[at as usize]) {
                own[offset..][..8].copy_from_slice(&name.padded());
                offset += name.length();
            }
            own[offset..][..ARC_BYTES].copy_from_slice(&arc.text());
            self.shared[row] = 0;
            self.pending[count] = Pending::below(arc, tour, offset as u32);
            count += usize::from(arc.below() != 0);
        }
        count
    }

    /// Takes all that is pending as one round. Its arcs were asked for from memory in the round before.
    #[inline(always)]
    fn follow_arcs(&mut self, block: &Range<u32>, mut count: usize) {
        while count > 0 {
            let most = (ARCS_PER_LINE + 1) * count;
            self.later.resize(most.max(self.later.len()), Pending::default());
            count = self.write_round(block, count);
            std::mem::swap(&mut self.pending, &mut self.later);
        }
        self.shared[0] = 0;
    }

    /// Returns how many are pending for the next round. Nothing here can be predicted, so nothing branches: an arc
    /// that is not wanted goes into a spare row, and one that ends before the block into the first, to be overwritten.
    #[inline(always)]
    fn write_round(&mut self, block: &Range<u32>, count: usize) -> usize {
        let (own, shared, later) = (&mut self.own[..], &mut self.shared[..], &mut self.later[..]);
        let spare_row = shared.len() - 1;
        let mut added = 0;
        let (lines, stride) = (self.graph.arcs, self.stride);
        for &Pending { line, mut tour, offset } in &self.pending[..count] {
            let mut row = tour.saturating_sub(block.start) as usize;
            let mut is_wanted = true;
            for arc in lines[line as usize].map(TextArc) {
                prefetch_index(lines, arc.below());
                own[row * stride + offset as usize..][..ARC_BYTES].copy_from_slice(&arc.text());
                let next_tour = tour.wrapping_add(arc.tours());
                later[added] = Pending::below(arc, tour, offset);
                added += usize::from(is_wanted & (arc.below() != 0) & (next_tour > block.start));

                is_wanted &= arc.has_sibling() & (next_tour < block.end);
                tour = next_tour;
                row = select_unpredictable(
                    is_wanted,
                    tour.saturating_sub(block.start) as usize,
                    spare_row,
                );
                shared[row] = offset;
            }
            prefetch_index(lines, line as usize + usize::from(is_wanted));
            later[added] = Pending { line: line + 1, tour, offset };
            added += usize::from(is_wanted);
        }
        added
    }

    /// The last column of a row runs over into the next rows, so the first column is written last.
    #[inline(always)]
    fn finish_rows(&self, rows: Range<usize>, text: &mut [u8]) {
        /// From the right place on, this has any number of full bytes and then empty ones.
        const MASKS: [[u8; COLUMN]; 2] = [[u8::MAX; COLUMN], [0; COLUMN]];
        let &Spelling { row_bytes, ending, .. } = self.graph.spelling;
        for start in (0..row_bytes).step_by(COLUMN).rev() {
            let before = rows.start.saturating_sub(1) * row_bytes + start;
            let mut column: [u8; COLUMN] = *text[before..].first_chunk().expect("it is padded");
            for (row, &shared) in rows.clone().zip(&self.shared[rows.clone()]) {
                let kept = (shared as usize).saturating_sub(start).min(COLUMN);
                let mask = &MASKS.as_flattened()[COLUMN - kept..][..COLUMN];
                // Where all is kept, any bytes will do, and those of the first row are at hand.
                let own_row = select_unpredictable(kept == COLUMN, 0, row);
                let own = &self.own[own_row * self.stride + start..][..COLUMN];
                for byte in 0..COLUMN {
                    column[byte] = (column[byte] & mask[byte]) | (own[byte] & !mask[byte]);
                }
                text[row * row_bytes + start..][..COLUMN].copy_from_slice(&column);
            }
        }
        if let Some(ending) = ending {
            rows.for_each(|row| text[(row + 1) * row_bytes - 1] = ending);
        }
    }
}

/// The work on one block of rows.
struct BlockReading<'r, 'a> {
    reader: &'r mut RowReader<'a>,
    block: Range<u32>,
    text: &'r mut [u8],
}

impl OnLanes for BlockReading<'_, '_> {
    type Output = ();

    /// The compiler finds the widest registers for a column by itself.
    #[inline(always)]
    fn run<R: Register>(self) {
        let Self { reader, block, text } = self;
        let begun = reader.begin_subtrees(&block);
        reader.follow_arcs(&block, begun);
        for first in (0..block.len()).step_by(ROWS_PER_FINISH) {
            reader.finish_rows(first..block.len().min(first + ROWS_PER_FINISH), text);
        }
    }
}
