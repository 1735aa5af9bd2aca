//! A request for puzzles.

use std::ops::ControlFlow;

use super::Destination;
use crate::base::error::{Result, invalid};
use crate::engines::deduce::Grade;
use crate::formats::files::Output;
use crate::formats::picture::PuzzleSheet;
use crate::jobs::puzzle::{Puzzle, Puzzles};
use crate::model::query::Query;
use crate::run::Run;

const MOST_ON_A_SHEET: u64 = 1000;

/// How puzzles are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum PuzzleFormat {
    /// Board files, with an empty line between them.
    Grid,
    /// An object on each line.
    Json,
    /// A sheet to print.
    Svg,
}

/// Which puzzles to make and how to write them, as flags or keywords say it.
#[derive(Clone, Copy, Debug, Default)]
pub struct PuzzleRequest {
    /// How many.
    pub size: u64,
    /// See [`Puzzles::method`].
    pub method: Option<u32>,
    /// See [`Puzzles::grade`].
    pub grade: Option<Grade>,
    /// See [`Puzzles::symmetric_clues`].
    pub symmetric_clues: bool,
    /// See [`Puzzles::waypoints`].
    pub waypoints: bool,
    /// If none is given, it is that of the output's extension.
    pub format: Option<PuzzleFormat>,
    /// See [`PuzzleSheet::solutions`]. JSON has them in any case.
    pub solutions: bool,
    /// See [`PuzzleSheet::coordinates`].
    pub coordinates: bool,
}

impl PuzzleRequest {
    /// The request with its format settled, if it can be carried out and written there.
    pub fn checked(self, to: &Destination) -> Result<Self> {
        use PuzzleFormat::{Grid, Json, Svg};
        let known = [("txt", Grid), ("json", Json), ("jsonl", Json), ("svg", Svg)];
        let format = match self.format {
            Some(format) => format,
            None => Output::format_for(to.output.as_deref(), &known)?,
        };
        if (self.coordinates && format != Svg) || (self.solutions && format == Grid) {
            invalid!(
                "`solutions` and `coordinates` are for a sheet: give `output=sheet.svg`. JSON has the solutions too"
            );
        }
        if format == Svg && !(1..=MOST_ON_A_SHEET).contains(&self.size) {
            invalid!("a sheet takes from 1 to {MOST_ON_A_SHEET} puzzles");
        }
        if format == Svg {
            to.check()?
        } else {
            to.check_with_metadata()?
        }
        Ok(Self { format: Some(format), ..self })
    }

    /// The job for a query and a seed.
    pub fn puzzles(&self, query: &Query, seed: u64) -> Result<Puzzles> {
        let mut puzzles = Puzzles::new(query, self.size, seed);
        if let Some(method) = self.method {
            puzzles = puzzles.method(method)?;
        }
        if let Some(grade) = self.grade {
            puzzles = puzzles.grade(grade);
        }
        if self.symmetric_clues {
            puzzles = puzzles.symmetric_clues();
        }
        if self.waypoints {
            puzzles = puzzles.waypoints();
        }
        Ok(puzzles)
    }

    /// Makes the puzzles, and gives `write` the text of the file in parts, each with the puzzles that it shows.
    /// Even after a stop, the parts are a whole file of the puzzles that were made.
    pub fn write(
        &self,
        puzzles: &Puzzles,
        run: &Run,
        mut write: impl FnMut(&str, &[Puzzle]) -> Result<()>,
    ) -> Result<()> {
        let mut on_sheet = Vec::new();
        let mut separator = "";
        let mut writing = Ok(());
        let making = puzzles.visit(run, |puzzle| {
            match self.format {
                Some(PuzzleFormat::Svg) => on_sheet.push(puzzle),
                Some(PuzzleFormat::Json) => writing = write(&(puzzle.to_json() + "\n"), &[puzzle]),
                _ => writing = write(&format!("{separator}{puzzle}"), &[puzzle]),
            }
            separator = "\n";
            if writing.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        if !on_sheet.is_empty() {
            write(&self.sheet(&on_sheet, run), &on_sheet)?;
        }
        making.and(writing)
    }

    /// Gives the finished file its name, and its metadata unless it is a sheet.
    pub fn commit(&self, puzzles: &Puzzles, output: Output) -> Result<()> {
        if self.format == Some(PuzzleFormat::Svg) {
            output.commit()
        } else {
            puzzles.commit(output)
        }
    }

    fn sheet(&self, puzzles: &[Puzzle], run: &Run) -> String {
        let mut sheet = PuzzleSheet::new(puzzles);
        if self.solutions {
            sheet = sheet.solutions();
        }
        if self.coordinates {
            sheet = sheet.coordinates();
        }
        if !sheet.fits_one_page() {
            run.warn("the sheet is longer than a page. To print it, make fewer puzzles at a time");
        }
        sheet.to_string()
    }
}
