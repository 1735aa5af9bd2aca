//! Subtrees and events as records for other programs.

use std::io::{self, BufWriter, Write};
use std::time::Duration;

use serde::{Serialize, Serializer};

use super::{TreeFormat, TreeReport};
use crate::base::error::Result;
use crate::jobs::shown::{BackReason, TraceEvent, TreeCut};

const SUBTREE_COLUMNS: [&str; 9] =
    ["depth", "subtree", "opening", "weight", "nodes", "tours", "thread", "start_s", "seconds"];
const SEARCH_COLUMNS: [&str; 5] = ["depth", "search", "nodes", "tours", "seconds"];

#[derive(Serialize)]
struct SubtreeRecord<'a> {
    depth: usize,
    subtree: usize,
    opening: OpeningCell<'a>,
    weight: u64,
    nodes: u64,
    tours: u128,
    thread: usize,
    start_s: f64,
    seconds: f64,
}

#[derive(Serialize)]
struct SearchRecord {
    depth: usize,
    search: String,
    nodes: u64,
    tours: u128,
    seconds: f64,
}

/// A list in JSON, and in CSV one cell with spaces.
struct OpeningCell<'a>(&'a [u32], TreeFormat);

impl Serialize for OpeningCell<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.1 {
            TreeFormat::Json => self.0.serialize(serializer),
            _ => Vec::from_iter(self.0.iter().map(u32::to_string)).join(" ").serialize(serializer),
        }
    }
}

/// By one division, which leaves no stray last digits.
fn seconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e9
}

pub(super) fn write(report: &TreeReport, format: TreeFormat, output: &mut dyn Write) -> Result<()> {
    if report.is_of_savings {
        let searches = report.cuts.iter().map(search_record);
        return Ok(write_all(&SEARCH_COLUMNS, searches, format, output)?);
    }
    let subtrees = report.cuts.iter().flat_map(|cut| {
        let timetable = report.timetable(cut);
        cut.subtrees().iter().enumerate().map(move |(number, subtree)| {
            let shift = timetable.shifts()[number];
            SubtreeRecord {
                depth: cut.depth(),
                subtree: number,
                opening: OpeningCell(&subtree.opening, format),
                weight: subtree.weight,
                nodes: subtree.nodes,
                tours: subtree.tours,
                thread: shift.thread,
                start_s: seconds(shift.start),
                seconds: seconds(shift.length),
            }
        })
    });
    Ok(write_all(&SUBTREE_COLUMNS, subtrees, format, output)?)
}

fn search_record(cut: &TreeCut) -> SearchRecord {
    let savings = Vec::from_iter(cut.savings().iter().map(ToString::to_string));
    SearchRecord {
        depth: cut.depth(),
        search: if savings.is_empty() { "textbook".to_owned() } else { savings.join("+") },
        nodes: cut.nodes(),
        tours: cut.count(),
        seconds: seconds(cut.timetable().length()),
    }
}

fn write_all(
    columns: &[&str],
    mut records: impl Iterator<Item = impl Serialize>,
    format: TreeFormat,
    output: &mut dyn Write,
) -> io::Result<()> {
    if format == TreeFormat::Json {
        let mut lines = BufWriter::new(output);
        for record in records {
            serde_json::to_writer(&mut lines, &record)?;
            writeln!(lines)?;
        }
        return lines.flush();
    }
    let mut rows = csv_writer(columns, output)?;
    records.try_for_each(|record| rows.serialize(record)).map_err(io_error)?;
    rows.flush()
}

/// It has its header even if no row follows.
fn csv_writer<'a>(
    columns: &[&str],
    output: &'a mut dyn Write,
) -> io::Result<csv::Writer<&'a mut dyn Write>> {
    let mut writer =
        csv::WriterBuilder::new().has_headers(false).buffer_capacity(1 << 16).from_writer(output);
    writer.write_record(columns).map_err(io_error)?;
    Ok(writer)
}

/// The library's own conversion would hide that a pipe was closed.
fn io_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}

/// Streams the events of a trace as CSV.
pub(crate) struct EventWriter<'a>(csv::Writer<&'a mut dyn Write>);

impl<'a> EventWriter<'a> {
    pub fn new(output: &'a mut dyn Write) -> Result<Self> {
        Ok(Self(csv_writer(&["event", "step", "square", "reason"], output)?))
    }

    pub fn push(&mut self, event: &TraceEvent) -> Result<()> {
        let reason = event.reason.as_ref().map(BackReason::words);
        Ok(self.0.serialize((event.name(), event.step, event.square, reason)).map_err(io_error)?)
    }

    pub fn finish(mut self) -> Result<()> {
        Ok(self.0.flush()?)
    }
}
