//! Reads tours from Parquet: one column for each step, or one column of lists.

use std::fs::File;
use std::sync::Arc;

use num_bigint::BigInt;
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{ByteArray, DataType};
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::ColumnDescriptor;
use rayon::prelude::*;

use super::Layout;
use super::columns::step_columns;
use super::guard::guarded;
use super::record::{INDEX_BITS, Record, Value};
use super::shared_file::SharedFile;
use super::text::Next;
use crate::base::error::{Error, Result, invalid};
use crate::base::text::whole_number;
use crate::formats::files::context::ensure;
use crate::model::board::{Board, file_and_rank};

/// Each open column holds a page and a decompressor. Past this many, they are opened one at a
/// time, and again for each batch, which is then larger.
const MOST_OPEN_COLUMNS: usize = 128;
const VALUES_AT_ONCE: usize = 1 << 16;
const VALUES_AT_ONCE_IF_REOPENED: usize = 1 << 20;

pub(super) struct ParquetRecords {
    pub layout: Layout,
    pub named_steps: Option<usize>,
    /// The threads that decode the columns, if the reader was given any.
    pub pool: Option<Arc<rayon::ThreadPool>>,
    file: SerializedFileReader<SharedFile>,
    /// The columns that hold steps.
    steps: Vec<usize>,
    values_per_tour: usize,
    row_group: usize,
    rows_read_in_group: usize,
    open: Vec<ColumnReader>,
    batch: Vec<ColumnValues>,
    /// The rows of the batch, laid end to end, if it has nothing but indices.
    indices: Vec<u32>,
    next_row: usize,
}

/// Some rows of one column.
#[derive(Default)]
struct ColumnValues {
    values: Vec<Value>,
    /// In place of the values, if each row has one index.
    indices: Vec<u32>,
    /// For a column of lists, where each row begins.
    starts: Vec<usize>,
    rows: usize,
}

/// The JSON under the key `ktour`, if this is a sound file of Parquet that has it.
pub(in crate::formats::files) fn metadata_in_parquet(path: &std::path::Path) -> Option<String> {
    let file = File::open(path).ok()?;
    let file = guarded("Parquet", || Ok(SerializedFileReader::new(file).ok())).ok()??;
    let entries = file.metadata().file_metadata().key_value_metadata()?;
    entries.iter().find(|entry| entry.key == "ktour")?.value.clone()
}

impl ColumnValues {
    fn row(&self, row: usize) -> impl Iterator<Item = Value> {
        let values = match self.starts.get(row) {
            Some(&start) => {
                &self.values[start..self.starts.get(row + 1).copied().unwrap_or(self.values.len())]
            }
            None => self.values.get(row..=row).unwrap_or_default(),
        };
        let index = self.indices.get(row).map(|&index| Value::Number(index.into()));
        values.iter().copied().chain(index)
    }
}

/// Leaves `rows` empty unless every column has nothing but indices.
fn lay_out_rows(columns: &[ColumnValues], rows: &mut Vec<u32>) {
    if columns.iter().any(|column| column.indices.len() != column.rows) {
        return rows.clear();
    }
    rows.resize(columns.len() * columns[0].rows, 0);
    // Eight columns at a time, so that each row is written a vector at a time.
    let (groups, rest) = columns.as_chunks::<8>();
    for (first, group) in (0..).step_by(8).zip(groups) {
        let group = group.each_ref().map(|column| &column.indices[..columns[0].rows]);
        for (index, row) in (0..columns[0].rows).zip(rows.chunks_exact_mut(columns.len())) {
            row[first..][..8].copy_from_slice(&group.map(|indices| indices[index]));
        }
    }
    for (step, column) in (8 * groups.len()..).zip(rest) {
        for (row, &index) in rows.chunks_exact_mut(columns.len()).zip(&column.indices) {
            row[step] = index;
        }
    }
}

fn index_of(value: Value) -> Option<u32> {
    value.number().filter(|number| number >> INDEX_BITS == 0).map(|number| number as u32)
}

impl From<ParquetError> for Damage {
    fn from(error: ParquetError) -> Self {
        Self(Error::Invalid(error.to_string()))
    }
}

