//! Writes what `--estimate` found.

use anyhow::Result;
use bytesize::ByteSize;
use ktour::{Estimate, Query};
use serde::Serialize;

use super::console::rounded;
use super::table::{TableFormat, csv_line};

#[derive(Serialize)]
struct EstimateRecord<'a> {
    board: String,
    piece: String,
    selection: String,
    engine: &'a str,
    /// These two are `None` if no engine takes the job at all.
    seconds: Option<f64>,
    bytes_of_memory: Option<f64>,
    rows: Option<f64>,
    bytes: Option<f64>,
    in_reach: bool,
    reason: Option<&'a str>,
    bytes_of_disk: f64,
    slices: usize,
}

pub fn size_in_words(bytes: f64) -> String {
    if bytes < 1e18 { ByteSize(bytes as u64).to_string() } else { format!("{bytes:.0e} bytes") }
}

/// `row_bytes` is the length of a row of plain CSV, for a job that writes rows.
pub fn written(
    query: &Query,
    estimate: &Estimate,
    row_bytes: f64,
    format: TableFormat,
    is_first: bool,
) -> Result<Vec<u8>> {
    let finite = |number: f64| Some(number).filter(|number| number.is_finite());
    let record = EstimateRecord {
        board: query.board().to_string(),
        piece: super::count_report::piece_name(query),
        selection: query.selection(),
        engine: estimate.engine(),
        seconds: finite(estimate.seconds()).map(|seconds| (seconds * 1e3).ceil() / 1e3),
        bytes_of_memory: finite(estimate.bytes_of_memory().round()),
        rows: estimate.rows().map(f64::round),
        bytes: estimate.rows().map(|rows| (rows * row_bytes).round()),
        in_reach: estimate.objection().is_none(),
        reason: estimate.objection().and_then(|reason| reason.lines().next()),
        bytes_of_disk: estimate.bytes_of_disk().round(),
        slices: estimate.slices(),
    };
    match format {
        TableFormat::Csv => return csv_line(&record, is_first),
        TableFormat::Json => return Ok((serde_json::to_string(&record)? + "\n").into_bytes()),
        TableFormat::Text => {}
    }
    let time = |seconds| {
        if seconds < 1.0 {
            "under a second".to_owned()
        } else {
            format!("about {}", estimate.time_in_words())
        }
    };
    let lines = [
        ("job", Some(query.to_string())),
        ("engine", Some(record.engine.to_owned())),
        ("time", record.seconds.map(time)),
        ("memory", record.bytes_of_memory.map(|bytes| format!("about {}", size_in_words(bytes)))),
        (
            "disk",
            (record.bytes_of_disk > 0.0)
                .then(|| format!("about {} of scratch files", size_in_words(record.bytes_of_disk))),
        ),
        (
            "slices",
            (record.slices > 1).then(|| format!("about {}, one after another", record.slices)),
        ),
        ("rows", record.rows.map(|rows| format!("about {}", rounded(rows)))),
        ("bytes", record.bytes.map(|bytes| format!("about {} of plain CSV", size_in_words(bytes)))),
        (
            "reach",
            record.reason.map(|reason| {
                if reason.contains("out of reach") {
                    reason.to_owned()
                } else {
                    format!("out of reach here: {reason}")
                }
            }),
        ),
    ];
    let lines = lines.into_iter().filter_map(|(name, value)| Some(format!("{name:8}{}\n", value?)));
    Ok((if is_first { "" } else { "\n" }.to_owned() + &lines.collect::<String>()).into_bytes())
}
