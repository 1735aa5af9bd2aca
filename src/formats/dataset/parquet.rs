//! A split as Parquet, with a row group for each batch.

use std::fs::File;
use std::sync::Arc;

use bytes::Bytes;
use parquet::basic::{Compression, ZstdLevel};
use parquet::column::writer::{ColumnCloseResult, ColumnWriter, get_column_writer};
use parquet::data_type::ByteArray;
use parquet::errors::ParquetError;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::file::writer::{SerializedFileWriter, SerializedPageWriter, TrackedWrite};
use parquet::record::Field;
use parquet::schema::parser::parse_message_type;
use parquet::schema::types::{ColumnDescPtr, Type};
use rayon::prelude::*;
use serde_json::Value;

use super::StoredRow;
use crate::base::error::{Error, Result};
use crate::formats::files::Output;
use crate::formats::files::read::guarded;
use crate::formats::files::write::parquet::unwrapped;
use crate::jobs::dataset::DatasetRow;

const SCHEMA: &str = "message dataset {
    required binary id (STRING);
    required binary task (STRING);
    required binary board (STRING);
    required binary piece (STRING);
    required boolean closed;
    required group opening (LIST) { repeated group list { required int32 element; } }
    required binary prompt (STRING);
    required binary answer (STRING);
    required group tour (LIST) { repeated group list { required int32 element; } }
    required boolean solvable;
    optional binary solutions (STRING);
}";

/// How to get a column's value from a row.
enum Column {
    Text(fn(&DatasetRow) -> Option<&str>),
    Flag(fn(&DatasetRow) -> bool),
    Squares(fn(&DatasetRow) -> &[u32]),
}

/// In the order of the schema.
const COLUMNS: [Column; 11] = [
    Column::Text(|row| Some(&row.id)),
    Column::Text(|row| Some(row.task.into())),
    Column::Text(|row| Some(&row.board)),
    Column::Text(|row| Some(&row.piece)),
    Column::Flag(|row| row.closed),
    Column::Squares(|row| &row.opening),
    Column::Text(|row| Some(&row.prompt)),
    Column::Text(|row| Some(&row.answer)),
    Column::Squares(|row| &row.tour),
    Column::Flag(|row| row.solvable),
    Column::Text(|row| row.solutions.as_deref()),
];
const READ_COLUMNS: [&str; 7] = ["id", "task", "board", "piece", "closed", "opening", "solvable"];

pub(crate) struct RowWriter(SerializedFileWriter<Output>);

impl RowWriter {
    pub fn new(output: Output) -> Result<Self> {
        let properties = WriterProperties::builder()
            .set_compression(Compression::ZSTD(ZstdLevel::default()))
            .set_statistics_enabled(EnabledStatistics::None)
            .set_offset_index_disabled(true)
            .set_dictionary_page_size_limit(128 << 10)
            .build();
        let schema = parse_message_type(SCHEMA).map_err(unwrapped)?;
        SerializedFileWriter::new(output, Arc::new(schema), Arc::new(properties))
            .map(Self)
            .map_err(unwrapped)
    }

    pub fn write(&mut self, rows: &[DatasetRow]) -> Result<()> {
        let (descriptors, properties) = (self.0.schema_descr().columns(), self.0.properties());
        let columns = COLUMNS.par_iter().zip(descriptors).with_max_len(1);
        let chunks =
            columns.map(|(column, descriptor)| column.encode(rows, descriptor, properties));
        let chunks: Vec<_> = chunks.collect::<Result<_, _>>().map_err(unwrapped)?;
        let mut group = self.0.next_row_group().map_err(unwrapped)?;
        chunks
            .into_iter()
            .try_for_each(|(chunk, summary)| group.append_column(&chunk, summary))
            .map_err(unwrapped)?;
        group.close().map(drop).map_err(unwrapped)
    }

    pub fn finish(self) -> Result<Output> {
        self.0.into_inner().map_err(unwrapped)
    }
}

impl Column {
    /// A level of definition is 0 for a null or an empty list. One of repetition is 0 where a row begins.
    fn encode(
        &self,
        rows: &[DatasetRow],
        descriptor: &ColumnDescPtr,
        properties: &Arc<WriterProperties>,
    ) -> Result<(Bytes, ColumnCloseResult), ParquetError> {
        let mut chunk = TrackedWrite::new(Vec::new());
        let pages = Box::new(SerializedPageWriter::new(&mut chunk));
        let mut writer = get_column_writer(Arc::clone(descriptor), Arc::clone(properties), pages);
        match (self, &mut writer) {
            (Self::Text(of), ColumnWriter::ByteArrayColumnWriter(writer)) => {
                let texts = Vec::from_iter(rows.iter().map(of));
                let defined = Vec::from_iter(texts.iter().map(|text| i16::from(text.is_some())));
                // The values share one buffer, since allocating each would take longer than encoding it.
                let mut all = Bytes::from(String::from_iter(texts.iter().flatten().copied()));
                let values = Vec::from_iter(
                    texts.iter().flatten().map(|text| ByteArray::from(all.split_to(text.len()))),
                );
                writer.write_batch(
                    &values,
                    (descriptor.max_def_level() > 0).then_some(&defined),
                    None,
                )?
            }
            (Self::Flag(of), ColumnWriter::BoolColumnWriter(writer)) => {
                writer.write_batch(&Vec::from_iter(rows.iter().map(of)), None, None)?
            }
            (Self::Squares(of), ColumnWriter::Int32ColumnWriter(writer)) => {
                let (mut values, mut defined, mut repeated) = (Vec::new(), Vec::new(), Vec::new());
                for squares in rows.iter().map(of) {
                    values.extend(squares.iter().map(|&square| square as i32));
                    defined.resize(
                        defined.len() + squares.len().max(1),
                        i16::from(!squares.is_empty()),
                    );
                    repeated.push(0);
                    repeated.resize(defined.len(), 1);
                }
                writer.write_batch(&values, Some(&defined), Some(&repeated))?
            }
            _ => unreachable!("the columns are those of the schema"),
        };
        let summary = writer.close()?;
        Ok((chunk.into_inner()?.into(), summary))
    }
}

/// It also reads a split that another program has saved again, with other types of integers or more columns.
pub(super) fn read(file: File) -> Result<Vec<StoredRow>> {
    guarded("Parquet", || {
        let file = SerializedFileReader::new(file).map_err(unwrapped)?;
        let schema = file.metadata().file_metadata().schema();
        let wanted =
            schema.get_fields().iter().filter(|field| READ_COLUMNS.contains(&field.name()));
        let wanted = Vec::from_iter(wanted.cloned());
        if wanted.is_empty() {
            return Err(Error::Invalid("it has none of the columns of one".to_owned()));
        }
        let projection = Type::group_type_builder(schema.name())
            .with_fields(wanted)
            .build()
            .map_err(unwrapped)?;
        let stored = |row: Result<parquet::record::Row, ParquetError>| {
            let row = row.map_err(unwrapped)?;
            let fields = row.get_column_iter().map(|(name, field)| (name.clone(), plain(field)));
            serde_json::from_value(Value::from_iter(fields))
                .map_err(|error| Error::Invalid(error.to_string()))
        };
        file.get_row_iter(Some(projection)).map_err(unwrapped)?.map(stored).collect()
    })
}

fn plain(field: &Field) -> Value {
    match field {
        Field::Str(text) => text.as_str().into(),
        Field::ListInternal(list) => list.elements().iter().map(plain).collect(),
        // The others that are wanted are numbers and truth values, which are displayed as JSON has them.
        other => serde_json::from_str(&other.to_string()).unwrap_or_default(),
    }
}
