//! The benchmark's results as a table, CSV or JSON.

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
    spread: f64,
    cpu_seconds: f64,
    work: u64,
    unit: &'a str,
    work_per_second: u64,
    speedup: f64,
    efficiency: f64,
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
}

/// The geometric mean of the series' best rates, in millions a second.
fn score(all: &[Series]) -> f64 {
    let best_rate =
        |series: &Series| series.points.iter().map(|point| series.rate(point)).fold(0.0, f64::max);
    (all.iter().map(|series| best_rate(series).ln()).sum::<f64>() / all.len() as f64).exp() / 1e6
}

pub fn written(machine: &Machine, all: &[Series], format: TableFormat) -> Result<Vec<u8>> {
    let mut text = Vec::new();
    if format == TableFormat::Text {
        write_tables(&mut text, machine, all)?;
        return Ok(text);
    }
    for series in all {
        for point in &series.points {
            let mut record = record(machine, series, point, score(all));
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
    score: f64,
) -> SeriesRecord<'a> {
    let short = |number: f64| (number * 1e4).round() / 1e4;
    SeriesRecord {
        workload: &series.name,
        split_depth: series.split_depth,
        threads: point.threads,
        seconds: short(point.seconds()),
        spread: short(point.spread()),
        cpu_seconds: short(point.cpu_seconds()),
        work: series.first.work(),
        unit: series.unit,
        work_per_second: series.rate(point) as u64,
        speedup: short(series.speed_up(point)),
        efficiency: short(series.speed_up(point) / point.threads as f64),
        count: series.first.tours().to_string(),
        projected_efficiency_16: series.projected_efficiency(16).map(short),
        projected_efficiency_128: series.projected_efficiency(128).map(short),
        score: short(score),
        cpu: &machine.cpu,
        cores: machine.cores,
        memory_bytes: machine.memory.0,
        version: machine.version,
        build: &machine.build,
        label: machine.label.clone(),
    }
}

fn write_tables(text: &mut Vec<u8>, machine: &Machine, all: &[Series]) -> Result<()> {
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
                "{:7}  {:8.3}  {:5.1}%  {:8.3}  {:>9}  {:7.2}x  {:9.0}%",
                point.threads,
                point.seconds(),
                100.0 * point.spread(),
                point.cpu_seconds(),
                rounded(series.rate(point)),
                series.speed_up(point),
                100.0 * series.speed_up(point) / point.threads as f64
            )?;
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
    Ok(writeln!(text, "\nscore: {:.1}", score(all))?)
}
