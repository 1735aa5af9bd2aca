//! Opens a file of tours in any format, which its first bytes tell.

mod cells;
#[cfg(feature = "parquet")]
mod parquet;
mod text;

use std::io::{BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytes;

use self::cells::Base;
use self::text::TextRows;
use super::context::Context;
use super::input::Input;
use crate::error::Result;
use crate::query::Query;

/// Reads the tours of a file in any format. It does not check them.
pub struct TourReader<'a> {
    pub(super) query: &'a Query,
    name: String,
    pub(super) path: Option<PathBuf>,
    source: Source<'a>,
    base: Option<Base>,
    rows: u64,
}

enum Source<'a> {
    Text(Box<TextRows<'a>>),
    #[cfg(feature = "parquet")]
    Parquet(Box<parquet::ParquetRows>),
}

impl<'a> Source<'a> {
    fn open(
        mut stream: Box<dyn Read + Send>,
        path: Option<&Path>,
        query: &'a Query,
    ) -> Result<Self> {
        let mut magic = Vec::new();
        stream.by_ref().take(4).read_to_end(&mut magic)?;
        let stream = Cursor::new(magic.clone()).chain(stream);
        let bytes: Box<dyn Read> = match (&magic[..], path) {
            #[cfg(feature = "gzip")]
            ([0x1f, 0x8b, ..], _) => Box::new(flate2::read::MultiGzDecoder::new(stream)),
            #[cfg(feature = "zstd")]
            ([0x28, 0xb5, 0x2f, 0xfd], _) => Box::new(zstd::Decoder::new(stream)?),
            #[cfg(feature = "parquet")]
            (b"PAR1", _) => {
                return Ok(Self::Parquet(Box::new(parquet::ParquetRows::open(stream, path)?)));
            }
            _ => Box::new(stream),
        };
        let text = BufReader::with_capacity(1 << 16, DecodeReaderBytes::new(bytes));
        Ok(Self::Text(Box::new(TextRows::new(Box::new(text), query))))
    }
}

impl<'a> TourReader<'a> {
    /// Opens a file.
    pub fn open(path: impl AsRef<Path>, query: &'a Query) -> Result<Self> {
        Self::new(Input::open(path)?, query)
    }

    /// Reads any input.
    pub fn new(input: Input, query: &'a Query) -> Result<Self> {
        let Input { name, stream, path } = input;
        let source = Source::open(stream, path.as_deref(), query).context(|| &name)?;
        Ok(Self { query, name, path, source, base: None, rows: 0 })
    }

    /// Reads the next tour into `tour`. Returns `false` at the end.
    pub fn read(&mut self, tour: &mut Vec<u32>) -> Result<bool> {
        tour.clear();
        let found = match &mut self.source {
            Source::Text(rows) => rows.next(tour),
            #[cfg(feature = "parquet")]
            Source::Parquet(rows) => rows.next(tour),
        };
        let Some(may_count_from_1) = found.context(|| &self.name)? else {
            return Ok(false);
        };
        if may_count_from_1
            && *self.base.get_or_insert_with(|| Base::of(tour, self.query.board())) == Base::One
        {
            tour.iter_mut().for_each(|index| *index = index.wrapping_sub(1));
        }
        self.rows += 1;
        Ok(true)
    }

    /// The number of tours read so far.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// Whether indices are read as counted from 1.
    pub fn counts_from_1(&self) -> bool {
        self.base == Some(Base::One)
    }

    /// Where the last tour stood, for messages.
    pub fn place(&self) -> String {
        match &self.source {
            Source::Text(rows) => {
                format!("{}: row {} (line {})", self.name, self.rows, rows.line_number)
            }
            #[cfg(feature = "parquet")]
            Source::Parquet(_) => format!("{}: row {}", self.name, self.rows),
        }
    }
}

impl Iterator for TourReader<'_> {
    type Item = Result<Vec<u32>>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut tour = Vec::new();
        self.read(&mut tour).map(|is_read| is_read.then_some(tour)).transpose()
    }
}
