//! `ktour verify`

use std::path::PathBuf;

use anyhow::{Result, bail};
use ktour::{Checker, Counter};

use crate::cli::console::{Console, counted};
use crate::cli::exit::Refuted;
use crate::cli::input;
use crate::cli::options::{BOARD_HELP, Resources, Selection, TOURS_HELP};
use crate::cli::output::Output;
use crate::cli::repeats::Repeats;
use crate::cli::tour_file::TourReader;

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
        input::check_reads_standard_once(inputs)?;
        let query = self.selection.query(&self.board, console)?;
        let output = Output::open(self.output.as_deref(), inputs)?;
        let (mut reader, mut checker) =
            (TourReader::open(&self.file, &query)?, Checker::new(&query));
        let mut repeats = (!self.allow_repeats)
            .then(|| Repeats::new(&self.file, &query, run.usable_memory()))
            .transpose()?;

        let mut tour = Vec::new();
        console.watch_rows("checking", |rows| {
            while reader.next(&mut tour)? {
                if reader.rows == 1 && reader.counts_from_1() {
                    console.note("reading indices as counted from 1");
                }
                if let Err(fault) = checker.canonicalise(&mut tour) {
                    bail!(Refuted(format!("{}, {fault}", reader.place())));
                }
                if let Some(repeats) = &mut repeats
                    && let Some(earlier) = repeats.add(&tour)?
                {
                    bail!(Refuted(format!("{} repeats the tour of row {earlier}", reader.place())));
                }
                rows.set(reader.rows);
            }
            Ok(())
        })?;

        if self.complete {
            let count = console.watch(&run, || Counter::new(&query).count(&run))?;
            if count.to_u128() != Some(reader.rows.into()) {
                bail!(Refuted(format!(
                    "tours are missing: there are {count} {query}, and the file has {}",
                    reader.rows
                )));
            }
        }
        let repeats = if self.allow_repeats { "" } else { ", no repeats" };
        let missing = if self.complete { ", none missing" } else { "" };
        output
            .commit_with(format!("ok: {}{repeats}{missing}\n", counted(reader.rows, "valid tour")))
    }
}
