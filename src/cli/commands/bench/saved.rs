//! Reads a result that `bench` saved as JSON or CSV.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::record::FORMAT_VERSION;
use super::series::{label_of, score_of};
use crate::cli::paths;

const UNUSABLE: &str = "it is damaged, or is not a result of `ktour bench`";

/// A row of the table of scaling.
#[derive(Deserialize)]
pub struct SavedRow {
    pub workload: String,
    split_depth: Option<usize>,
    pub threads: usize,
    pub work_per_second: f64,
    pub unit: String,
    pub warning: Option<String>,
}

/// What every record of a result repeats.
#[derive(Deserialize)]
pub struct SavedMachine {
    pub cpu: String,
    pub cores: usize,
    pub version: String,
    label: Option<String>,
    pub single_score: Option<f64>,
    pub multi_score: Option<f64>,
    pub score_version: Option<u32>,
    pub score_warning: Option<String>,
    /// Of the workloads in the table.
    pub score: Option<f64>,
    score_of: Option<String>,
    /// A quick run has none.
    workload: Option<String>,
}

#[derive(Deserialize)]
struct SavedVersion {
    /// It is left out of version 1.
    format_version: Option<u32>,
}

pub struct SavedResult {
    /// Its label, or else the name of its file.
    pub name: String,
    pub machine: SavedMachine,
    pub rows: Vec<SavedRow>,
}

impl SavedRow {
    pub fn series(&self) -> String {
        label_of(&self.workload, self.split_depth)
    }
}

impl SavedResult {
    /// What the score of its table is of. Earlier releases did not say, but saved every series.
    pub fn score_of(&self) -> String {
        let of_rows = || score_of(self.rows.iter().map(SavedRow::series));
        self.machine.score_of.clone().unwrap_or_else(of_rows)
    }

    /// The version of its two scores, and the scores.
    pub fn scores(&self) -> Option<(u32, [f64; 2])> {
        let SavedMachine { score_version, single_score, multi_score, .. } = self.machine;
        Some((score_version?, [single_score?, multi_score?]))
    }

    pub fn read(path: &Path) -> Result<Self> {
        let input = paths::input(path)?;
        let read = || parse(input.text()?.trim_start());
        let (mut machine, mut rows) =
            read().with_context(|| format!("cannot compare {}", path.display()))?;
        let SavedMachine { cpu, version, label, score_of, score_warning, .. } = &mut machine;
        let of_rows = rows
            .iter_mut()
            .flat_map(|row| [Some(&mut row.workload), Some(&mut row.unit), row.warning.as_mut()]);
        let of_machine =
            [Some(cpu), Some(version), label.as_mut(), score_of.as_mut(), score_warning.as_mut()];
        of_rows.chain(of_machine).flatten().for_each(|text| *text = printable(text));
        let of_file = || printable(&path.file_stem().unwrap_or_default().to_string_lossy());
        Ok(Self { name: machine.label.clone().unwrap_or_else(of_file), machine, rows })
    }
}

pub fn printable(text: &str) -> String {
    text.replace(
        |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}'),
        "?",
    )
}

fn parse(text: &str) -> Result<(SavedMachine, Vec<SavedRow>)> {
    let is_known = |saved: &SavedVersion| saved.format_version.unwrap_or(1) <= FORMAT_VERSION;
    ensure!(records(text)?.iter().all(is_known), "its format needs a newer ktour");
    let mut machines: Vec<SavedMachine> = records(text)?;
    let Some(first) = machines.first() else { bail!("it has no measurements") };
    let is_of_first = |other: &SavedMachine| {
        (&other.label, &other.cpu, other.multi_score)
            == (&first.label, &first.cpu, first.multi_score)
    };
    ensure!(
        machines.iter().all(is_of_first),
        "it has the results of several machines or runs: give each a file"
    );
    ensure!(
        first.workload.is_some() || first.multi_score.is_some(),
        "it has no scores of a whole machine, as a run with --duration or --per-core has none"
    );
    let rows: Vec<SavedRow> = if first.workload.is_some() { records(text)? } else { Vec::new() };
    let scores = [first.single_score, first.multi_score, first.score].into_iter().flatten();
    let mut rates = rows.iter().map(|row| row.work_per_second).chain(scores);
    let are_sound = rates.all(|rate| rate.is_normal() && rate > 0.0);
    ensure!(are_sound && rows.iter().all(|row| row.threads > 0), UNUSABLE);
    Ok((machines.swap_remove(0), rows))
}

fn records<T: DeserializeOwned>(text: &str) -> Result<Vec<T>> {
    let is_header = |line: &str| {
        ["work_per_second", "score_version"].iter().any(|name| line.to_lowercase().contains(name))
    };
    match (text.chars().next(), text.lines().position(is_header)) {
        (Some('['), _) => serde_json::from_str(text).context(UNUSABLE),
        (Some('{'), _) => serde_json::Deserializer::from_str(text)
            .into_iter()
            .collect::<Result<_, _>>()
            .context(UNUSABLE),
        (_, Some(header)) => {
            table_rows(&Vec::from_iter(text.lines().skip(header))).context(UNUSABLE)
        }
        _ => bail!("it is not a saved result, which `ktour bench -o FILE.json` makes"),
    }
}

/// The first of `lines` is the header. A spreadsheet may have saved them with another separator.
fn table_rows<T: DeserializeOwned>(lines: &[&str]) -> Result<Vec<T>> {
    let separator = lines[0].bytes().find(|byte| b",;\t|".contains(byte)).unwrap_or(b',');
    let filled = lines[1..].iter().filter(|line| line.contains(char::is_alphanumeric));
    let text = filled.fold(lines[0].to_lowercase(), |text, line| text + "\n" + line);
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes());
    Ok(reader.deserialize().collect::<Result<_, _>>()?)
}
