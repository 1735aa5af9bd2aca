//! Writes Parquet: gathers batches into row groups, and encodes each group's columns in parallel.

use std::sync::Arc;

use super::encoding::Encoding;
use super::parquet_column::{self, ROWS_PER_PAGE};
use crate::base::error::{Error, Result};
use crate::run::{Pool, Run};
use parquet::basic::{Compression, LogicalType, Repetition, Type as PhysicalType, ZstdLevel};
use parquet::errors::ParquetError;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::{ColumnDescPtr, Type};
use rayon::prelude::*;

use crate::formats::files::output::Output;
use crate::run::memory::Claim;

const ROW_GROUP_BYTES: usize = 32 << 20;
/// What the footer holds in memory for each column of each row group, until the file is closed.
const FOOTER_BYTES_PER_CHUNK: usize = 1000;

pub(super) struct ParquetWriter {
    file: SerializedFileWriter<Output>,
    pool: Pool,
    /// Each holds its columns one after another.
    batches: Vec<Vec<u8>>,
    row_group_bytes: usize,
    held_bytes: usize,
    index_bytes: usize,
    for_row_group: Claim,
    for_footer: Claim,
}

impl ParquetWriter {
    pub fn new(output: Output, encoding: &Encoding, run: &Run) -> Result<Self> {
        let pool = run.thread_pool()?;

        let bits = 8 * encoding.index_bytes() as i8;
        let column = |step| {
            Type::primitive_type_builder(&format!("step_{step}"), PhysicalType::INT32)
                .with_logical_type(Some(LogicalType::integer(bits, false)))
                .with_repetition(Repetition::REQUIRED)
                .build()
                .map(Arc::new)
        };
        let columns =
            (1..=encoding.steps).map(column).collect::<Result<_, _>>().map_err(unwrapped)?;
        let schema =
            Type::group_type_builder("tours").with_fields(columns).build().map_err(unwrapped)?;
        let properties = WriterProperties::builder()
            .set_compression(Compression::ZSTD(ZstdLevel::default()))
            .set_statistics_enabled(EnabledStatistics::Chunk)
            // The index would hold an entry for every page until the end of the file.
            .set_offset_index_disabled(true)
            .set_data_page_row_count_limit(ROWS_PER_PAGE)
            .build();
        Ok(Self {
            file: SerializedFileWriter::new(output, Arc::new(schema), Arc::new(properties))
                .map_err(unwrapped)?,
            pool,
            batches: Vec::new(),
            row_group_bytes: ROW_GROUP_BYTES.min(run.account().total() / 6),
            held_bytes: 0,
            for_row_group: run.account().open(),
            index_bytes: encoding.index_bytes(),
            for_footer: run.account().open(),
        })
    }

    pub fn write(&mut self, batch: &[u8]) -> Result<()> {
        self.batches.push(batch.to_vec());
        self.held_bytes += batch.len();
        // A row group is held as it came, and once more as it is encoded.
        let has_room = self.for_row_group.resize(2 * self.held_bytes);
        if self.held_bytes >= self.row_group_bytes || !has_room {
            let more = self.file.schema_descr().num_columns() * FOOTER_BYTES_PER_CHUNK;
            if !self.for_footer.resize(self.for_footer.bytes() + more) {
                let reason = "the index of so large a Parquet file does not fit in memory: give four times the `memory`, or write .csv.zst or .npy";
                return Err(Error::OutOfReach(reason.to_owned()));
            }
            self.write_row_group().map_err(unwrapped)
        } else {
            Ok(())
        }
    }

    pub fn finish(mut self, metadata: Option<String>) -> Result<Output> {
        if !self.batches.is_empty() {
            self.write_row_group().map_err(unwrapped)?;
        }
        if metadata.is_some() {
            self.file.append_key_value_metadata(KeyValue::new("ktour".to_owned(), metadata));
        }
        self.file.into_inner().map_err(unwrapped)
    }

    fn write_row_group(&mut self) -> Result<(), ParquetError> {
        let columns = self.file.schema_descr().columns();
        let properties = self.file.properties();
        let encode = |(step, column): (usize, &ColumnDescPtr)| {
            let runs = self
                .batches
                .iter()
                .filter_map(|batch| batch.chunks_exact(batch.len() / columns.len()).nth(step));
            parquet_column::encode(column, properties, runs, self.index_bytes)
        };
        let chunks: Vec<_> = self
            .pool
            .install(|| columns.par_iter().enumerate().map(encode).collect::<Result<_, _>>())?;
        (self.batches, self.held_bytes) = (Vec::new(), 0);
        let mut row_group = self.file.next_row_group()?;
        chunks
            .into_iter()
            .try_for_each(|(chunk, summary)| row_group.append_column(&chunk, summary))?;
        row_group.close().map(drop)
    }
}

/// The I/O error inside, if there is one, so that a closed pipe is known for what it is.
pub(crate) fn unwrapped(error: ParquetError) -> Error {
    match error {
        ParquetError::External(inner) => match inner.downcast::<std::io::Error>() {
            Ok(io) => (*io).into(),
            Err(other) => Error::Invalid(other.to_string()),
        },
        other => Error::Invalid(other.to_string()),
    }
}
