//! `ktour verify`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use ktour::{TourReader, Verifier};

use crate::cli::console::Console;
use crate::cli::exit::Refuted;
use crate::cli::options::{BOARD_HELP, Resources, Selection, TOURS_HELP};
use crate::cli::paths;

const EXAMPLES: &str = "\
Examples:
  ktour verify 8 tours.csv                moves and repeats
  ktour verify 6 cycles.csv --closed --undirected --complete
  ktour solve 12 | ktour verify 12 -      a numbered grid
  ktour verify 5 sample.parquet --allow-repeats";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[arg(help = BOARD_HELP)]
    board: PathBuf,
    #[arg(help = TOURS_HELP)]
    file: PathBuf,
    /// Also check that no tour is missing
    #[arg(long)]
    complete: bool,
    /// Do not look for repeats, which a sample may well have
    #[arg(long, conflicts_with = "complete")]
    allow_repeats: bool,
    /// Write the verdict on a sound file there
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    resources: Resources,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let (run, inputs) = (self.resources.start(), [&*self.board, &*self.file]);
        paths::check(inputs, [self.output.as_deref()])?;
        let query = self.selection.query(&self.board, console)?;
        let output = paths::output(self.output.as_deref())?;
        let mut reader = TourReader::new(paths::input(&self.file)?, &query)?;
        let verifier = match (self.complete, self.allow_repeats) {
            (true, _) => Verifier::new().complete(),
            (_, true) => Verifier::new().allow_repeats(),
            _ => Verifier::new(),
        };
        let verdict = console.watch(&run, || verifier.verify(&mut reader, &run))?;
        if reader.counts_from_1() {
            console.note("reading indices as counted from 1");
        }
        ensure!(verdict.is_ok(), Refuted(verdict.to_string()));
        Ok(output.commit_with(format!("{verdict}\n"))?)
    }
}
