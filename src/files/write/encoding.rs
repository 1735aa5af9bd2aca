//! Turns batches of tours into bytes. This is the part of writing that runs on the workers.

use std::io::Write;

use super::compress::{Compressor, compressor};
use crate::board::Board;
use crate::error::Result;
use crate::files::context::ensure;
use crate::files::format::{Format, Notation};

/// A square's name and a comma, then padding, then their length. It is copied whole.
type PaddedName = [u8; 16];

/// The names of two squares, each with its comma, and in the last byte their length.
type PaddedPair = [u8; 8];
/// A board of up to so many cells has a table of those, which halves the work of a row.
const MOST_PAIRED_CELLS: usize = 128;

pub(super) struct Encoding {
    pub format: Format,
    pub notation: Notation,
    pub steps: usize,
    cells: Vec<PaddedName>,
    pairs: Vec<PaddedPair>,
    longest_cell: usize,
    /// A graph's names, which may be of any length, in place of `cells`.
    names: Option<Vec<String>>,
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
        let network = board.network.as_ref().filter(|_| notation != Notation::Index);
        let names = network.map(|network| {
            Vec::from_iter((0..network.names.len() as u32).map(|vertex| network.written(vertex)))
        });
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
        let cells: Vec<PaddedName> = (0..(board.rows() * board.columns()) as u32)
            .filter(|_| format.has_notations() && names.is_none())
            .map(cell)
            .collect();
        let longest_cell = cells.iter().map(|cell| usize::from(cell[15])).max().unwrap_or(0);
        Ok(Self {
            format,
            notation,
            steps: board.square_count(),
            pairs: if cells.len() <= MOST_PAIRED_CELLS && 2 * longest_cell < size_of::<PaddedPair>()
            {
                pairs_of(&cells)
            } else {
                Vec::new()
            },
            cells,
            longest_cell,
            names,
            board: board.clone(),
        })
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
        let (mut compress, index_bytes) = (self.compressor(), self.index_bytes());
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
            _ => compress(self.rows(tours)),
        }
    }

    fn rows(&self, tours: &[u32]) -> Vec<u8> {
        if let Some(names) = &self.names {
            let row = |tour: &[u32]| {
                Vec::from_iter(tour.iter().map(|&vertex| &*names[vertex as usize])).join(",") + "\n"
            };
            return tours.chunks_exact(self.steps).map(row).collect::<String>().into_bytes();
        }
        let mut bytes = vec![0; tours.len() * self.longest_cell + size_of::<PaddedName>()];
        let cells = &self.cells[..];
        let pairs = &self.pairs[..];
        let text = &mut bytes[..];
        let mut end = 0;
        for tour in tours.chunks_exact(self.steps) {
            let (paired, single) =
                if pairs.is_empty() { (&[][..], tour) } else { tour.as_chunks() };
            for &[first, second] in paired {
                let pair =
                    u64::from_le_bytes(pairs[first as usize * cells.len() + second as usize]);
                text[end..end + 8].copy_from_slice(&pair.to_le_bytes());
                end += (pair >> 56) as usize;
            }
            for &square in single {
                let cell = &cells[square as usize];
                text[end..end + cell.len()].copy_from_slice(cell);
                end += usize::from(cell[15]);
            }
            text[end - 1] = b'\n';
        }
        bytes.truncate(end);
        bytes
    }

    fn compressor(&self) -> Compressor {
        compressor(self.format).expect("one was made for this format before")
    }
}

fn pairs_of(cells: &[PaddedName]) -> Vec<PaddedPair> {
    let pair = |cells: [&PaddedName; 2]| {
        let mut pair = [cells[0][15] + cells[1][15]; 8];
        let letters = cells.into_iter().flat_map(|cell| &cell[..cell[15].into()]);
        pair.iter_mut().zip(letters).for_each(|(byte, &letter)| *byte = letter);
        pair
    };
    cells.iter().flat_map(|first| cells.iter().map(move |second| pair([first, second]))).collect()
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
