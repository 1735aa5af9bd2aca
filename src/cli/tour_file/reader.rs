//! Opens a file of tours in any format, which its first bytes tell.

use std::fs::File;
use std::io::{BufReader, Cursor, Read};
use std::path::Path;

use anyhow::{Context, Result};
use encoding_rs_io::DecodeReaderBytes;
use ktour::Query;

use super::cells::Base;
use super::parquet_in::ParquetRows;
use super::text_in::TextRows;
use crate::cli::{input, stop};

pub struct TourReader<'a> {
    query: &'a Query,
    name: String,
    source: Source<'a>,
    base: Option<Base>,
    /// The number of tours read so far.
    pub rows: u64,
}

enum Source<'a> {
    Text(Box<TextRows<'a>>),
    Parquet(Box<ParquetRows>),
}

impl<'a> TourReader<'a> {
    pub fn open(path: &Path, query: &'a Query) -> Result<Self> {
        let file = Some(path).filter(|path| !input::is_standard(path) && path.is_file());
        Self::new(input::name(path), input::open(path)?, file, query)
    }

    /// Reads `stream`, which has the contents of `file` if there is one.
    pub fn new(
        name: String,
        mut stream: Box<dyn Read>,
        file: Option<&Path>,
        query: &'a Query,
    ) -> Result<Self> {
        let open = || -> Result<Source> {
            let mut magic = Vec::new();
            stream.by_ref().take(4).read_to_end(&mut magic)?;
            let mut stream = Cursor::new(magic.clone()).chain(stream);
            let bytes: Box<dyn Read> = match (&magic[..], file) {
                ([0x1f, 0x8b, ..], _) => Box::new(flate2::read::MultiGzDecoder::new(stream)),
                ([0x28, 0xb5, 0x2f, 0xfd], _) => Box::new(zstd::Decoder::new(stream)?),
                (b"PAR1", Some(file)) => {
                    return Ok(Source::Parquet(Box::new(ParquetRows::new(File::open(file)?)?)));
                }
                (b"PAR1", None) => {
                    // Parquet is read from its end, so a pipe must be stored first.
                    let mut file = tempfile::tempfile()?;
                    std::io::copy(&mut stream, &mut file)?;
                    return Ok(Source::Parquet(Box::new(ParquetRows::new(file)?)));
                }
                _ => Box::new(stream),
            };
            let text = BufReader::with_capacity(1 << 16, DecodeReaderBytes::new(bytes));
            Ok(Source::Text(Box::new(TextRows::new(Box::new(text), query))))
        };
        let source = open().with_context(|| name.clone())?;
        Ok(Self { query, name, source, base: None, rows: 0 })
    }

    /// Reads the next tour, unchecked, into `tour`. Returns `false` at the end.
    pub fn next(&mut self, tour: &mut Vec<u32>) -> Result<bool> {
        if self.rows.is_multiple_of(64) {
            stop::check()?;
        }
        tour.clear();
        let found = match &mut self.source {
            Source::Text(rows) => rows.next(tour),
            Source::Parquet(rows) => rows.next(tour),
        };
        let Some(may_count_from_1) = found.with_context(|| self.name.clone())? else {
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

    pub fn counts_from_1(&self) -> bool {
        self.base == Some(Base::One)
    }

    /// Where the last tour stood, for messages.
    pub fn place(&self) -> String {
        match &self.source {
            Source::Text(rows) => {
                format!("{}: row {} (line {})", self.name, self.rows, rows.line_number)
            }
            Source::Parquet(_) => format!("{}: row {}", self.name, self.rows),
        }
    }
}
