//! Writes what `--estimate` found.

use anyhow::Result;
use bytesize::ByteSize;
use ktour::{Estimate, Query};
use serde::Serialize;

use super::console::{counted, rounded, with_flags};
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
    reason: Option<String>,
    bytes_of_disk: f64,
    slices: usize,
    margin: f64,
    caution: Option<String>,
    /// CSV has no place for these.
    #[serde(skip_serializing_if = "Option::is_none")]
    terms: Option<Vec<serde_json::Value>>,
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
        reason: estimate.objection().and_then(|reason| reason.lines().next()).map(with_flags),
        bytes_of_disk: estimate.bytes_of_disk().round(),
        slices: estimate.slices(),
        margin: estimate.margin(),
        caution: estimate.caution().map(with_flags),
        terms: (format == TableFormat::Json)
            .then(|| estimate.terms().iter().map(term_as_json).collect()),
    };
    match format {
        TableFormat::Csv => return csv_line(&record, is_first),
        TableFormat::Json => return Ok((serde_json::to_string(&record)? + "\n").into_bytes()),
        TableFormat::Text => {}
    }
    let about =
        |amount: Option<String>, of: &str| amount.map(|amount| format!("about {amount}{of}"));
    let margin = format!(", a guess that can be {} times too short or too long", record.margin);
    let lines = [
        ("job", Some(query.to_string())),
        ("engine", Some(record.engine.to_owned())),
        (
            "time",
            record.seconds.map(|seconds| time(estimate) + if seconds < 1.0 { "" } else { &margin }),
        ),
        ("memory", about(record.bytes_of_memory.map(size_in_words), "")),
        (
            "disk",
            about(
                (record.bytes_of_disk > 0.0).then(|| size_in_words(record.bytes_of_disk)),
                " of scratch files",
            ),
        ),
        (
            "slices",
            about((record.slices > 1).then(|| record.slices.to_string()), ", one after another"),
        ),
        ("rows", about(record.rows.map(rounded), "")),
        ("bytes", about(record.bytes.map(size_in_words), " of plain CSV")),
    ];
    let terms = estimate.terms().iter().map(|term| {
        let memory = size_in_words(term.bytes_of_memory());
        (
            "term",
            Some(format!(
                "{}: {}, {memory}, {}",
                term.subject(),
                time(term),
                counted(term.slices(), "slice")
            )),
        )
    });
    let doubts = [
        ("caution", if record.in_reach { record.caution } else { None }),
        ("reach", record.reason.map(|reason| format!("out of reach here: {reason}"))),
    ];
    let lines = lines
        .into_iter()
        .chain(terms)
        .chain(doubts)
        .filter_map(|(name, value)| Some(format!("{name:8}{}\n", value?)));
    Ok((if is_first { "" } else { "\n" }.to_owned() + &lines.collect::<String>()).into_bytes())
}

fn time(estimate: &Estimate) -> String {
    if estimate.seconds() < 1.0 {
        "under a second".to_owned()
    } else {
        format!("about {}", estimate.time_in_words())
    }
}

fn term_as_json(term: &Estimate) -> serde_json::Value {
    serde_json::json!({
        "subject": term.subject(), "engine": term.engine(), "order": term.order(), "slices": term.slices(),
        "seconds": term.seconds(), "bytes_of_memory": term.bytes_of_memory().round(), "bytes_of_disk": term.bytes_of_disk().round(),
    })
}
