//! One row of a saved result, as named values that JSON and CSV both take.

use anyhow::Result;
use serde_json::Value;

use crate::cli::table::{TableFormat, as_text_cell, csv_line};

/// That of every result that `bench` saves.
pub const FORMAT_VERSION: u32 = 2;

#[derive(Clone, Default)]
pub struct Record(Vec<(String, Value)>);

/// A measured number, without the digits that mean nothing.
pub fn short(number: f64) -> f64 {
    (number * 1e4).round() / 1e4
}

impl Record {
    pub fn with(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.0.push((name.into(), value.into()));
        self
    }

    pub fn and(mut self, more: Self) -> Self {
        self.0.extend(more.0);
        self
    }

    /// In CSV, the first record of a file has the header before it.
    pub fn line(&self, format: TableFormat, is_first: bool) -> Result<String> {
        if format == TableFormat::Json {
            let fields = self.0.iter().map(|(name, value)| format!("\"{name}\":{value}"));
            return Ok(format!("{{{}}}\n", Vec::from_iter(fields).join(",")));
        }
        let (names, cells): (Vec<_>, Vec<_>) =
            self.0.iter().map(|(name, value)| (name, cell(value))).unzip();
        let header = if is_first { csv_line(&names, false)? } else { Vec::new() };
        Ok(String::from_utf8([header, csv_line(&cells, false)?].concat())?)
    }
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => as_text_cell(text),
        Value::Array(values) => Vec::from_iter(values.iter().map(cell)).join(" "),
        number => number.to_string(),
    }
}

pub fn lines(records: &[Record], format: TableFormat) -> Result<String> {
    records.iter().enumerate().map(|(number, record)| record.line(format, number == 0)).collect()
}
