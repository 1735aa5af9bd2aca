//! Reads a NumPy array of tours, a few thousand at a time.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};

use super::Layout;
use super::record::{INDEX_BITS, Record, Value};
use super::text::Next;
use crate::base::error::{Error, Result, invalid};
use crate::formats::files::context::ensure;
use crate::model::board::Board;

const BYTES_AT_ONCE: usize = 1 << 21;

pub(super) struct NpyRecords {
    pub layout: Layout,
    /// Whether the array has no rows, but is as wide as a tour of this board.
    pub is_empty_list: bool,
    file: File,
    data_start: u64,
    kind: TypeChar,
    value_bytes: usize,
    is_big_endian: bool,
    /// Whether the first axis varies fastest, as in arrays that come from pandas.
    is_fortran: bool,
    tours: u64,
    /// The shape of one tour.
    shape: (usize, usize),
    /// Some tours, as they lie in the file, and their numbers.
    batch: Vec<u8>,
    held: std::ops::Range<u64>,
    next: u64,
}

impl NpyRecords {
    pub fn new(mut file: File, board: &Board) -> Result<Self> {
        let mut lead = [0; 12];
        let length = file.metadata()?.len();
        file.read_exact(&mut lead).and_then(|()| file.rewind())?;
        // The library sets aside as much as the header claims to need. NumPy itself stops at 10,000.
        ensure!(lead[6] == 1 || lead[10..] == [0, 0], "its header is damaged");
        let header = super::guard::guarded("NumPy", || {
            NpyHeader::from_reader(&file).map_err(|error| Error::Invalid(error.to_string()))
        })?;
        let DType::Plain(number) = header.dtype() else {
            invalid!("it must be an array of numbers")
        };
        let kind = number.type_char();
        let value_bytes = number.size_field() as usize;
        ensure!(
            matches!(
                (kind, value_bytes),
                (TypeChar::Int | TypeChar::Uint, 1 | 2 | 4 | 8) | (TypeChar::Float, 4 | 8)
            ),
            "it must be an array of numbers, but holds {number}"
        );
        let steps = board.square_count() as u64;
        let grid = [board.rows() as u64, board.columns() as u64];
        let (layout, tours, shape) = match *header.shape() {
            [length] => (Layout::Indices, 1, (length, 1)),
            [tours, length] if length == steps => (Layout::Indices, tours, (length, 1)),
            [rows, columns] if [rows, columns] == grid => (Layout::Grid, 1, (rows, columns)),
            [length, 2] => (Layout::Pairs, 1, (length, 2)),
            [tours, length] => (Layout::Indices, tours, (length, 1)),
            [tours, rows, columns] if [rows, columns] == grid => {
                (Layout::Grid, tours, (rows, columns))
            }
            [tours, length, 2] => (Layout::Pairs, tours, (length, 2)),
            ref shape => {
                invalid!("its shape {shape:?} holds neither tours nor grids of the {board} board")
            }
        };
        let values = shape.0.saturating_mul(shape.1);
        ensure!(
            (1..=4 * grid[0] * grid[1] + 16).contains(&values),
            "its rows of {values} numbers are no tours of the {board} board"
        );
        let data_start = file.stream_position()?;
        let bytes = (values * value_bytes as u64).saturating_mul(tours);
        ensure!(length - data_start >= bytes, "it is cut off: its header promises {tours} tours");
        ensure!(
            length - data_start == bytes,
            "it has more data than its header says, such as a second array"
        );
        Ok(Self {
            layout,
            is_empty_list: tours == 0 && values == steps,
            file,
            data_start,
            kind,
            value_bytes,
            is_big_endian: number.endianness() == Endianness::Big,
            is_fortran: header.order() == Order::Fortran,
            tours,
            shape: (shape.0 as usize, shape.1 as usize),
            batch: Vec::new(),
            held: 0..0,
            next: 0,
        })
    }

