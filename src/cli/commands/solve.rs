//! `ktour solve`

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, bail};
use ktour::{Order, Query, Solver};

use crate::cli::console::{Console, seconds};
use crate::cli::exit::Refuted;
use crate::cli::options::{BOARD_HELP, Resources, Selection};
use crate::cli::output::{Output, choose_format};
use crate::cli::tour_file::{self, Encoding, Notation};
use crate::cli::{grid, picture};

const EXAMPLES: &str = "\
Examples:
  ktour solve 8                           the board with each square's step
  ktour solve 100 --closed --start b2 -o tour.svg
  ktour solve 8 --order wirth             the tour that Wirth's program prints
  ktour solve hidato.txt --piece king --check-unique";

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    #[value(alias = "text")]
    Grid,
    Csv,
    Svg,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum OrderChoice {
    Wirth,
    Lexicographic,
}

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[arg(help = BOARD_HELP)]
    board: PathBuf,
    /// Backtrack in a fixed order of moves, which can take for ever from 9x9 on
    #[arg(long, value_enum)]
    order: Option<OrderChoice>,
    /// Also look for a second tour. If there is one, print both and exit 1
    #[arg(long)]
    check_unique: bool,
    /// Write to this file. Its extension picks the format
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The format, whatever the extension
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// In CSV, a square is its index or a name such as a1
    #[arg(long, value_enum, default_value = "index")]
    notation: Notation,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    resources: Resources,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let (began, path, run) = (Instant::now(), self.output.as_deref(), self.resources.start());
        let format = choose_format(
            self.format,
            path,
            &[("txt", Format::Grid), ("csv", Format::Csv), ("svg", Format::Svg)],
        )?;
        let query = self.selection.query(&self.board, console)?;
        let output = Output::open(path, [&*self.board])?;
        let solver = match self.order {
            None => Solver::new(&query),
            Some(OrderChoice::Wirth) => Solver::new(&query).order(Order::Wirth),
            Some(OrderChoice::Lexicographic) => Solver::new(&query).order(Order::Lexicographic),
        };
        let (first, second) = console.watch(&run, || {
            if self.check_unique {
                solver.solve_twice(&run)
            } else {
                solver.solve(&run).map(|tour| (tour, None))
            }
        })?;
        let tours: Vec<_> = [first].into_iter().chain(second).collect();
        let writing = output.commit_with(self.written(&query, &tours, format)?);
        // A reader that has gone must not turn "not unique" into success.
        if tours.len() > 1 && writing.as_ref().err().is_none_or(crate::cli::exit::is_closed_pipe) {
            bail!(Refuted("the solution is not unique: these two both fit".to_owned()));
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

    fn written(&self, query: &Query, tours: &[Vec<u32>], format: Format) -> Result<Vec<u8>> {
        Ok(match format {
            Format::Grid => tours
                .iter()
                .map(|tour| grid::numbered(query.board(), tour))
                .collect::<Vec<_>>()
                .join("\n")
                .into_bytes(),
            Format::Csv => {
                let encoding = Encoding::new(query.board(), tour_file::Format::Csv, self.notation)?;
                [encoding.header(), encoding.encoder()(&tours.concat())].concat()
            }
            Format::Svg => picture::sheet(query, tours).into_bytes(),
        })
    }
}
