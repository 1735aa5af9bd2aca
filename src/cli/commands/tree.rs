//! `ktour tree`

use std::path::PathBuf;

use anyhow::Result;
use ktour::{TreeFormat, TreeRequest};

use crate::cli::console::{Console, counted};
use crate::cli::options::{BOARD_HELP, GOAL_FLAGS, Resources, SelectionFlags, choice, hiding};
use crate::cli::paths;

const EXAMPLES: &str = "\
Examples:
  ktour tree 5                            the subtrees of 5x5, and how the threads shared them
  ktour tree 5 --savings                  what pruning, symmetry and merging each take off
  ktour tree 5 --without all --split-depth 1,2,3 --workers 64
  ktour tree 5 --split-depth 1,4 --workers 8 -o timeline.svg
  ktour tree 5 -o tree.html               a page with controls for the depth and the workers

A subtree is all the ways to go on from an opening, and a node is a path that the search enters.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_args = hiding(&[&GOAL_FLAGS, &["scratch"]]))]
pub struct Args {
    #[arg(help = BOARD_HELP)]
    board: PathBuf,
    /// Cut the tree D moves after the start square, once for each D [default: where it has some tens of subtrees]
    #[arg(long, value_name = "D,...", value_delimiter = ',')]
    split_depth: Vec<usize>,
    /// Search without pruning, symmetry or merging. Without all, it is the textbook's backtracker
    #[arg(long, value_name = "SAVING,...")]
    without: Vec<String>,
    /// Compare the textbook's backtracker with the search that adds each saving in turn
    #[arg(long)]
    savings: bool,
    /// Replay the measured subtrees on N workers
    #[arg(long, value_name = "N")]
    workers: Option<usize>,
    /// Write to this file. Its extension picks the format
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The format, whatever the extension: a table, a record for each subtree, a timeline or a page
    #[arg(long, value_parser = choice::<TreeFormat>())]
    format: Option<TreeFormat>,
    #[command(flatten)]
    selection: SelectionFlags,
    #[command(flatten)]
    resources: Resources,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let Self { split_depth: split_depths, without, savings, workers, format, .. } = self;
        let request = TreeRequest { split_depths, without, savings, workers, format };
        let path = self.output.as_deref();
        let notes = console.clone();
        let run = self.resources.start(console).on_forecast(move |forecast| {
            notes.note(format_args!("this search will take roughly {forecast}"));
        });
        let format = request.checked_format(&paths::destination([&*self.board], path)?)?;
        let query = self.selection.query(&self.board, console)?;
        let mut output = paths::output(path)?;
        let report = console.watch(&run, || request.measure(&query, format, &run))?;
        if let Some(workers) = workers
            && matches!(format, TreeFormat::Csv | TreeFormat::Json)
        {
            let workers = counted(workers, "worker");
            console.note(format_args!("the threads and times are a replay on {workers}"));
        }
        report.write(format, &mut output)?;
        Ok(output.commit()?)
    }
}
