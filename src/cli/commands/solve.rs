//! `ktour solve`

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, bail, ensure};
use ktour::{Closure, Measurer, Order, Output, Query, Run, SolveRequest, TourWriter};

use crate::cli::console::{Console, seconds};
use crate::cli::exit::Refuted;
use crate::cli::options::{
    BOARD_HELP, Looks, NotationChoice, Resources, SelectionFlags, choice, writing,
};
use crate::cli::paths::{self, choose_format};

const EXAMPLES: &str = "\
Examples:
  ktour solve 8                           the board with each square's step
  ktour solve 100 --closed --start b2 -o tour.svg
  ktour solve 8 --closed --fewest turns -o straight.svg
  ktour solve 8 --order wirth             the tour that Wirth's program prints
  ktour solve 8 --seed 3 --animate -o tour.svg
  ktour solve hidato.txt --piece king --check-unique
  ktour solve hidato.txt --piece king --explain";

#[derive(Clone, Copy, clap::ValueEnum)]
enum SolutionFormat {
    #[value(alias = "text")]
    Grid,
    Csv,
    Svg,
}

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[arg(help = BOARD_HELP)]
    board: PathBuf,
    /// Backtrack in a fixed order of moves, which can take for ever: from 9x9 on, or for warnsdorff on some boards from 49x49 on
    #[arg(long, value_parser = choice::<Order>())]
    order: Option<Order>,
    /// Find another tour for each seed, at any size. Unlike `sample`, this is not uniform
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Print the deductions that solve a puzzle, and its grade. With -o, the solution goes to that file
    #[arg(long)]
    explain: bool,
    /// Also look for a second tour. If there is one, print both and exit 1
    #[arg(long)]
    check_unique: bool,
    /// Write to this file. Its extension picks the format
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The format, whatever the extension
    #[arg(long, value_enum)]
    format: Option<SolutionFormat>,
    /// In CSV, a square is its index or a name such as a1 [default: index, but names for a graph]
    #[arg(long, value_enum)]
    notation: Option<NotationChoice>,
    #[command(flatten)]
    looks: Looks,
    #[command(flatten)]
    selection: SelectionFlags,
    #[command(flatten)]
    resources: Resources,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let began = Instant::now();
        let path = self.output.as_deref();
        let run = self.resources.start(console);
        let format = choose_format(
            self.format,
            path,
            &[
                ("txt", SolutionFormat::Grid),
                ("csv", SolutionFormat::Csv),
                ("svg", SolutionFormat::Svg),
            ],
        )?;
        ensure!(
            matches!(format, SolutionFormat::Svg) || !self.looks.needs_picture(),
            "--style, --coordinates and --animate are for a picture: give -o tour.svg or --format svg"
        );
        ensure!(
            matches!(format, SolutionFormat::Csv) || self.notation.is_none(),
            "--notation is for CSV: give -o tour.csv or --format csv"
        );
        let has_file = path.is_some_and(|path| !paths::is_standard(path));
        ensure!(
            !self.explain || has_file || matches!(format, SolutionFormat::Grid),
            "--explain prints its words on standard output, so --format needs a file: give -o"
        );
        let query = self.selection.query(&self.board, console)?;
        paths::check([&*self.board], path)?;
        let output = paths::output(path)?;
        let Self { order, seed, check_unique, explain, .. } = self;
        let request = SolveRequest { order, seed, check_unique, explain };
        let (tours, explanation) = console.watch(&run, || request.solve(&query, &run))?;
        if let Some(explanation) = explanation {
            if has_file {
                self.write(output, &query, &tours, format, &run)?;
            }
            let writing = paths::output(None)?.commit_with(explanation.to_string());
            ensure!(
                explanation.grade().is_some(),
                Refuted(
                    "the solution is not unique, so the deductions end here, and there is no grade"
                        .to_owned()
                )
            );
            return Ok(writing?);
        }
        if let Some(goal) = query.goal() {
            console.note_optimum(
                &query,
                Measurer::new(&query)?.measure(&tours[0])?.value(goal.measure()),
            );
        }

        let writing = self.write(output, &query, &tours, format, &run);
        // A reader that has gone must not turn "not unique" into success.
        if tours.len() > 1 && writing.as_ref().err().is_none_or(crate::cli::exit::is_closed_pipe) {
            let hint = if are_one_route(&query, &tours[0], &tours[1]) {
                ". The second is only the first one reversed, so a clue that fixes the direction would tell them apart"
            } else {
                ""
            };
            bail!(Refuted(format!("the solution is not unique: these two both fit{hint}")));
        }
        writing?;
        if self.check_unique {
            console.note(format_args!(
                "the solution is unique (proved in {})",
                seconds(began.elapsed())
            ));
        }
        Ok(())
    }

    fn write(
        &self,
        output: Output,
        query: &Query,
        tours: &[Vec<u32>],
        format: SolutionFormat,
        run: &Run,
    ) -> Result<()> {
        match format {
            SolutionFormat::Grid => {
                let grids: Vec<_> = tours.iter().map(|tour| query.board().numbered(tour)).collect();
                output.commit_with(grids.join("\n"))?;
            }
            SolutionFormat::Csv => {
                let (format, notation) =
                    writing(None, self.notation).chosen(None, query.board())?;
                let mut writer = TourWriter::new(output, query, format, notation, run)?;
                tours.iter().try_for_each(|tour| writer.push(tour))?;
                writer.finish()?;
            }
            SolutionFormat::Svg => {
                let mut picture = self.looks.picture(query);
                tours.iter().try_for_each(|tour| picture.add(tour))?;
                output.commit_with(picture.to_string())?;
            }
        }
        Ok(())
    }
}

/// Whether two tours make the same moves in opposite directions, wherever a closed one is numbered from.
fn are_one_route(query: &Query, first: &[u32], second: &[u32]) -> bool {
    let mut reversed = Vec::from_iter(second.iter().rev().copied());
    if query.closure() == Closure::Closed {
        let start = reversed.iter().position(|&square| square == first[0]).unwrap_or(0);
        reversed.rotate_left(start);
    }
    first == reversed
}
