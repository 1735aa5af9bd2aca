//! `ktour puzzle`

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use ktour::{Grade, Puzzle, PuzzleFormat, PuzzleRequest};

use crate::cli::console::{Console, seconds};
use crate::cli::options::{
    GOAL_FLAGS, GRAPH_FLAGS, Resources, SelectionFlags, choice, hiding, picked_seed,
};
use crate::cli::paths;
use crate::cli::results::Results;

const EXAMPLES: &str = "\
Examples:
  ktour puzzle 8                          a knight's puzzle, as a board file
  ktour puzzle 6 --piece king --grade easy -n 6 --solutions -o sheet.svg
  ktour puzzle 7 --piece wazir --waypoints          Zip
  ktour puzzle 6 --piece king -n 1000 --seed 1 -o puzzles.jsonl";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum FormatChoice {
    #[value(alias = "text")]
    Grid,
    #[value(alias = "jsonl")]
    Json,
    Svg,
}

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_args = hiding(&[&GOAL_FLAGS, &GRAPH_FLAGS, &["magic", "undirected", "distinct", "symmetry"]]))]
pub struct Args {
    /// A size, rows first (8, 5x6), a board file whose holes and clues stay, or - for standard input
    board: PathBuf,
    /// How many puzzles to make. They all differ
    #[arg(short = 'n', long = "number", value_name = "N", default_value_t = 1)]
    size: u64,
    /// The same seed gives the same puzzles [default: a random one, which is reported]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// The method of making them, which with the seed fixes the puzzles [default: 1]
    #[arg(long, value_name = "N", hide_short_help = true)]
    method: Option<u32>,
    /// The hardest deduction that a person needs [default: any, with no clue to spare]
    #[arg(long, value_parser = choice::<Grade>())]
    grade: Option<Grade>,
    /// The clues' squares are the same after a half turn
    #[arg(long)]
    symmetric_clues: bool,
    /// Write to this file. Its extension picks the format
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The format, whatever the extension: board files, a JSON object a line, or a sheet to print
    #[arg(long, value_enum)]
    format: Option<FormatChoice>,
    /// On a sheet, add the answers below
    #[arg(long)]
    solutions: bool,
    /// On a sheet, label the files and ranks
    #[arg(long)]
    coordinates: bool,
    #[command(flatten)]
    selection: SelectionFlags,
    #[command(flatten)]
    resources: Resources,
}

impl Args {
    pub fn run(mut self, console: &Console) -> Result<()> {
        let began = Instant::now();
        self.selection.is_for_puzzles = true;
        let path = self.output.as_deref();
        let run = self.resources.start(console);
        let request = self.request().checked(&paths::destination([&*self.board], path)?)?;
        let query = self.selection.query(&self.board, console)?;
        let seed = self.seed.map_or_else(|| picked_seed(console), Ok)?;
        let puzzles = request.puzzles(&query, seed)?;

        let results = Results::new(paths::output(path)?, "puzzle");
        let write = |text: &str, made: &[Puzzle]| {
            results.push(text, made.len())?;
            results.flush()
        };
        console
            .beside_terminal(results.is_terminal)
            .watch(&run, || request.write(&puzzles, &run, write))?;
        request.commit(&puzzles, results.finish()?)?;
        console.note(format_args!("made in {}: {puzzles}", seconds(began.elapsed())));
        Ok(())
    }

    fn request(&self) -> PuzzleRequest {
        PuzzleRequest {
            size: self.size,
            method: self.method,
            grade: self.grade,
            symmetric_clues: self.symmetric_clues,
            waypoints: self.selection.waypoints,
            format: self.format.map(|format| match format {
                FormatChoice::Grid => PuzzleFormat::Grid,
                FormatChoice::Json => PuzzleFormat::Json,
                FormatChoice::Svg => PuzzleFormat::Svg,
            }),
            solutions: self.solutions,
            coordinates: self.coordinates,
        }
    }
}
