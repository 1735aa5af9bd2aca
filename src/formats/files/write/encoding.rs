//! Turns batches of tours into bytes. This is the part of writing that runs on the workers.

use std::io::Write;

use super::compress::{Compressor, compressor};
use super::csv_rows::CsvRows;
use super::grid_rows::GridRows;
use crate::base::error::Result;
use crate::formats::files::context::ensure;
use crate::formats::files::format::{Format, Notation};
use crate::jobs::list::{Encode, Encoder, Finisher};
use crate::model::board::Board;

pub(crate) struct Encoding {
    pub format: Format,
    pub notation: Notation,
    pub steps: usize,
    rows: Option<CsvRows>,
    grids: Option<GridRows>,
    index_bytes: usize,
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
        let rows = match (format, notation) {
            (Format::Jsonl, Notation::Algebraic) => Some(CsvRows::of_json_strings(board)),
            _ => format.has_notations().then(|| CsvRows::new(board, notation)),
        };
        let grids = (format == Format::Grid).then(|| GridRows::new(board));
        let (steps, index_bytes) = (board.square_count(), board.index_bytes());
        Ok(Self { format, notation, steps, rows, grids, index_bytes })
    }

    /// The bytes of the narrowest unsigned type that holds every index.
    pub fn index_bytes(&self) -> usize {
        self.index_bytes
    }

    /// A batch as it is written at the start of a file. Each grid is encoded after an empty line,
    /// which the first does without.
    pub fn first<'a>(&self, batch: &'a [u8]) -> &'a [u8] {
        if self.format == Format::Grid { batch.get(1..).unwrap_or_default() } else { batch }
    }

    /// The first bytes of a text file.
    pub fn header(&self) -> Vec<u8> {
        if matches!(self.format, Format::Grid | Format::Jsonl) {
            return Vec::new();
        }
        let mut header = Vec::new();
        for step in 1..=self.steps {
            let _ = write!(header, "step_{step}{}", if step < self.steps { ',' } else { '\n' });
        }
        self.compressor()(header)
    }

    fn compressor(&self) -> Compressor {
        compressor(self.format).expect("one was made for this format before")
    }
}

/// For Parquet the bytes are the batch's columns, as little-endian integers of the narrowest type.
impl Encode for Encoding {
    fn encoder(&self) -> Encoder<'_> {
        let mut finish = self.finisher();
        Box::new(move |tours| {
            finish(match &self.rows {
                Some(rows) => rows.text(tours),
                None if let Some(grids) = &self.grids => grids.text(tours),
                None => narrowed(tours, self.index_bytes()),
            })
        })
    }

    fn names(&self, squares: &[u32]) -> Option<(Vec<Vec<u8>>, Option<u8>)> {
        let squares = squares.iter();
        match &self.rows {
            Some(rows) => Some((squares.map(|&square| rows.cell(square)).collect(), Some(b'\n'))),
            None if self.format == Format::Grid => None,
            None => Some((
                squares.map(|&square| narrowed(&[square], self.index_bytes())).collect(),
                None,
            )),
        }
    }

    fn finisher(&self) -> Finisher<'_> {
        match (self.format, self.index_bytes()) {
            (Format::Parquet, 1) => Box::new(|rows| byte_columns(&rows, self.steps)),
            (Format::Parquet, width) => Box::new(move |rows| columns(&rows, self.steps, width)),
            (Format::Jsonl, _) => Box::new(|rows| json_lines(&rows)),
            _ => self.compressor(),
        }
    }
}

/// For rows whose cells are values of JSON.
fn json_lines(rows: &[u8]) -> Vec<u8> {
    let mut lines = Vec::with_capacity(rows.len() + rows.len() / 4);
    let mut start = 0;
    for end in memchr::memchr_iter(b'\n', rows) {
        for part in [b"{\"tour\":[", &rows[start..end], b"]}\n"] {
            lines.extend_from_slice(part);
        }
        start = end + 1;
    }
    lines
}

/// The columns of some rows, one after another, for indices of `width` bytes.
fn columns(rows: &[u8], steps: usize, width: usize) -> Vec<u8> {
    let mut columns = Vec::with_capacity(rows.len());
    for step in 0..steps {
        for row in rows.chunks_exact(steps * width) {
            columns.extend(row[step * width..][..width].iter().copied());
        }
    }
    columns
}

/// The same for a board whose indices fit a byte.
fn byte_columns(tours: &[u8], steps: usize) -> Vec<u8> {
    let rows = tours.len() / steps;
    let mut columns = vec![0; tours.len()];
    let groups = tours.chunks_exact(8 * steps);
    let rest = rows % 8;
    // Eight rows at a time, so that each column is written a word at a time.
    for (group, tours) in groups.enumerate() {
        let tours: [&[u8]; 8] = std::array::from_fn(|row| &tours[row * steps..][..steps]);
        for (step, column) in (0..steps).zip(columns.chunks_exact_mut(rows)) {
            column[8 * group..][..8].copy_from_slice(&tours.map(|tour| tour[step]));
        }
    }
    for row in rows - rest..rows {
        (0..steps).for_each(|step| columns[step * rows + row] = tours[row * steps + step]);
    }
    columns
}

/// Each index cut to its lowest bytes.
fn narrowed(indices: &[u32], width: usize) -> Vec<u8> {
    match width {
        1 => indices.iter().map(|&index| index as u8).collect(),
        2 => indices.iter().flat_map(|&index| (index as u16).to_le_bytes()).collect(),
        _ => indices.iter().flat_map(|index| index.to_le_bytes()).collect(),
    }
}