    /// With `plain`, a row of nothing but indices may go straight there.
    pub fn next(&mut self, plain: Option<&mut Vec<u32>>) -> Result<Next> {
        if self.next == self.tours {
            return Ok(Next::End);
        }
        if self.next == self.held.end {
            self.refill()?;
        }
        let is_plain = plain.is_some_and(|tour| self.copy_indices(tour));
        let next = if is_plain { Next::Plain(0) } else { Next::Record(self.record().into()) };
        self.next += 1;
        Ok(next)
    }

    /// Fills an empty `tour` from a row of little-endian integers, unless one is too large for an index.
    fn copy_indices(&self, tour: &mut Vec<u32>) -> bool {
        if self.is_fortran || self.is_big_endian || self.kind == TypeChar::Float {
            return false;
        }
        let row_bytes = self.shape.0 * self.shape.1 * self.value_bytes;
        let row = &self.batch[(self.next - self.held.start) as usize * row_bytes..][..row_bytes];
        let all_bits = match self.value_bytes {
            1 => widen::<1>(row, tour),
            2 => widen::<2>(row, tour),
            4 => widen::<4>(row, tour),
            _ => widen::<8>(row, tour),
        };
        let bits = 8 * self.value_bytes - usize::from(self.kind == TypeChar::Int);
        let are_indices = all_bits >> bits.min(INDEX_BITS) == 0;
        if !are_indices {
            tour.clear();
        }
        are_indices
    }

    fn record(&self) -> Record {
        let (rows, columns) = self.shape;
        let tour = (self.next - self.held.start) as usize;
        let held = (self.held.end - self.held.start) as usize;
        let place = |cell: usize| match self.is_fortran {
            true => tour + held * (cell / columns + rows * (cell % columns)),
            false => tour * rows * columns + cell,
        };
        let bytes = |cell| &self.batch[place(cell) * self.value_bytes..][..self.value_bytes];
        let mut record =
            Record::of((0..rows * columns).map(|cell| self.value(bytes(cell))).collect());
        if record.values.contains(&Value::Word) {
            record.complaint = Some("a cell is not a whole number".to_owned());
        }
        record
    }

    fn refill(&mut self) -> std::io::Result<()> {
        let cells = self.shape.0 * self.shape.1;
        let size = self.value_bytes as u64;
        let held =
            (self.tours - self.next).min(BYTES_AT_ONCE.div_ceil(cells * self.value_bytes) as u64);
        self.held = self.next..self.next + held;
        self.batch.resize((held * size) as usize * cells, 0);
        if !self.is_fortran {
            return self.file.read_exact(&mut self.batch);
        }
        for (cell, part) in (0..).zip(self.batch.chunks_exact_mut((held * size) as usize)) {
            self.file
                .seek(SeekFrom::Start(self.data_start + (cell * self.tours + self.next) * size))?;
            self.file.read_exact(part)?;
        }
        Ok(())
    }

    fn value(&self, bytes: &[u8]) -> Value {
        let push = |word: u64, &byte: &u8| word << 8 | u64::from(byte);
        let word = if self.is_big_endian {
            bytes.iter().fold(0, push)
        } else {
            bytes.iter().rev().fold(0, push)
        };
        let unused_bits = 64 - 8 * bytes.len();
        match (self.kind, bytes.len()) {
            (TypeChar::Float, 4) => Value::of_float(f32::from_bits(word as u32).into()),
            (TypeChar::Float, _) => Value::of_float(f64::from_bits(word)),
            // Shifting up and back copies the sign: the byte 0xff becomes -1.
            (TypeChar::Int, _) => Value::Number((word << unused_bits) as i64 >> unused_bits),
            _ => Value::Number(word.try_into().unwrap_or(i64::MAX)),
        }
    }
}

/// Adds integers of `N` bytes to a tour, and returns every bit that any of them has.
fn widen<const N: usize>(row: &[u8], tour: &mut Vec<u32>) -> u64 {
    let words = row.as_chunks::<N>().0.iter().map(|bytes| {
        let mut word = [0; 8];
        word[..N].copy_from_slice(bytes);
        u64::from_le_bytes(word)
    });
    tour.extend(words.clone().map(|word| word as u32));
    words.fold(0, |all, word| all | word)
}
