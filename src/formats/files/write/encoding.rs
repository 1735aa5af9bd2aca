//! Turns batches of tours into bytes. This is the part of writing that runs on the workers.

use std::io::Write;

use super::compress::{Compressor, compressor};
use super::csv_rows::CsvRows;
use crate::base::error::Result;
use crate::formats::files::context::ensure;
use crate::formats::files::format::{Format, Notation};
use crate::model::board::Board;

pub(crate) struct Encoding {
    pub format: Format,
    pub notation: Notation,
    pub steps: usize,
    rows: Option<CsvRows>,
    board: Board,
}

impl Encoding {
    pub fn new(board: &Board, format: Format, notation: Notation) -> Result<Self> {
        ensure!(
            format.has_notations() || notation == Notation::Index,
            "Parquet, .npy and grids hold integers: leave out `notation=algebraic`, or write CSV"
        );
        ensure!(
            notation == Notation::Index || board.layers().is_none(),
            "the squares of a box have no algebraic names: leave out `notation`"
        );
        ensure!(format != Format::Grid || !board.is_graph(), "a graph has no grid: write CSV");
        drop(compressor(format)?);
        let rows = format.has_notations().then(|| CsvRows::new(board, notation));
        Ok(Self { format, notation, steps: board.square_count(), rows, board: board.clone() })
    }

    /// The bytes of the narrowest unsigned type that holds every index.
    pub fn index_bytes(&self) -> usize {
        self.board.index_bytes()
    }

    /// A batch as it is written at the start of a file. Each grid is encoded after an empty line,
    /// which the first does without.
    pub fn first<'a>(&self, batch: &'a [u8]) -> &'a [u8] {
        if self.format == Format::Grid { batch.get(1..).unwrap_or_default() } else { batch }
    }

    /// The first bytes of a text file.
    pub fn header(&self) -> Vec<u8> {
        if self.format == Format::Grid {
            return Vec::new();
        }
        let mut header = Vec::new();
        for step in 1..=self.steps {
            let _ = write!(header, "step_{step}{}", if step < self.steps { ',' } else { '\n' });
        }
        self.compressor()(header)
    }

    /// A function from tours laid end to end to their bytes. For Parquet these are the batch's
    /// columns, as little-endian integers of the narrowest type.
    pub fn encoder(&self) -> impl FnMut(&[u32]) -> Vec<u8> {
        let mut compress = self.compressor();
        let index_bytes = self.index_bytes();
        move |tours| match self.format {
            Format::Parquet if index_bytes == 1 => byte_columns(tours, self.steps),
            Format::Parquet => {
                let column = |step| tours.iter().skip(step).step_by(self.steps);
                narrowed((0..self.steps).map(column), tours.len(), index_bytes)
            }
            Format::Npy => narrowed([tours.iter()].into_iter(), tours.len(), index_bytes),
            Format::Grid => {
                let grids = tours
                    .chunks_exact(self.steps)
                    .map(|tour| "\n".to_owned() + &self.board.numbered(tour));
                grids.collect::<String>().into_bytes()
            }
            _ => compress(self.rows.as_ref().expect("the other formats are CSV").text(tours)),
        }
    }

    fn compressor(&self) -> Compressor {
        compressor(self.format).expect("one was made for this format before")
    }
}

/// The columns of some tours, one after another, for a board whose indices fit a byte.
fn byte_columns(tours: &[u32], steps: usize) -> Vec<u8> {
    let rows = tours.len() / steps;
    let mut columns = vec![0; tours.len()];
    let groups = tours.chunks_exact(8 * steps);
    let rest = rows % 8;
    // Eight rows at a time, so that each column is written a word at a time.
    for (group, tours) in groups.enumerate() {
        let tours: [&[u32]; 8] = std::array::from_fn(|row| &tours[row * steps..][..steps]);
        for (step, column) in (0..steps).zip(columns.chunks_exact_mut(rows)) {
            column[8 * group..][..8].copy_from_slice(&tours.map(|tour| tour[step] as u8));
        }
    }
    for row in rows - rest..rows {
        (0..steps).for_each(|step| columns[step * rows + row] = tours[row * steps + step] as u8);
    }
    columns
}

/// Runs of so many indices in all, each index cut to its lowest bytes.
fn narrowed<'a>(
    runs: impl Iterator<Item = impl Iterator<Item = &'a u32>>,
    indices: usize,
    index_bytes: usize,
) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(indices * index_bytes);
    for run in runs {
        match index_bytes {
            1 => bytes.extend(run.map(|&index| index as u8)),
            _ => run.for_each(|index| bytes.extend(&index.to_le_bytes()[..index_bytes])),
        }
    }
    bytes
}
