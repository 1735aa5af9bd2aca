//! Writes finished counts as text, CSV, JSON, a b-file or a picture.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use ktour::{BarChart, Board, By, Count, HeatMap, Output, Query};
use serde::Serialize;

use super::count_text;
use super::options::ranges::Named;
use super::paths::{choose_format, is_standard};
use super::results::Results;
use super::table::csv_line;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum CountFormat {
    Text,
    Csv,
    Json,
    Bfile,
    Svg,
}

impl CountFormat {
    pub fn choose(
        asked: Option<Self>,
        path: Option<&Path>,
        by: Option<By>,
        is_histogram: bool,
    ) -> Result<Self> {
        let known = [
            ("txt", Self::Text),
            ("csv", Self::Csv),
            ("json", Self::Json),
            ("jsonl", Self::Json),
            ("svg", Self::Svg),
        ];
        let format = choose_format(asked, path, &known)?;
        let has_map = matches!(by, Some(By::Start | By::Next | By::Move));
        ensure!(
            format != Self::Svg || has_map || is_histogram,
            "a heat map needs --by start, --by next or --by move, and a bar chart needs --by with a measure"
        );
        ensure!(
            format != Self::Bfile || (by.is_none() && !is_histogram),
            "a b-file has one count for each board, so it does not go with --by"
        );
        Ok(format)
    }
}

/// Which entry of a table a count is, as fields in the order of the columns.
struct EntryKey(Vec<(&'static str, u32)>);

impl Serialize for EntryKey {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().copied())
    }
}

#[derive(Serialize)]
struct Subject<'a> {
    board: &'a str,
    piece: String,
    selection: String,
}

#[derive(Serialize)]
struct CountRecord {
    count: String,
    /// It is there if the query has a goal, and empty if there is no tour.
    #[serde(skip_serializing_if = "Option::is_none")]
    optimum: Option<Option<u64>>,
    engine: String,
    threads: usize,
    seconds: f64,
}

#[derive(Serialize)]
struct JsonLine<'a> {
    #[serde(flatten)]
    subject: &'a Subject<'a>,
    #[serde(flatten)]
    key: EntryKey,
    #[serde(flatten)]
    outcome: CountRecord,
}

/// A finished count, with what it took.
#[derive(Clone, Copy)]
pub struct TimedCount<'a> {
    pub query: &'a Query,
    pub count: &'a Count,
    pub threads: usize,
    pub time: Duration,
}

#[derive(Clone, Copy)]
pub struct CountStyle {
    format: CountFormat,
    has_several_boards: bool,
}

pub struct CountReport {
    pub results: Results,
    pub style: CountStyle,
    /// The number of boards so far.
    pub written: usize,
}

impl CountReport {
    pub fn new(output: Output, format: CountFormat, has_several_boards: bool) -> Self {
        Self {
            results: Results::new(output, "count").even_under_its_name(),
            style: CountStyle { format, has_several_boards },
            written: 0,
        }
    }

    /// Writes the count of one board.
    pub fn add(&mut self, named: &Named, counted: TimedCount) -> Result<()> {
        self.push(&self.style.text(named, counted, self.written == 0)?)?;
        self.flush()
    }

    /// Takes the text for one board, and may hold it back until the next flush.
    pub fn push(&mut self, text: &str) -> Result<()> {
        self.written += 1;
        Ok(self.results.push(text, 1)?)
    }

    /// As [`push`](Self::push), for a line with a bare count.
    pub fn push_number(&mut self, count: u64) -> Result<()> {
        self.results.push(itoa::Buffer::new().format(count), 0)?;
        self.push("\n")
    }

    pub fn is_plain_text(&self) -> bool {
        self.style.format == CountFormat::Text
    }

    pub fn flush(&mut self) -> Result<()> {
        Ok(self.results.flush()?)
    }

    pub fn commit(self) -> Result<()> {
        Ok(self.results.finish()?.commit()?)
    }
}

