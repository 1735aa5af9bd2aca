//! `ktour score`

use std::cmp::Reverse;
use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::Result;
use ktour::{Category, MarkedRow, Marker};
use serde::Serialize;

use crate::base::text::aligned;
use crate::cli::console::Console;
use crate::cli::options::{Resources, hiding};
use crate::cli::paths;
use crate::cli::table::{TableFormat, as_text_cell, csv_line};

const EXAMPLES: &str = "\
Examples:
  ktour score data/test.parquet answers.jsonl               the share that is right, and the faults
  ktour score data/test.parquet answers.jsonl -o marks.csv  a verdict and a reward for each row

Each line of ANSWERS is like {\"id\": \"test-0-5f3a9c\", \"answer\": \"... <answer>a1 b3 c5</answer>\"}.
To check tours that belong to no dataset, use `ktour verify --each`.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_args = hiding(&[&["scratch"]]))]
pub struct Args {
    /// One split of a folder that `ktour dataset` made, such as data/test.parquet
    dataset: PathBuf,
    /// JSON Lines with id and answer, or - for standard input
    answers: PathBuf,
    /// Write to this file. Its extension picks the format
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The format, whatever the extension: a summary, or a record for each row of the dataset
    #[arg(long, value_enum)]
    format: Option<TableFormat>,
    #[command(flatten)]
    resources: Resources,
}

#[derive(Serialize)]
struct MarkRecord {
    id: String,
    valid: bool,
    category: String,
    reward: Option<f64>,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let path = self.output.as_deref();
        let run = self.resources.start(console);
        let format = TableFormat::choose(self.format, path)?;
        paths::check([&*self.dataset, &*self.answers], path)?;
        let (split, answers) = (paths::input(&self.dataset)?, paths::input(&self.answers)?);
        let mut output = paths::output(path)?;
        let marker = if format == TableFormat::Text {
            Marker::new().without_rewards()
        } else {
            Marker::new()
        };
        let rows = console.watch(&run, || marker.mark_files(split, answers, &run))?;
        if format == TableFormat::Text {
            return Ok(output.commit_with(summary(&rows))?);
        }
        let mut lines = BufWriter::new(&mut output);
        for (number, MarkedRow { id, mark, .. }) in rows.into_iter().enumerate() {
            let id = if format == TableFormat::Csv { as_text_cell(&id) } else { id };
            let valid = mark.category == Category::Valid;
            let record =
                MarkRecord { id, valid, category: mark.category.to_string(), reward: mark.reward };
            match format {
                TableFormat::Json => writeln!(lines, "{}", serde_json::to_string(&record)?)?,
                _ => lines.write_all(&csv_line(&record, number == 0)?)?,
            }
        }
        lines.flush()?;
        drop(lines);
        Ok(output.commit()?)
    }
}

/// The rows with each key, in the order in which the keys first come.
fn grouped<'a, K: PartialEq>(
    rows: &'a [MarkedRow],
    key: impl Fn(&'a MarkedRow) -> K,
) -> Vec<(K, Vec<&'a MarkedRow>)> {
    let mut groups: Vec<(K, Vec<_>)> = Vec::new();
    for row in rows {
        match groups.iter_mut().find(|group| group.0 == key(row)) {
            Some(group) => group.1.push(row),
            None => groups.push((key(row), vec![row])),
        }
    }
    groups
}

fn summary(rows: &[MarkedRow]) -> String {
    // Only all of the rows are 100%, and only none are 0%.
    let percent = |part: usize, whole: usize| {
        let share = 100.0 * part as f64 / whole as f64;
        format!("{:.1}%", if part == 0 || part == whole { share } else { share.clamp(0.1, 99.9) })
    };
    let mut groups = grouped(rows, |row| (&*row.board, &*row.task));
    if groups.len() > 1 {
        groups.push((("all", ""), rows.iter().collect()));
    }
    let mut shares = vec![["board", "task", "rows", "right", "share"].map(str::to_owned).to_vec()];
    shares.extend(groups.into_iter().map(|((board, task), rows)| {
        let right = rows.iter().filter(|row| row.mark.category == Category::Valid).count();
        let task = task.replace(char::is_control, "?");
        vec![
            board.to_owned(),
            task,
            rows.len().to_string(),
            right.to_string(),
            percent(right, rows.len()),
        ]
    }));
    let mut groups = grouped(rows, |row| row.mark.category);
    groups.retain(|group| group.0 != Category::Valid);
    if groups.is_empty() {
        return aligned(&shares);
    }
    groups.sort_by_key(|group| Reverse(group.1.len()));
    let mut faults = vec![["fault", "rows", "share"].map(str::to_owned).to_vec()];
    let fault = |(category, wrong): (Category, Vec<_>)| {
        vec![category.to_string(), wrong.len().to_string(), percent(wrong.len(), rows.len())]
    };
    faults.extend(groups.into_iter().map(fault));
    format!("{}\n{}", aligned(&shares), aligned(&faults))
}
