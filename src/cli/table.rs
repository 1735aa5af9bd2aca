//! The formats of results that are records: counts, benchmarks, verdicts and measures.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::paths::choose_format;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum TableFormat {
    Text,
    Csv,
    Json,
}

/// For a result with a row for each tour.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum RowFormat {
    Csv,
    #[value(alias = "jsonl")]
    Json,
}

impl TableFormat {
    pub fn choose(asked: Option<Self>, path: Option<&Path>) -> Result<Self> {
        let known =
            [("txt", Self::Text), ("csv", Self::Csv), ("json", Self::Json), ("jsonl", Self::Json)];
        choose_format(asked, path, &known)
    }
}

pub fn csv_line(record: &impl Serialize, has_header: bool) -> Result<Vec<u8>> {
    let mut writer = csv::WriterBuilder::new().has_headers(has_header).from_writer(Vec::new());
    writer.serialize(record)?;
    Ok(writer.into_inner()?)
}

/// A user's text for a cell of CSV, with a quote in front if a spreadsheet would take it for a formula.
pub fn as_text_cell(text: &str) -> String {
    format!("{}{text}", if text.starts_with(['=', '+', '-', '@']) { "'" } else { "" })
}
