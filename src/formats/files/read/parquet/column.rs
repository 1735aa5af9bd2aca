//! Decodes some rows of one column of a Parquet file.

use num_bigint::BigInt;
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{ByteArray, DataType};
use parquet::schema::types::ColumnDescriptor;

use super::Damage;
use crate::base::error::{Result, invalid};
use crate::base::text::whole_number;
use crate::formats::files::read::record::{INDEX_BITS, Value};
use crate::model::board::file_and_rank;

/// Some rows of one column.
#[derive(Default)]
pub(super) struct ColumnValues {
    values: Vec<Value>,
    /// In place of the values, if each row has one index.
    pub indices: Vec<u32>,
    /// For a column of lists, where each row begins.
    starts: Vec<usize>,
    pub rows: usize,
}

impl ColumnValues {
    pub fn row(&self, row: usize) -> impl Iterator<Item = Value> {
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

pub(super) fn index_of(value: Value) -> Option<u32> {
    value.number().filter(|number| number >> INDEX_BITS == 0).map(|number| number as u32)
}

pub(super) struct Wanted {
    skipped: usize,
    rows: usize,
    /// The definition level of a value that is not null.
    defined: i16,
    is_list: bool,
    scale: Option<u32>,
}

impl Wanted {
    pub fn new(column: &ColumnDescriptor, skipped: usize, rows: usize) -> Self {
        Self {
            skipped,
            rows,
            defined: column.max_def_level(),
            is_list: column.max_rep_level() > 0,
            scale: scale_of(column),
        }
    }

    pub fn read_any(&self, reader: &mut ColumnReader) -> Result<ColumnValues, Damage> {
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
            let indices = values.clone().map(|value| index_of(value).unwrap_or(u32::MAX));
            let indices = Vec::from_iter(indices);
            if indices.iter().fold(0, |all_bits, index| all_bits | index) != u32::MAX {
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
pub(super) fn scale_of(column: &ColumnDescriptor) -> Option<u32> {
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
