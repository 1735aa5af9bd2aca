//! Writes finished counts as text, CSV, JSON, a b-file or a heat map.

use std::io::{BufWriter, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use ktour::{Board, By, Count, HeatMap, Output, Query};
use serde::Serialize;

use super::options::ranges::Named;
use super::paths::{choose_format, is_standard};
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
    pub fn choose(asked: Option<Self>, path: Option<&Path>, by: Option<By>) -> Result<Self> {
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
            format != Self::Svg || has_map,
            "a heat map needs --by start, --by next or --by move"
        );
        ensure!(
            format != Self::Bfile || by.is_none(),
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
struct Outcome {
    count: String,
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
    outcome: Outcome,
}

/// A finished count, with what it took.
#[derive(Clone, Copy)]
pub struct Counted<'a> {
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
    output: BufWriter<Output>,
    pub style: CountStyle,
    /// The number of boards so far.
    pub written: usize,
}

impl CountReport {
    pub fn new(output: Output, format: CountFormat, has_several_boards: bool) -> Self {
        Self {
            output: BufWriter::new(output),
            style: CountStyle { format, has_several_boards },
            written: 0,
        }
    }

    /// Writes the count of one board.
    pub fn add(&mut self, named: &Named, counted: Counted) -> Result<()> {
        self.push(&self.style.text(named, counted, self.written == 0)?)?;
        self.flush()
    }

    /// Takes the text for one board, and may hold it back until the next flush.
    pub fn push(&mut self, text: &str) -> Result<()> {
        self.written += 1;
        Ok(self.output.write_all(text.as_bytes())?)
    }

    pub fn flush(&mut self) -> Result<()> {
        Ok(self.output.flush()?)
    }

    pub fn output(&self) -> &Output {
        self.output.get_ref()
    }

    pub fn commit(mut self) -> Result<()> {
        self.flush()?;
        Ok(self.output.into_parts().0.commit()?)
    }
}

impl CountStyle {
    pub fn text(self, named: &Named, counted: Counted, is_first: bool) -> Result<String> {
        let Counted { query, count, threads, time } = counted;
        let board = query.board();
        let subject = Subject {
            board: &board_name(&named.argument, board),
            piece: piece_name(query),
            selection: query.selection(),
        };
        let outcome = |count: &Count| Outcome {
            count: count.to_string(),
            engine: count.engine().to_string(),
            threads,
            seconds: time.as_micros() as f64 / 1e6,
        };
        let gap = if is_first { "" } else { "\n" };
        Ok(match (self.format, count.by()) {
            (CountFormat::Svg, _) => HeatMap::new(query, count)?.to_string(),
            (CountFormat::Bfile, _) => format!("{} {count}\n", named.number.unwrap_or_default()),
            (CountFormat::Text, None) => format!("{count}\n"),
            (CountFormat::Text, Some(By::Start)) if !board.is_graph() => {
                gap.to_owned() + &grid_of_starts(board, count)
            }
            (CountFormat::Text, Some(by)) => gap.to_owned() + &table_with_shares(board, by, count),
            (CountFormat::Csv, None) => {
                String::from_utf8(csv_line(&(&subject, outcome(count)), is_first)?)?
            }
            (CountFormat::Csv, Some(by)) => {
                let name = self.has_several_boards.then_some(subject.board);
                let header = (name
                    .map(|_| "board")
                    .into_iter()
                    .chain(columns(board, by).iter().copied())
                    .chain(["count"]))
                .map(str::to_owned);
                let row = |(squares, count): (&[u32], Count)| {
                    let key = key(board, by, squares).into_iter().map(|number| number.to_string());
                    Vec::from_iter(
                        name.map(str::to_owned).into_iter().chain(key).chain([count.to_string()]),
                    )
                };
                let mut table = csv::Writer::from_writer(Vec::new());
                is_first
                    .then(|| header.collect())
                    .into_iter()
                    .chain(count.entries().map(row))
                    .try_for_each(|row| table.write_record(row))?;
                String::from_utf8(table.into_inner()?)?
            }
            (CountFormat::Json, None) => {
                serde_json::to_string(&JsonLine {
                    subject: &subject,
                    key: EntryKey(Vec::new()),
                    outcome: outcome(count),
                })? + "\n"
            }
            (CountFormat::Json, Some(by)) => {
                let line = |(squares, count): (&[u32], Count)| {
                    let key = EntryKey(
                        columns(board, by).iter().copied().zip(key(board, by, squares)).collect(),
                    );
                    Ok(serde_json::to_string(&JsonLine {
                        subject: &subject,
                        key,
                        outcome: outcome(&count),
                    })? + "\n")
                };
                count.entries().map(line).collect::<Result<_>>()?
            }
        })
    }
}

/// The columns that say which entry of a table a count is.
fn columns(board: &Board, by: By) -> &'static [&'static str] {
    match by {
        By::Start if board.is_drawable() => &["row", "col"],
        By::Ends => &["start", "end"],
        By::Move => &["from", "to"],
        _ => &["square"],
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

fn grid_of_starts(board: &Board, count: &Count) -> String {
    let width = count.entries().map(|(_, count)| count.to_string().len()).max().unwrap_or(1);
    board.grid(width, |square| {
        count.starting_at(square).map_or(String::new(), |count| count.to_string())
    })
}

fn table_with_shares(board: &Board, by: By, count: &Count) -> String {
    let row = |(squares, entry): (&[u32], Count)| {
        let names = squares.iter().map(|&square| board.algebraic(square));
        Vec::from_iter(
            names.chain([entry.to_string(), format!("{:.2}%", 100.0 * entry.share_of(count))]),
        )
    };
    let header = Vec::from_iter(
        columns(board, by).iter().chain(&["count", "share"]).map(|&name| name.to_owned()),
    );
    let rows = Vec::from_iter([header].into_iter().chain(count.entries().map(row)));
    let widths = Vec::from_iter(
        (0..rows[0].len())
            .map(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or(0)),
    );
    let cell = |(column, text): (usize, &String)| match column < columns(board, by).len() {
        true => format!("{text:<0$}", widths[column]),
        false => format!("{text:>0$}", widths[column]),
    };
    rows.iter()
        .map(|row| Vec::from_iter(row.iter().enumerate().map(cell)).join("  ") + "\n")
        .collect()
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
