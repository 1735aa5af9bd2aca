//! Reads a result that `bench` saved as JSON or CSV.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use super::report::score_of;
use super::series::label_of;
use crate::cli::paths;

#[derive(Deserialize)]
pub struct SavedRow {
    pub workload: String,
    split_depth: Option<usize>,
    pub threads: usize,
    pub work_per_second: f64,
    pub unit: String,
    pub cpu: String,
    pub cores: usize,
    pub version: String,
    #[serde(default)]
    label: Option<String>,
    #[serde(default)]
    pub score: Option<f64>,
    #[serde(default)]
    score_of: Option<String>,
    #[serde(default)]
    pub warning: Option<String>,
    /// Left out while it is 1.
    #[serde(default)]
    format_version: Option<u32>,
}

pub struct SavedResult {
    /// Its label, or else the name of its file.
    pub name: String,
    /// At least one.
    pub rows: Vec<SavedRow>,
}

impl SavedRow {
    pub fn series(&self) -> String {
        label_of(&self.workload, self.split_depth)
    }
}

impl SavedResult {
    /// What its score is of. Earlier releases did not say, but saved every series.
    pub fn score_of(&self) -> String {
        self.rows[0]
            .score_of
            .clone()
            .unwrap_or_else(|| score_of(self.rows.iter().map(SavedRow::series)))
    }

    pub fn read(path: &Path) -> Result<Self> {
        let input = paths::input(path)?;
        let read = || rows_in(input.text()?.trim());
        let mut rows = read().with_context(|| format!("cannot compare {}", path.display()))?;
        for row in &mut rows {
            for text in [&mut row.workload, &mut row.unit, &mut row.cpu, &mut row.version]
                .into_iter()
                .chain([&mut row.label, &mut row.score_of, &mut row.warning].into_iter().flatten())
            {
                *text = printable(text);
            }
        }
        let of_file = || printable(&path.file_stem().unwrap_or_default().to_string_lossy());
        Ok(Self { name: rows[0].label.clone().unwrap_or_else(of_file), rows })
    }
}

pub fn printable(text: &str) -> String {
    text.replace(
        |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}'),
        "?",
    )
}

fn rows_in(text: &str) -> Result<Vec<SavedRow>> {
    let unusable = "it is damaged, or is not a result of `ktour bench`";
    let header = text.lines().position(|line| line.to_lowercase().contains("work_per_second"));
    let rows: Vec<SavedRow> = match (text.chars().next(), header) {
        (Some('['), _) => serde_json::from_str(text).context(unusable)?,
        (Some('{'), _) => serde_json::Deserializer::from_str(text)
            .into_iter()
            .collect::<Result<_, _>>()
            .context(unusable)?,
        (_, Some(header)) => {
            table_rows(&Vec::from_iter(text.lines().skip(header))).context(unusable)?
        }
        _ => bail!("it is not a saved result, which `ktour bench -o FILE.json` makes"),
    };
    let Some(first) = rows.first() else { bail!("it has no measurements") };
    for row in &rows {
        ensure!(
            row.format_version.is_none_or(|version| version == 1),
            "its format needs a newer ktour"
        );
        ensure!(
            row.threads > 0 && row.work_per_second.is_normal() && row.work_per_second > 0.0,
            "{unusable}"
        );
        ensure!(
            (&row.label, &row.cpu) == (&first.label, &first.cpu),
            "it has the results of several machines: give each a file"
        );
    }
    Ok(rows)
}

/// The first of `lines` is the header. A spreadsheet may have saved them with another separator.
fn table_rows(lines: &[&str]) -> Result<Vec<SavedRow>> {
    let separator = lines[0].bytes().find(|byte| b",;\t|".contains(byte)).unwrap_or(b',');
    let filled = lines[1..].iter().filter(|line| line.contains(char::is_alphanumeric));
    let text = filled.fold(lines[0].to_lowercase(), |text, line| text + "\n" + line);
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes());
    Ok(reader.deserialize().collect::<Result<_, _>>()?)
}
