//! The files of a dataset: its splits as Parquet or JSON Lines, its card, and a model's answers.

mod answers;
pub(crate) mod card;
#[cfg(feature = "parquet")]
mod parquet;

use std::io::{BufRead, Write};

use rayon::prelude::*;
use serde::Deserialize;

pub(crate) use self::answers::read_answers;
pub use self::answers::text_of_answer;
use crate::base::error::{Error, Result, invalid};
use crate::formats::files::{Input, Output};
use crate::jobs::dataset::{DatasetRow, Question};

/// How the splits of a dataset are stored. It displays as their extension.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[derive(strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[non_exhaustive]
pub enum DatasetFormat {
    /// Needs the feature `parquet`.
    #[default]
    Parquet,
    /// An object on each line.
    Jsonl,
}

pub(crate) enum SplitWriter {
    Lines(Output),
    #[cfg(feature = "parquet")]
    Parquet(Box<parquet::RowWriter>),
}

impl SplitWriter {
    pub fn new(output: Output, format: DatasetFormat) -> Result<Self> {
        match format {
            DatasetFormat::Jsonl => Ok(Self::Lines(output)),
            #[cfg(feature = "parquet")]
            DatasetFormat::Parquet => Ok(Self::Parquet(Box::new(parquet::RowWriter::new(output)?))),
            #[cfg(not(feature = "parquet"))]
            DatasetFormat::Parquet => Err(crate::formats::files::format::left_out("parquet")),
        }
    }

    /// It encodes on the threads of the pool that it is called in.
    pub fn write(&mut self, rows: &[DatasetRow]) -> Result<()> {
        match self {
            Self::Lines(output) => {
                let line = |row| serde_json::to_string(row).expect("a row is plain values") + "\n";
                Ok(output.write_all(rows.par_iter().map(line).collect::<String>().as_bytes())?)
            }
            #[cfg(feature = "parquet")]
            Self::Parquet(writer) => writer.write(rows),
        }
    }

    pub fn finish(self) -> Result<Output> {
        match self {
            Self::Lines(output) => Ok(output),
            #[cfg(feature = "parquet")]
            Self::Parquet(writer) => writer.finish(),
        }
    }
}

/// What scoring needs of a row.
#[derive(Deserialize)]
pub(crate) struct StoredRow {
    pub id: String,
    pub task: String,
    #[serde(flatten)]
    pub question: Question,
}

/// Reads a split in either format, whatever its name.
pub(crate) fn read_split(input: Input) -> Result<Vec<StoredRow>> {
    let name = input.name().to_owned();
    let read = || {
        let mut input = input.unpacked()?;
        if input.begins_with(b"PAR1")? {
            #[cfg(feature = "parquet")]
            return parquet::read(input.seekable()?);
            #[cfg(not(feature = "parquet"))]
            return Err(crate::formats::files::format::left_out("parquet"));
        }
        let mut rows = Vec::new();
        for (number, line) in (1..).zip(input.decoded()?.lines()) {
            match line?.trim() {
                "" => {}
                line => match serde_json::from_str(line) {
                    Ok(row) => rows.push(row),
                    Err(error) => invalid!("line {number}: {}", answers::cause_of(&error)),
                },
            }
        }
        Ok(rows)
    };
    read().map_err(|error| match error {
        Error::Invalid(cause) => {
            Error::Invalid(format!("{name} is not a split of a dataset: {cause}"))
        }
        error => error,
    })
}