impl CountStyle {
    pub fn text(self, named: &Named, counted: TimedCount, is_first: bool) -> Result<String> {
        let TimedCount { query, count, threads, time } = counted;
        let board = query.board();
        let subject = Subject {
            board: &board_name(&named.argument, board),
            piece: piece_name(query),
            selection: query.selection(),
        };
        let outcome = |count: &Count| CountRecord {
            count: count.to_string(),
            optimum: query.goal().map(|_| count.optimum()),
            engine: count.engine().to_string(),
            threads,
            seconds: time.as_micros() as f64 / 1e6,
        };
        let gap = if is_first { "" } else { "\n" };
        let table = ShownTable::of(board, count);
        let json = |key: EntryKey, count: &Count| {
            Ok(serde_json::to_string(&JsonLine {
                subject: &subject,
                key,
                outcome: outcome(count),
            })? + "\n")
        };
        Ok(match (self.format, table) {
            (CountFormat::Svg, _) if count.measure().is_some() => {
                BarChart::new(query, count)?.to_string()
            }
            (CountFormat::Svg, _) => HeatMap::new(query, count)?.to_string(),
            (CountFormat::Bfile, _) => format!("{} {count}\n", named.number.unwrap_or_default()),
            (CountFormat::Text, None) => format!("{count}\n"),
            (CountFormat::Text, Some(_)) => gap.to_owned() + &count_text::table(board, count),
            (CountFormat::Csv, None) => {
                String::from_utf8(csv_line(&(&subject, outcome(count)), is_first)?)?
            }
            (CountFormat::Csv, Some(table)) => {
                let name = self.has_several_boards.then_some(subject.board);
                table.csv(name, outcome(count).optimum, is_first)?
            }
            (CountFormat::Json, None) => json(EntryKey(Vec::new()), count)?,
            (CountFormat::Json, Some(ShownTable { columns, rows })) => {
                let line = |(key, count)| {
                    json(EntryKey(columns.iter().copied().zip(key).collect()), &count)
                };
                rows.into_iter().map(line).collect::<Result<_>>()?
            }
        })
    }
}

/// The entries of a table or a histogram, and the columns that say which each is.
struct ShownTable {
    columns: &'static [&'static str],
    rows: Vec<(Vec<u32>, Count)>,
}

impl ShownTable {
    fn of(board: &Board, count: &Count) -> Option<Self> {
        let Some(by) = count.by() else {
            let rows = count.histogram().map(|(value, count)| (vec![value as u32], count));
            return count.measure().map(|_| Self { columns: &["value"], rows: rows.collect() });
        };
        let rows = count.entries().map(|(squares, count)| (key(board, by, squares), count));
        Some(Self { columns: count_text::columns(board, by), rows: rows.collect() })
    }

    fn csv(
        &self,
        board: Option<&str>,
        optimum: Option<Option<u64>>,
        has_header: bool,
    ) -> Result<String> {
        let mut table = csv::Writer::from_writer(Vec::new());
        if has_header {
            let own = self.columns.iter().copied().chain(["count"]);
            table.write_record(
                board.map(|_| "board").into_iter().chain(own).chain(optimum.map(|_| "optimum")),
            )?;
        }
        for (key, count) in &self.rows {
            let own = key.iter().map(u32::to_string).chain([count.to_string()]);
            let optimum =
                optimum.map(|optimum| optimum.map_or(String::new(), |value| value.to_string()));
            table.write_record(board.map(str::to_owned).into_iter().chain(own).chain(optimum))?;
        }
        Ok(String::from_utf8(table.into_inner()?)?)
    }
}

fn key(board: &Board, by: By, squares: &[u32]) -> Vec<u32> {
    let (row, column) = board.position(squares[0]);
    if by == By::Start && board.is_drawable() {
        vec![row as u32, column as u32]
    } else {
        squares.to_vec()
    }
}

/// A graph has no piece.
pub fn piece_name(query: &Query) -> String {
    if query.board().is_graph() { String::new() } else { query.piece().to_string() }
}

/// The size, or the name of the file in a form that no spreadsheet takes for a formula.
pub fn board_name(argument: &Path, board: &Board) -> String {
    let text = argument.to_string_lossy();
    if is_standard(argument) || Board::is_size(&text) {
        board.to_string()
    } else if text.starts_with(['=', '+', '-', '@', '\t', '\r', ' ']) {
        format!("./{text}")
    } else {
        text.into_owned()
    }
}
