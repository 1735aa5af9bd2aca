//! Reads tours from Parquet, a few thousand rows at a time.

use std::fs::File;
use std::panic::{self, AssertUnwindSafe};

use crate::error::{Error, Result, invalid};
use crate::files::context::ensure;
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::file::reader::{FileReader, SerializedFileReader};

use super::cells::OFF_BOARD;

const VALUES_AT_ONCE: usize = 1 << 18;

pub(super) struct ParquetRows {
    file: SerializedFileReader<File>,
    /// The columns that hold steps.
    steps: Vec<usize>,
    next_row_group: usize,
    readers: Vec<ColumnReader>,
    columns: Vec<Vec<u32>>,
    next_row: usize,
}

impl ParquetRows {
    pub fn open(mut stream: impl std::io::Read, path: Option<&std::path::Path>) -> Result<Self> {
        // Parquet is read from its end, so a pipe must be stored first.
        let file = match path {
            Some(path) => File::open(path)?,
            None => tempfile::tempfile()
                .and_then(|mut file| std::io::copy(&mut stream, &mut file).map(|_| file))?,
        };
        let file = guarded(|| SerializedFileReader::new(file).map_err(damaged))?;
        let names = file
            .metadata()
            .file_metadata()
            .schema_descr()
            .columns()
            .iter()
            .map(|column| column.name());
        let is_step = |(_, name): &(usize, &str)| {
            !["id", "index", "__index_level_0__"].contains(&&*name.to_lowercase())
        };
        let steps: Vec<usize> = names.enumerate().filter(is_step).map(|(index, _)| index).collect();
        ensure!(!steps.is_empty(), "it has no columns of steps");
        let columns = vec![Vec::new(); steps.len()];
        Ok(Self { file, steps, next_row_group: 0, readers: Vec::new(), columns, next_row: 0 })
    }

    /// Reads a tour, which is always written as indices. `None` at the end.
    pub fn next(&mut self, tour: &mut Vec<u32>) -> Result<Option<bool>> {
        if self.next_row == self.columns[0].len() && !guarded(|| self.refill())? {
            return Ok(None);
        }
        tour.extend(self.columns.iter().map(|column| column[self.next_row]));
        self.next_row += 1;
        Ok(Some(true))
    }

    fn refill(&mut self) -> Result<bool> {
        let rows = VALUES_AT_ONCE.div_ceil(self.steps.len());
        self.next_row = 0;
        self.columns.iter_mut().for_each(Vec::clear);
        loop {
            for (reader, column) in self.readers.iter_mut().zip(&mut self.columns) {
                *column = match reader {
                    ColumnReader::Int32ColumnReader(reader) => read(reader, rows)?,
                    ColumnReader::Int64ColumnReader(reader) => read(reader, rows)?,
                    _ => invalid!("every column must hold integers, one column for each step"),
                };
            }
            let found = self.columns[0].len();
            ensure!(
                self.columns.iter().all(|column| column.len() == found),
                "its columns differ in length"
            );
            if found > 0 || self.next_row_group == self.file.num_row_groups() {
                return Ok(found > 0);
            }
            let group = self.file.get_row_group(self.next_row_group).map_err(damaged)?;
            self.readers = self
                .steps
                .iter()
                .map(|&step| group.get_column_reader(step))
                .collect::<Result<_, _>>()
                .map_err(damaged)?;
            self.next_row_group += 1;
        }
    }
}

fn read<T: DataType<T: TryInto<u32>>>(
    reader: &mut ColumnReaderImpl<T>,
    rows: usize,
) -> Result<Vec<u32>> {
    let mut values = Vec::new();
    let (records, found, _) = reader
        .read_records(rows, Some(&mut Vec::new()), Some(&mut Vec::new()), &mut values)
        .map_err(damaged)?;
    ensure!(found == records, "every cell must hold one integer, but some are empty or hold lists");
    Ok(values.into_iter().map(|value| value.try_into().unwrap_or(OFF_BOARD)).collect())
}

/// The Parquet decoder panics on some damaged files.
fn guarded<T>(decode: impl FnOnce() -> Result<T>) -> Result<T> {
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let outcome = panic::catch_unwind(AssertUnwindSafe(decode));
    panic::set_hook(hook);
    outcome.unwrap_or_else(|_| invalid!("the Parquet data is damaged"))
}

fn damaged(error: parquet::errors::ParquetError) -> Error {
    Error::Invalid(error.to_string())
}
