//! `ktour puzzle`

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use ktour::{Grade, Puzzle, PuzzleSheet, Puzzles, Run};

use crate::cli::console::{Console, seconds};
use crate::cli::options::{
    GOAL_FLAGS, GRAPH_FLAGS, Resources, Selection, choice, hiding, picked_seed,
};
use crate::cli::paths::{self, Written, choose_format};
use crate::cli::results::Results;

const EXAMPLES: &str = "\
Examples:
  ktour puzzle 8                          a knight's puzzle, as a board file
  ktour puzzle 6 --piece king --grade easy -n 6 --solutions -o sheet.svg
  ktour puzzle 7 --piece wazir --waypoints          Zip
  ktour puzzle 6 --piece king -n 1000 --seed 1 -o puzzles.jsonl";

const GRADES: &[(&str, Grade)] =
    &[("easy", Grade::Easy), ("medium", Grade::Medium), ("hard", Grade::Hard)];

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum PuzzleFormat {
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
    /// The method of making them, which with the seed fixes the puzzles
    #[arg(long, value_name = "N", default_value_t = 1, hide_short_help = true)]
    method: u32,
    /// The hardest deduction that a person needs [default: any, with no clue to spare]
    #[arg(long, value_parser = choice(GRADES))]
    grade: Option<Grade>,
    /// The clues' squares are the same after a half turn
    #[arg(long)]
    symmetric_clues: bool,
    /// Write to this file. Its extension picks the format
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The format, whatever the extension: board files, a JSON object a line, or a sheet to print
    #[arg(long, value_enum)]
    format: Option<PuzzleFormat>,
    /// On a sheet, add the answers below
    #[arg(long)]
    solutions: bool,
    /// On a sheet, label the files and ranks
    #[arg(long)]
    coordinates: bool,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    resources: Resources,
}

impl Args {
    pub fn run(mut self, console: &Console) -> Result<()> {
        use PuzzleFormat::{Grid, Json, Svg};
        let began = Instant::now();
        self.selection.is_for_puzzles = true;
        let path = self.output.as_deref();
        let run = self.resources.start(console);
        let format = choose_format(
            self.format,
            path,
            &[("txt", Grid), ("json", Json), ("jsonl", Json), ("svg", Svg)],
        )?;
        ensure!(
            format == Svg || !(self.coordinates || (self.solutions && format == Grid)),
            "--solutions and --coordinates are for a sheet: give -o sheet.svg. --format json has the solutions too"
        );
        ensure!(
            format != Svg || (1..=PuzzleSheet::MOST_PUZZLES).contains(&self.size),
            "a sheet takes from 1 to {} puzzles",
            PuzzleSheet::MOST_PUZZLES
        );
        paths::check(
            [&*self.board],
            &[if format == Svg { Written::File(path) } else { Written::Tours(path) }],
        )?;
        let query = self.selection.query(&self.board, console)?;
        let seed = self.seed.map_or_else(|| picked_seed(console), Ok)?;
        let mut puzzles = Puzzles::new(&query, self.size, seed).method(self.method)?;
        puzzles = self.grade.into_iter().fold(puzzles, Puzzles::grade);
        if self.symmetric_clues {
            puzzles = puzzles.symmetric_clues();
        }
        if self.selection.waypoints {
            puzzles = puzzles.waypoints();
        }

        let results = Results::new(paths::output(path)?, "puzzle");
        if format == Svg {
            let mut made = Vec::new();
            let outcome = console.watch(&run, || {
                puzzles.visit(&run, |puzzle| {
                    made.push(puzzle);
                    ControlFlow::Continue(())
                })
            });
            if !made.is_empty() {
                results.push(self.sheet(&made, console), made.len())?;
            }
            outcome?;
            results.finish()?.commit()?;
        } else {
            console
                .beside_terminal(results.is_terminal)
                .watch(&run, || stream(&puzzles, format, &results, &run))?;
            puzzles.commit(results.finish()?)?;
        }
        console.note(format_args!("made in {}: {puzzles}", seconds(began.elapsed())));
        Ok(())
    }

    fn sheet(&self, puzzles: &[Puzzle], console: &Console) -> String {
        let sheet = PuzzleSheet::new(puzzles);
        let sheet = if self.solutions { sheet.solutions() } else { sheet };
        let sheet = if self.coordinates { sheet.coordinates() } else { sheet };
        if !sheet.fits_one_page() {
            console.note("warning: the sheet is longer than a page. To print it, make fewer puzzles at a time");
        }
        sheet.to_string()
    }
}

/// Writes each puzzle as soon as it is made.
fn stream(puzzles: &Puzzles, format: PuzzleFormat, results: &Results, run: &Run) -> Result<()> {
    let mut separator = "";
    let mut write = |puzzle: Puzzle| -> Result<()> {
        let text = if format == PuzzleFormat::Json {
            puzzle.to_json() + "\n"
        } else {
            format!("{}{puzzle}", std::mem::replace(&mut separator, "\n"))
        };
        results.push(text, 1)?;
        results.flush()
    };
    let mut writing = Ok(());
    puzzles.visit(run, |puzzle| {
        writing = write(puzzle);
        if writing.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    writing
}
