//! `ktour merge`

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, anyhow, ensure};
use clap::ValueEnum;
use ktour::{Notation, Partial, Run, TourShards, TourWriter};

use crate::cli::console::{Console, counted};
use crate::cli::count_report::{CountFormat, CountReport, Counted};
use crate::cli::options::ranges::Named;
use crate::cli::options::{NotationChoice, Resources, TourFormat};
use crate::cli::paths::{self, Written};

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
        // A wildcard brings in the metadata along with the tours.
        let companions: HashSet<_> = self.files.iter().map(TourShards::metadata_path).collect();
        let files: Vec<&Path> = self
            .files
            .iter()
            .filter(|&file| !companions.contains(file))
            .map(PathBuf::as_path)
            .collect();
        let reads = files.iter().copied();
        let output = self.output.as_deref();
        if files.iter().any(|file| TourShards::metadata_path(file).exists()) {
            paths::check(reads, &[Written::Tours(output)])?;
            self.merge_tours(&files, &run, console)
        } else {
            paths::check(reads, &[Written::File(output)])?;
            self.merge_counts(&files, &run, console)
        }
    }

    fn format<F: ValueEnum>(&self, of: &str) -> Result<Option<F>> {
        let parse = |name: &String| {
            F::from_str(name, false).map_err(|_| anyhow!("{name} is not a format for {of}"))
        };
        self.format.as_ref().map(parse).transpose()
    }

    fn merge_counts(&self, files: &[&Path], run: &Run, console: &Console) -> Result<()> {
        ensure!(
            self.notation.is_none(),
            "--notation is for tours, and these are the shards of a count"
        );
        let began = Instant::now();
        let path = self.output.as_deref();
        let parts = files.iter().map(|file| Ok(Partial::read_from(paths::input(file)?)?));
        let parts: Vec<Partial> = parts.collect::<Result<_>>()?;
        let count = Partial::merge(&parts)?;
        let query = parts[0].query();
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
            Counted { query, count: &count, threads, time: began.elapsed() },
        )?;
        report.commit()?;
        console.note_optimum(query, count.optimum());
        console.note(format_args!("added up {} of the {query}", counted(parts.len(), "shard")));
        Ok(())
    }

    fn merge_tours(&self, files: &[&Path], run: &Run, console: &Console) -> Result<()> {
        let shards = TourShards::open(files)?;
        let path = self.output.as_deref();
        let whole = shards.whole();
        let format = TourFormat::choose(self.format("tours")?, path)?;
        let inherited = if format.has_notations() { shards.notation() } else { Notation::Index };
        let output = paths::output(path)?;
        let notation = match self.notation {
            None => inherited,
            asked => NotationChoice::choose(asked, whole.query().board(), format)?,
        };
        let watcher = console.beside(&output);
        let writer = TourWriter::new(output, whole.query(), format, notation, run)?;
        watcher.watch(run, || shards.merge(writer, run))?;
        console.note_optimum(whole.query(), whole.optimum());
        console.note(format_args!(
            "joined {} into {}: {whole}",
            counted(files.len(), "shard"),
            counted(whole.rows(), "row")
        ));
        Ok(())
    }
}
