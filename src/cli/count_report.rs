//! Writes finished counts as text, CSV or JSON.

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use ktour::{Board, Count, Output, Query};
use serde::Serialize;

use super::paths::is_standard;
use super::table::{TableFormat, csv_line};

#[derive(Serialize)]
struct Record<'a> {
    board: &'a str,
    piece: String,
    selection: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    row: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    col: Option<usize>,
    count: String,
    engine: String,
    threads: usize,
    seconds: f64,
}

pub struct CountReport {
    pub output: Output,
    format: TableFormat,
    has_several_boards: bool,
    is_begun: bool,
}

impl CountReport {
    pub fn new(output: Output, format: TableFormat, boards: usize) -> Self {
        Self { output, format, has_several_boards: boards > 1, is_begun: false }
    }

    /// Writes the count of one board, which the user called `argument`.
    pub fn add(
        &mut self,
        argument: &Path,
        query: &Query,
        count: &Count,
        threads: usize,
        time: Duration,
    ) -> Result<()> {
        let (board, name) = (query.board(), &board_name(argument, query.board()));
        let starts: Vec<_> = board
            .squares()
            .map_while(|square| Some((square, count.starting_at(square)?)))
            .collect();
        let record = |square: Option<u32>, count: &Count| Record {
            board: name,
            piece: query.piece().to_string(),
            selection: query.selection(),
            row: square.map(|square| board.position(square).0),
            col: square.map(|square| board.position(square).1),
            count: count.to_string(),
            engine: count.engine().to_string(),
            threads,
            seconds: time.as_micros() as f64 / 1e6,
        };
        let mut records: Vec<_> =
            starts.iter().map(|(square, count)| record(Some(*square), count)).collect();
        if records.is_empty() {
            records.push(record(None, count));
        }
        if self.format == TableFormat::Text && !starts.is_empty() {
            let width = records.iter().map(|record| record.count.len()).max().unwrap_or(1);
            let count_on =
                |square| &records[starts.partition_point(|start| start.0 < square)].count;
            write!(
                self.output,
                "{}{}",
                if self.is_begun { "\n" } else { "" },
                board.grid(width, count_on)
            )?;
            self.is_begun = true;
        } else {
            records.iter().try_for_each(|record| self.write(record))?;
        }
        Ok(self.output.flush()?)
    }

    fn write(&mut self, record: &Record) -> Result<()> {
        let has_header = !std::mem::replace(&mut self.is_begun, true);
        let line = match (self.format, record.row.zip(record.col)) {
            (TableFormat::Text, _) => format!("{}\n", record.count).into_bytes(),
            (TableFormat::Csv, Some((row, col))) => {
                #[derive(Serialize)]
                struct Start<'a> {
                    #[serde(skip_serializing_if = "Option::is_none")]
                    board: Option<&'a str>,
                    row: usize,
                    col: usize,
                    count: &'a str,
                }
                let board = self.has_several_boards.then_some(record.board);
                csv_line(&Start { board, row, col, count: &record.count }, has_header)?
            }
            (TableFormat::Csv, None) => csv_line(record, has_header)?,
            (TableFormat::Json, _) => (serde_json::to_string(record)? + "\n").into_bytes(),
        };
        Ok(self.output.write_all(&line)?)
    }
}

/// The size, or the name of the file in a form that no spreadsheet takes for a formula.
fn board_name(argument: &Path, board: &Board) -> String {
    let text = argument.to_string_lossy();
    if is_standard(argument) || Board::is_size(&text) {
        board.to_string()
    } else if text.starts_with(['=', '+', '-', '@', '\t', '\r', ' ']) {
        format!("./{text}")
    } else {
        text.into_owned()
    }
}
