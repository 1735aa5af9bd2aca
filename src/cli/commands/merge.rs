//! `ktour merge`

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, anyhow};
use clap::ValueEnum;
use ktour::{MergeRequest, Run};

use crate::cli::console::{Console, counted};
use crate::cli::count_report::{CountFormat, CountReport, TimedCount};
use crate::cli::options::ranges::Named;
use crate::cli::options::{NotationChoice, Resources, writing};
use crate::cli::paths;

const EXAMPLES: &str = "\
Examples:
  ktour merge shards/*.json                       prints what `ktour count` would
  ktour merge shards/*.csv.zst -o tours.parquet   the rows of the whole list or sample";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The results of all the shards, in any order. Files of tours need their .meta.json beside them
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Write to this file. Its extension picks the format
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// text, csv, json or svg for a count; csv, csv.gz, csv.zst, parquet, npy or grid for tours
    #[arg(long, hide_possible_values = true, value_parser = ["text", "csv", "json", "svg", "csv.gz", "csv.zst", "parquet", "npy", "grid"])]
    format: Option<String>,
    /// How to write squares [default: as the shards do]
    #[arg(long, value_enum)]
    notation: Option<NotationChoice>,
    #[command(flatten)]
    resources: Resources,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let run = self.resources.start(console);
        let to =
            paths::destination(self.files.iter().map(PathBuf::as_path), self.output.as_deref())?;
        let request = MergeRequest::new(self.files.clone(), to.output)?;
        if request.has_tours() {
            self.merge_tours(&request, &run, console)
        } else {
            self.merge_counts(&request, &run, console)
        }
    }

    fn format<F: ValueEnum>(&self, of: &str) -> Result<Option<F>> {
        let parse = |name: &String| {
            F::from_str(name, false).map_err(|_| anyhow!("{name} is not a format for {of}"))
        };
        self.format.as_ref().map(parse).transpose()
    }

    fn merge_counts(&self, request: &MergeRequest, run: &Run, console: &Console) -> Result<()> {
        let began = Instant::now();
        let path = self.output.as_deref();
        let (query, count) = request.count(writing(None, self.notation), paths::input)?;
        let query = &query;
        let format = CountFormat::choose(
            self.format("a count")?,
            path,
            count.by(),
            count.measure().is_some(),
        )?;
        let mut report = CountReport::new(paths::output(path)?, format, false);
        let threads = run.usable_threads();
        report.add(
            &Named::of("-".into()),
            TimedCount { query, count: &count, threads, time: began.elapsed() },
        )?;
        report.commit()?;
        console.note_optimum(query, count.optimum());
        console
            .note(format_args!("added up {} of the {query}", counted(request.shards(), "shard")));
        Ok(())
    }

    fn merge_tours(&self, request: &MergeRequest, run: &Run, console: &Console) -> Result<()> {
        let writing = writing(self.format("tours")?, self.notation);
        let output = paths::output(self.output.as_deref())?;
        let whole =
            console.beside(&output).watch(run, || request.write_tours(writing, output, run))?;
        console.note_optimum(whole.query(), whole.optimum());
        console.note(format_args!(
            "joined {} into {}: {whole}",
            counted(request.shards(), "shard"),
            counted(whole.rows(), "row")
        ));
        Ok(())
    }
}
