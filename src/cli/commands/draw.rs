//! `ktour draw`

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use ktour::Checker;

use crate::cli::console::{Console, counted};
use crate::cli::options::{BOARD_HELP, Resources, Selection, TOURS_HELP};
use crate::cli::output::{Output, choose_format};
use crate::cli::tour_file::TourReader;
use crate::cli::{input, picture};

const MOST_UNASKED: u64 = 400;
const MOST_STEPS: usize = 4_000_000;

const EXAMPLES: &str = "\
Examples:
  ktour list 5 --distinct | ktour draw 5 - -o tours.svg     a sheet of all 112
  ktour draw 8 tours.parquet --limit 12 -o first.svg
  ktour solve board.txt | ktour draw board.txt - > tour.svg";

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Svg,
}

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[arg(help = BOARD_HELP)]
    board: PathBuf,
    #[arg(help = TOURS_HELP)]
    file: PathBuf,
    /// Draw the first N tours. Without it, a file of more than 400 is refused
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    limit: Option<u64>,
    /// Write to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The format, whatever the extension
    #[arg(long, value_enum)]
    format: Option<Format>,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    resources: Resources,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let (path, inputs) = (self.output.as_deref(), [&*self.board, &*self.file]);
        self.resources.start();
        input::check_reads_standard_once(inputs)?;
        choose_format(self.format, path, &[("svg", Format::Svg)])?;
        let query = self.selection.query(&self.board, console)?;
        let output = Output::open(path, inputs)?;
        let (mut reader, mut checker) =
            (TourReader::open(&self.file, &query)?, Checker::new(&query));

        let (mut tours, mut tour) = (Vec::new(), Vec::new());
        while Some(reader.rows) != self.limit && reader.next(&mut tour)? {
            checker.check(&tour).map_err(|fault| anyhow!("{}, {fault}", reader.place()))?;
            ensure!(
                self.limit.is_some() || reader.rows <= MOST_UNASKED,
                "there are more than {MOST_UNASKED} tours: say how many to draw with --limit"
            );
            let most = MOST_STEPS / tour.len();
            ensure!(
                tours.len() < most,
                "a picture holds {MOST_STEPS} steps at most: give --limit {most} or less"
            );
            tours.push(tour.clone());
        }
        ensure!(!tours.is_empty(), "there are no tours to draw in {}", input::name(&self.file));
        output.commit_with(picture::sheet(&query, &tours))?;
        console.note(format_args!("drew {}", counted(tours.len(), "tour")));
        Ok(())
    }
}