impl From<Error> for Damage {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

/// Lets `?` take Parquet's errors, without making them a part of the public interface.
struct Damage(Error);

impl ParquetRecords {
    pub fn new(file: File, board: &Board) -> Result<Self> {
        let file = guarded("Parquet", || {
            SerializedFileReader::new(SharedFile::new(file)).map_err(|error| Damage::from(error).0)
        })?;
        let columns = file.metadata().file_metadata().schema_descr().columns();
        let names = Vec::from_iter(columns.iter().map(|column| column.name()));
        let lists = Vec::from_iter(
            (0..columns.len()).filter(|&column| columns[column].max_rep_level() > 0),
        );
        let is_index = |name: &str| {
            ["id", "index", "unnamed: 0"].contains(&name)
                || name.ends_with("_id")
                || name.starts_with("__index")
        };
        let (steps, is_named) = match (step_columns(&names, board.square_count()), &lists[..]) {
            (Some(found), _) => found,
            (None, &[list]) => (vec![list], false),
            (None, _) => (
                (0..names.len())
                    .filter(|&column| !is_index(&names[column].to_lowercase()))
                    .collect(),
                false,
            ),
        };
        ensure!(
            is_named
                || (steps.len() == 1 && steps == lists)
                || (lists.is_empty() && steps.len() == board.square_count()),
            "cannot tell which of its {} columns hold the tours: name them step_1 to step_{}",
            names.len(),
            board.square_count()
        );
        let first = &columns[steps[0]];
        let layout = match first.physical_type() {
            parquet::basic::Type::BYTE_ARRAY if scale_of(first).is_none() => Layout::Names,
            _ if first.max_rep_level() > 1 => Layout::Pairs,
            _ => Layout::Indices,
        };
        let named_steps = is_named.then_some(steps.len());
        let values_per_tour = board.square_count().max(steps.len());
        Ok(Self {
            layout,
            named_steps,
            pool: None,
            file,
            steps,
            values_per_tour,
            row_group: 0,
            rows_read_in_group: 0,
            open: Vec::new(),
            batch: Vec::new(),
            indices: Vec::new(),
            next_row: 0,
        })
    }

    pub fn next(&mut self, plain: Option<&mut Vec<u32>>) -> Result<Next> {
        let is_used_up = self.batch.first().is_none_or(|column| self.next_row == column.rows);
        if is_used_up && !guarded("Parquet", || self.refill().map_err(|damage| damage.0))? {
            return Ok(Next::End);
        }
        let row = self.next_row;
        self.next_row += 1;
        let values = || self.batch.iter().flat_map(|column| column.row(row));
        if let Some(tour) = plain {
            let steps = self.batch.len();
            if let Some(indices) = self.indices.get(row * steps..(row + 1) * steps) {
                tour.extend_from_slice(indices);
                return Ok(Next::Plain(0));
            } else if values().all(|value| index_of(value).map(|index| tour.push(index)).is_some())
            {
                return Ok(Next::Plain(0));
            }
            tour.clear();
        }
        let mut record = Record::of(values().collect());
        while record.values.pop_if(|last| *last == Value::Blank).is_some() {}
        if let Some(step) = record.values.iter().position(|value| !value.is_square()) {
            record.complaint = Some(format!("cell {} is empty, or is not a square", step + 1));
        }
        Ok(Next::Record(record))
    }

