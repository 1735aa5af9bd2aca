//! Puts saved results side by side.

use std::io::Write;

use anyhow::{Result, ensure};
use serde::Serialize;

use super::saved::{SavedResult, SavedRow};
use super::series::warning_of;
use crate::cli::console::{counted, rounded};
use crate::cli::table::{TableFormat, as_text_cell, csv_line};

pub struct Comparison {
    pub machines: Vec<SavedResult>,
    /// The series that two or more of them ran, such as `search-small-v1`.
    pub shared: Vec<String>,
    /// Why each of the others is left out, and what was wrong with any run.
    pub remarks: Vec<String>,
}

#[derive(Serialize)]
struct ComparisonRecord<'a> {
    workload: String,
    /// `1 thread` or `best`.
    at: &'a str,
    machine: String,
    threads: usize,
    work_per_second: f64,
    ratio: f64,
}

const MEASURES: [&str; 2] = ["1 thread", "best"];

impl Comparison {
    pub fn new(mut machines: Vec<SavedResult>) -> Result<Self> {
        let names = Vec::from_iter(machines.iter().map(|machine| machine.name.clone()));
        for (index, machine) in machines.iter_mut().enumerate() {
            if names.iter().filter(|name| **name == machine.name).count() > 1 {
                machine.name += &format!(" ({})", index + 1);
            }
        }
        let mut all: Vec<&SavedRow> = Vec::new();
        for row in machines.iter().flat_map(|machine| &machine.rows) {
            if all.iter().all(|known| known.series() != row.series()) {
                all.push(row);
            }
        }
        let mut shared = Vec::new();
        let mut left_out = Vec::new();
        for row in all {
            let series = row.series();
            let unversioned = without_version(&row.workload);
            let (with, without): (Vec<_>, Vec<_>) = machines
                .iter()
                .partition(|machine| machine.rows.iter().any(|own| own.series() == series));
            for machine in without {
                let other = machine.rows.iter().find(|own| {
                    own.workload != row.workload && without_version(&own.workload) == unversioned
                });
                left_out.push(match other {
                    Some(other) => format!(
                        "{series} is not compared with the {} of {}, since different versions of a workload do different work",
                        other.workload, machine.name
                    ),
                    None => format!("{} did not run {series}", machine.name),
                });
            }
            shared.extend((with.len() > 1).then_some(series));
        }
        ensure!(
            !shared.is_empty(),
            "these results have no workload in common:\n{}",
            left_out.join("\n")
        );
        let mut comparison = Self { machines, shared, remarks: left_out };
        if comparison.scores().is_none()
            && comparison.machines.iter().all(|machine| machine.rows[0].score.is_some())
        {
            comparison.remarks.push(
                "the scores are not compared, since they are of different workloads".to_owned(),
            );
        }
        for SavedResult { name, rows } in &comparison.machines {
            let warning = |row: &SavedRow| {
                Some(warning_of(&row.series(), row.threads, row.warning.as_ref()?))
            };
            comparison.remarks.extend(
                rows.iter()
                    .filter_map(warning)
                    .map(|warning| format!("warning: {name}, {warning}")),
            );
        }
        Ok(comparison)
    }

    /// One for each machine, if all are of the same workloads.
    fn scores(&self) -> Option<Vec<f64>> {
        let workloads = self.machines[0].score_of();
        let score = |machine: &SavedResult| {
            if machine.score_of() == workloads { machine.rows[0].score } else { None }
        };
        self.machines.iter().map(score).collect()
    }

    /// For each machine, its row of a series at one of the `MEASURES`, and its rate over that of the
    /// first machine that has such a row.
    fn rows(&self, series: &str, measure: &str) -> Vec<Option<(&SavedRow, f64)>> {
        let is_wanted =
            |row: &&SavedRow| row.series() == series && (row.threads == 1 || measure == "best");
        let fastest = Vec::from_iter(self.machines.iter().map(|machine| {
            machine
                .rows
                .iter()
                .filter(is_wanted)
                .max_by(|a, b| a.work_per_second.total_cmp(&b.work_per_second))
        }));
        let base = fastest.iter().flatten().next().map_or(1.0, |row| row.work_per_second);
        fastest.into_iter().map(|row| row.map(|row| (row, row.work_per_second / base))).collect()
    }

    pub fn written(&self, format: TableFormat) -> Result<Vec<u8>> {
        if format == TableFormat::Text {
            return Ok(self.table().into_bytes());
        }
        let mut text = Vec::new();
        for (series, at) in self.shared.iter().flat_map(|series| MEASURES.map(|at| (series, at))) {
            for (machine, found) in self.machines.iter().zip(self.rows(series, at)) {
                let Some((&SavedRow { threads, work_per_second, .. }, ratio)) = found else {
                    continue;
                };
                let cell = if format == TableFormat::Csv { as_text_cell } else { str::to_owned };
                let workload = cell(series);
                let machine = cell(&machine.name);
                let ratio = (ratio * 1e4).round() / 1e4;
                let record =
                    ComparisonRecord { workload, at, machine, threads, work_per_second, ratio };
                match format {
                    TableFormat::Json => writeln!(text, "{}", serde_json::to_string(&record)?)?,
                    _ => text.extend(csv_line(&record, text.is_empty())?),
                }
            }
        }
        Ok(text)
    }

    fn table(&self) -> String {
        let mut text = String::new();
        for SavedResult { name, rows } in &self.machines {
            text += &format!(
                "{name}: {}, {}, ktour {}\n",
                rows[0].cpu,
                counted(rows[0].cores, "core"),
                rows[0].version
            );
        }
        let names = self.machines.iter().map(|machine| machine.name.clone());
        let mut lines =
            vec![Vec::from_iter(["workload".to_owned(), "at".to_owned()].into_iter().chain(names))];
        for (series, at) in self.shared.iter().flat_map(|series| MEASURES.map(|at| (series, at))) {
            let cell = |(row, ratio): (&SavedRow, f64)| {
                let threads = if at == "best" {
                    format!(" on {}", counted(row.threads, "thread"))
                } else {
                    String::new()
                };
                format!("{ratio:.2}x  {} {}/s{threads}", rounded(row.work_per_second), row.unit)
            };
            let cells =
                self.rows(series, at).into_iter().map(|found| found.map_or("-".to_owned(), cell));
            lines.push([series.clone(), at.to_owned()].into_iter().chain(cells).collect());
        }
        if let Some(scores) = self.scores() {
            let cells = scores.iter().map(|score| format!("{:.2}x  {score:.1}", score / scores[0]));
            lines.push(["score", "best"].map(str::to_owned).into_iter().chain(cells).collect());
        }
        let width = |column: usize| {
            lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0)
        };
        for line in &lines {
            let cells = line
                .iter()
                .enumerate()
                .map(|(column, cell)| format!("{cell:0$}   ", width(column).min(200)));
            text = text + "\n" + cells.collect::<String>().trim_end();
        }
        self.remarks.iter().fold(text + "\n", |text, reason| text + "\n" + reason)
            + if self.remarks.is_empty() { "" } else { "\n" }
    }
}

fn without_version(workload: &str) -> &str {
    workload.rsplit_once("-v").map_or(workload, |(name, _)| name)
}
