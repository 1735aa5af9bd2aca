//! The benchmark's results as a table, CSV or JSON.

use std::collections::BTreeSet;
use std::io::Write;

use anyhow::Result;
use serde::Serialize;

use super::machine::Machine;
use super::series::{Point, Series};
use crate::cli::console::{counted, rounded};
use crate::cli::table::{TableFormat, as_text_cell, csv_line};

#[derive(Serialize)]
struct SeriesRecord<'a> {
    workload: &'a str,
    split_depth: Option<usize>,
    threads: usize,
    seconds: f64,
    spread: Option<f64>,
    cpu_seconds: f64,
    work: u64,
    unit: &'a str,
    work_per_second: u64,
    speedup: Option<f64>,
    efficiency: Option<f64>,
    count: String,
    projected_efficiency_16: Option<f64>,
    projected_efficiency_128: Option<f64>,
    score: f64,
    cpu: &'a str,
    cores: usize,
    memory_bytes: u64,
    version: &'a str,
    build: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<String>,
    score_of: String,
    warning: Option<String>,
}

/// The geometric mean of the series' best rates, in millions a second.
fn score(all: &[Series]) -> f64 {
    let best_rate =
        |series: &Series| series.points.iter().map(|point| series.rate(point)).fold(0.0, f64::max);
    (all.iter().map(|series| best_rate(series).ln()).sum::<f64>() / all.len() as f64).exp() / 1e6
}

/// Names what a score is of. Two scores compare only if this is the same.
pub fn score_of(series: impl Iterator<Item = String>) -> String {
    Vec::from_iter(BTreeSet::from_iter(series)).join(" + ")
}

pub fn written(machine: &Machine, all: &[Series], format: TableFormat) -> Result<Vec<u8>> {
    let mut text = Vec::new();
    if format == TableFormat::Text {
        write_tables(&mut text, machine, all)?;
        return Ok(text);
    }
    for series in all {
        for point in &series.points {
            let mut record = record(machine, series, point, all);
            if format == TableFormat::Csv {
                record.label = record.label.as_deref().map(as_text_cell);
            }
            match format {
                TableFormat::Json => writeln!(text, "{}", serde_json::to_string(&record)?)?,
                _ => text.extend(csv_line(&record, text.is_empty())?),
            }
        }
    }
    Ok(text)
}

fn record<'a>(
    machine: &'a Machine,
    series: &'a Series,
    point: &Point,
    all: &[Series],
) -> SeriesRecord<'a> {
    let short = |number: f64| (number * 1e4).round() / 1e4;
    SeriesRecord {
        workload: &series.name,
        split_depth: series.split_depth,
        threads: point.threads,
        seconds: short(point.seconds()),
        spread: point.spread().map(short),
        cpu_seconds: short(point.cpu_seconds()),
        work: series.first.work(),
        unit: series.unit,
        work_per_second: series.rate(point) as u64,
        speedup: series.speed_up(point).map(short),
        efficiency: series.efficiency(point).map(short),
        count: series.first.tours().to_string(),
        projected_efficiency_16: series.projected_efficiency(16).map(short),
        projected_efficiency_128: series.projected_efficiency(128).map(short),
        score: short(score(all)),
        cpu: &machine.cpu,
        cores: machine.cores,
        memory_bytes: machine.memory.0,
        version: machine.version,
        build: &machine.build,
        label: machine.label.clone(),
        score_of: score_of(all.iter().map(Series::label)),
        warning: point.warning(),
    }
}

fn write_tables(text: &mut Vec<u8>, machine: &Machine, all: &[Series]) -> Result<()> {
    let or_dash = |cell: Option<String>| cell.unwrap_or_else(|| "-".to_owned());
    if let Some(label) = &machine.label {
        write!(text, "{label}: ")?;
    }
    writeln!(
        text,
        "{}, {}, {} of memory",
        machine.cpu,
        counted(machine.cores, "core"),
        machine.memory
    )?;
    writeln!(text, "ktour {} ({})", machine.version, machine.build)?;
    for series in all {
        let Series { description, unit, first, .. } = series;
        writeln!(text, "\n{}: {} {unit} for the {description}", series.label(), first.work())?;
        writeln!(
            text,
            "threads  median s  spread     CPU s  {:>9}  speed-up  efficiency",
            format!("{unit}/s")
        )?;
        for point in &series.points {
            writeln!(
                text,
                "{:7}  {:8.3}  {:>6}  {:8.3}  {:>9}  {:>8}  {:>10}",
                point.threads,
                point.seconds(),
                or_dash(point.spread().map(|spread| format!("{:.1}%", 100.0 * spread))),
                point.cpu_seconds(),
                rounded(series.rate(point)),
                or_dash(series.speed_up(point).map(|times| format!("{times:.2}x"))),
                or_dash(series.efficiency(point).map(|share| format!("{:.0}%", 100.0 * share)))
            )?;
        }
        for warning in series.warnings() {
            writeln!(text, "warning: {warning}")?;
        }
        if let Some((few, many)) =
            series.projected_efficiency(16).zip(series.projected_efficiency(128))
        {
            let units = first.unit_times().len();
            let few = 100.0 * few;
            let many = 100.0 * many;
            writeln!(
                text,
                "projection from {}: {few:.0}% on 16 workers, {many:.0}% on 128",
                counted(units, "unit time")
            )?;
        }
    }
    writeln!(
        text,
        "\nCompare the score only with another of {}.",
        score_of(all.iter().map(Series::label))
    )?;
    Ok(writeln!(text, "score: {:.1}", score(all))?)
}
