//! Turns batches of tours into bytes. This is the part of writing that runs on the workers.

use std::io::Write;

use super::compress::{Compressor, compressor};
use crate::board::Board;
use crate::error::Result;
use crate::files::context::ensure;
use crate::files::format::{Format, Notation};

/// A square's name and a comma, then padding, then their length. It is copied whole.
type PaddedName = [u8; 16];

pub(super) struct Encoding {
    pub format: Format,
    pub notation: Notation,
    pub steps: usize,
    cells: Vec<PaddedName>,
    longest_cell: usize,
}

impl Encoding {
    pub fn new(board: &Board, format: Format, notation: Notation) -> Result<Self> {
        ensure!(
            format != Format::Parquet || notation == Notation::Index,
            "Parquet columns are integers: leave out --notation algebraic, or write CSV"
        );
        drop(compressor(format)?);
        let cell = |index: u32| {
            let name = if notation == Notation::Index {
                index.to_string()
            } else {
                board.algebraic(index)
            } + ",";
            let mut cell = [name.len() as u8; 16];
            cell[..name.len()].copy_from_slice(name.as_bytes());
            cell
        };
        let cells: Vec<PaddedName> =
            (0..(board.rows() * board.columns()) as u32).map(cell).collect();
        let longest_cell = cells.iter().map(|cell| usize::from(cell[15])).max().unwrap_or(0);
        Ok(Self { format, notation, steps: board.square_count(), cells, longest_cell })
    }

    /// The first bytes of a CSV file.
    pub fn header(&self) -> Vec<u8> {
        let mut header = Vec::new();
        for step in 1..=self.steps {
            let _ = write!(header, "step_{step}{}", if step < self.steps { ',' } else { '\n' });
        }
        self.compressor()(header)
    }

    /// A function from tours laid end to end to their bytes. For Parquet these are the batch's
    /// columns, as little-endian 32-bit words.
    pub fn encoder(&self) -> impl FnMut(&[u32]) -> Vec<u8> {
        let mut compress = self.compressor();
        move |tours| {
            if self.format == Format::Parquet {
                self.columns(tours)
            } else {
                compress(self.rows(tours))
            }
        }
    }

    fn rows(&self, tours: &[u32]) -> Vec<u8> {
        let (mut text, mut end) =
            (vec![0; tours.len() * self.longest_cell + size_of::<PaddedName>()], 0);
        for tour in tours.chunks_exact(self.steps) {
            for &square in tour {
                let cell = &self.cells[square as usize];
                text[end..end + cell.len()].copy_from_slice(cell);
                end += usize::from(cell[15]);
            }
            text[end - 1] = b'\n';
        }
        text.truncate(end);
        text
    }

    fn columns(&self, tours: &[u32]) -> Vec<u8> {
        let mut words = Vec::with_capacity(tours.len());
        for step in 0..self.steps {
            words.extend(tours.chunks_exact(self.steps).map(|tour| tour[step].to_le_bytes()));
        }
        words.into_flattened()
    }

    fn compressor(&self) -> Compressor {
        compressor(self.format).expect("one was made for this format before")
    }
}
