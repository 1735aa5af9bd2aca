//! Turns batches of tours into bytes. This is the part of writing that runs on the workers.

use std::io::Write;
use std::path::Path;

use anyhow::{Result, ensure};
use ktour::Board;
use serde::{Deserialize, Serialize};

use crate::cli::output::choose_format;

/// Neighbouring rows are so alike that higher levels gain little.
const ZSTD_LEVEL: i32 = 3;
const GZIP_LEVEL: u32 = 2;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Csv,
    #[value(name = "csv.gz", alias = "gz")]
    #[serde(rename = "csv.gz")]
    Gzip,
    #[value(name = "csv.zst", alias = "zst")]
    #[serde(rename = "csv.zst")]
    Zstd,
    Parquet,
}

impl Format {
    pub fn choose(asked: Option<Self>, path: Option<&Path>) -> Result<Self> {
        let known = [
            ("csv", Self::Csv),
            ("gz", Self::Gzip),
            ("zst", Self::Zstd),
            ("parquet", Self::Parquet),
        ];
        choose_format(asked, path, &known)
    }
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Notation {
    Index,
    Algebraic,
}

/// A square's name and a comma, then padding, then their length. It is copied whole.
type Cell = [u8; 16];

pub struct Encoding {
    pub format: Format,
    pub notation: Notation,
    pub steps: usize,
    cells: Vec<Cell>,
    longest_cell: usize,
}

impl Encoding {
    pub fn new(board: &Board, format: Format, notation: Notation) -> Result<Self> {
        ensure!(
            format != Format::Parquet || notation == Notation::Index,
            "Parquet columns are integers: leave out --notation algebraic, or write CSV"
        );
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
        let cells: Vec<Cell> = (0..(board.rows() * board.columns()) as u32).map(cell).collect();
        let longest_cell = cells.iter().map(|cell| usize::from(cell[15])).max().unwrap_or(0);
        Ok(Self { format, notation, steps: board.square_count(), cells, longest_cell })
    }

    /// The length of a row of plain CSV, on a board without holes.
    pub fn row_bytes(&self) -> f64 {
        self.cells.iter().map(|cell| f64::from(cell[15])).sum()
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
        let (mut text, mut end) = (vec![0; tours.len() * self.longest_cell + size_of::<Cell>()], 0);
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

    /// Each batch is a gzip member or a zstd frame of its own. Those may simply be joined.
    fn compressor(&self) -> Box<dyn FnMut(Vec<u8>) -> Vec<u8>> {
        const IN_MEMORY: &str = "compressing in memory cannot fail";
        match self.format {
            Format::Csv | Format::Parquet => Box::new(|text| text),
            Format::Gzip => Box::new(|text| {
                let mut member =
                    flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::new(GZIP_LEVEL));
                member.write_all(&text).and_then(|()| member.finish()).expect(IN_MEMORY)
            }),
            Format::Zstd => {
                let mut compressor = zstd::bulk::Compressor::new(ZSTD_LEVEL).expect(IN_MEMORY);
                compressor.include_checksum(true).expect(IN_MEMORY);
                Box::new(move |text| {
                    let mut frame = compressor.compress(&text).expect(IN_MEMORY);
                    frame.shrink_to_fit();
                    frame
                })
            }
        }
    }
}