    fn refill(&mut self) -> Result<bool, Damage> {
        let stays_open = self.steps.len() <= MOST_OPEN_COLUMNS;
        let rows = if stays_open { VALUES_AT_ONCE } else { VALUES_AT_ONCE_IF_REOPENED }
            .div_ceil(self.values_per_tour);
        while self.row_group < self.file.num_row_groups() {
            let group = self.file.get_row_group(self.row_group)?;
            let wanted = |column: usize, skipped: usize| {
                let levels = group.metadata().column(column).column_descr();
                Wanted {
                    skipped,
                    rows,
                    defined: levels.max_def_level(),
                    is_list: levels.max_rep_level() > 0,
                    scale: scale_of(levels),
                }
            };
            self.batch.clear();
            if stays_open {
                for &column in &self.steps[self.open.len()..] {
                    self.open.push(group.get_column_reader(column)?);
                }
                let columns = Vec::from_iter(
                    self.steps.iter().map(|&column| wanted(column, 0)).zip(&mut self.open),
                );
                let read = |(wanted, reader): (Wanted, &mut ColumnReader)| {
                    guarded("Parquet", || wanted.read_any(reader).map_err(|damage| damage.0))
                };
                self.batch = match &self.pool {
                    Some(pool) => {
                        pool.install(|| columns.into_par_iter().map(read).collect::<Result<_>>())?
                    }
                    None => columns.into_iter().map(read).collect::<Result<_>>()?,
                };
            } else {
                for &column in &self.steps {
                    self.batch.push(
                        wanted(column, self.rows_read_in_group)
                            .read_any(&mut group.get_column_reader(column)?)?,
                    );
                }
            }
            let found = self.batch[0].rows;
            ensure!(
                self.batch.iter().all(|column| column.rows == found),
                "its columns differ in length"
            );
            lay_out_rows(&self.batch, &mut self.indices);
            (self.next_row, self.rows_read_in_group) = (0, self.rows_read_in_group + found);
            if found > 0 {
                return Ok(true);
            }
            let promised = group.metadata().num_rows();
            ensure!(
                self.rows_read_in_group as i64 == promised,
                "it is damaged: a row group lacks some of its {promised} rows"
            );
            (self.row_group, self.rows_read_in_group, self.open) =
                (self.row_group + 1, 0, Vec::new());
        }
        Ok(false)
    }
}

struct Wanted {
    skipped: usize,
    rows: usize,
    /// The definition level of a value that is not null.
    defined: i16,
    is_list: bool,
    scale: Option<u32>,
}

impl Wanted {
    fn read_any(&self, reader: &mut ColumnReader) -> Result<ColumnValues, Damage> {
        let scaled = |digits: i128| {
            let unit =
                10_i128.checked_pow(self.scale.unwrap_or(0)).filter(|unit| digits % unit == 0);
            unit.and_then(|unit| (digits / unit).try_into().ok()).map_or(Value::Word, Value::Number)
        };
        let decimal = |bytes: &[u8]| {
            BigInt::from_signed_bytes_be(bytes).try_into().map_or(Value::Word, scaled)
        };
        match reader {
            ColumnReader::Int32ColumnReader(reader) if self.scale.is_some() => {
                self.read(reader, |&digits| scaled(digits.into()))
            }
            ColumnReader::Int64ColumnReader(reader) if self.scale.is_some() => {
                self.read(reader, |&digits| scaled(digits.into()))
            }
            ColumnReader::ByteArrayColumnReader(reader) if self.scale.is_some() => {
                self.read(reader, |bytes| decimal(bytes.data()))
            }
            ColumnReader::FixedLenByteArrayColumnReader(reader) if self.scale.is_some() => {
                self.read(reader, |bytes| decimal(bytes.data()))
            }
            ColumnReader::Int32ColumnReader(reader) => {
                self.read(reader, |&number| Value::Number(number.into()))
            }
            ColumnReader::Int64ColumnReader(reader) => {
                self.read(reader, |&number| Value::Number(number))
            }
            ColumnReader::FloatColumnReader(reader) => {
                self.read(reader, |&number| Value::of_float(number.into()))
            }
            ColumnReader::DoubleColumnReader(reader) => {
                self.read(reader, |&number| Value::of_float(number))
            }
            ColumnReader::ByteArrayColumnReader(reader) => self.read(reader, value_of_text),
            _ => invalid!("a column of steps must hold numbers, or names such as a1"),
        }
    }

    fn read<T: DataType>(
        &self,
        reader: &mut ColumnReaderImpl<T>,
        value_of: impl Fn(&T::T) -> Value,
    ) -> Result<ColumnValues, Damage> {
        let mut definitions = Vec::new();
        let mut repetitions = Vec::new();
        let mut values = Vec::with_capacity(self.rows);
        reader.skip_records(self.skipped)?;
        let (rows, ..) = reader.read_records(
            self.rows,
            Some(&mut definitions),
            Some(&mut repetitions),
            &mut values,
        )?;
        let mut values = values.iter().map(&value_of);
        if !self.is_list && values.len() == rows {
            let indices =
                Vec::from_iter(values.clone().map(|value| index_of(value).unwrap_or(u32::MAX)));
            if !indices.contains(&u32::MAX) {
                return Ok(ColumnValues { indices, rows, ..ColumnValues::default() });
            }
        }
        let or_blank = |&level: &i16| {
            (level == self.defined).then(|| values.next()).flatten().unwrap_or(Value::Blank)
        };
        let values = if self.defined == 0 {
            values.collect()
        } else {
            definitions.iter().map(or_blank).collect()
        };
        let starts =
            (0..repetitions.len()).filter(|&index| self.is_list && repetitions[index] == 0);
        Ok(ColumnValues { values, indices: Vec::new(), starts: starts.collect(), rows })
    }
}

/// For a column of decimals, how many of their digits come after the point.
fn scale_of(column: &ColumnDescriptor) -> Option<u32> {
    let is_decimal = column.converted_type() == parquet::basic::ConvertedType::DECIMAL;
    is_decimal.then(|| column.type_scale().unsigned_abs())
}

fn value_of_text(text: &ByteArray) -> Value {
    let text = text.as_utf8().unwrap_or_default().trim();
    let name = || {
        let (file, rank) = file_and_rank(text)?;
        Some(Value::Name { file: file.try_into().ok()?, rank: rank.try_into().ok()? })
    };
    whole_number(text).map(Value::Number).or_else(name).unwrap_or(Value::Word)
}
