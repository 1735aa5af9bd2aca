//! Solves, explains and makes puzzles.

use std::io::Write;
use std::ops::ControlFlow;

use ktour::{Explanation, Output, Puzzle, PuzzleSheet, Puzzles, Solver};
use pyo3::prelude::*;

use crate::arrays::{Bytes, handed_over, narrowed};
use crate::error::{Result, invalid};
use crate::files::Destination;
use crate::pipes;
use crate::query::{Query, named};
use crate::watch::{Resources, warn};

fn joined<'py>(py: Python<'py>, query: &Query, tours: &[Vec<u32>]) -> Bytes<'py> {
    handed_over(py, narrowed(&tours.concat(), query.0.board().index_bytes()))
}

/// One tour, or two if a second is looked for and found.
#[pyfunction]
pub fn solve<'py>(
    py: Python<'py>,
    query: &Query,
    order: Option<&str>,
    seed: Option<u64>,
    check_unique: bool,
    resources: Resources,
) -> Result<Bytes<'py>> {
    let order = order.map(|order| named("order", order)).transpose()?;
    let solver = seed.into_iter().fold(Solver::new(&query.0), Solver::seed);
    let solver = order.into_iter().fold(solver, Solver::order);
    let (first, second) = resources.run_briefly(py, query, |run| match check_unique {
        true => solver.solve_twice(run),
        false => Ok((solver.solve(run)?, None)),
    })?;
    Ok(joined(py, query, &Vec::from_iter([first].into_iter().chain(second))))
}

/// The deductions, the grade and the solutions.
#[pyfunction]
pub fn explain<'py>(
    py: Python<'py>,
    query: &Query,
    resources: Resources,
) -> Result<(Vec<String>, Option<String>, Bytes<'py>)> {
    let explanation = resources.run(py, |run| Explanation::new(&query.0, run))?;
    let grade = explanation.grade().map(|grade| grade.to_string());
    Ok((explanation.lines().to_vec(), grade, joined(py, query, explanation.solutions())))
}

/// The fields of `ktour._puzzles.Making`.
#[derive(FromPyObject)]
pub struct Making {
    size: u64,
    seed: u64,
    method: Option<u32>,
    grade: Option<String>,
    symmetric_clues: bool,
    waypoints: bool,
    solutions: bool,
    coordinates: bool,
}

impl Making {
    fn puzzles(&self, query: &Query) -> Result<Puzzles> {
        let grade = self.grade.as_ref().map(|grade| named("grade", grade)).transpose()?;
        let puzzles = Puzzles::new(&query.0, self.size, self.seed);
        let puzzles = self.method.into_iter().try_fold(puzzles, Puzzles::method)?;
        let puzzles = grade.into_iter().fold(puzzles, Puzzles::grade);
        let puzzles = if self.symmetric_clues { puzzles.symmetric_clues() } else { puzzles };
        Ok(if self.waypoints { puzzles.waypoints() } else { puzzles })
    }

    fn sheet<'a>(&self, puzzles: &'a [Puzzle]) -> PuzzleSheet<'a> {
        let sheet = PuzzleSheet::new(puzzles);
        let sheet = if self.solutions { sheet.solutions() } else { sheet };
        if self.coordinates { sheet.coordinates() } else { sheet }
    }
}

#[derive(Clone, Copy, PartialEq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
enum PuzzleFormat {
    Grid,
    Json,
    Svg,
}

/// Each puzzle as JSON.
#[pyfunction]
pub fn puzzles(
    py: Python,
    query: &Query,
    making: Making,
    to: Destination,
    resources: Resources,
) -> Result<Vec<String>> {
    use PuzzleFormat::{Grid, Json, Svg};
    let known = [("txt", Grid), ("json", Json), ("jsonl", Json), ("svg", Svg)];
    let format = match &to.format {
        Some(name) => named("format", name)?,
        None => Output::format_for(to.output.as_deref(), &known)?,
    };
    if format != Svg && (making.solutions || making.coordinates) {
        return invalid("solutions and coordinates are for a sheet: give `output=sheet.svg`");
    }
    if format == Svg && !(1..=PuzzleSheet::MOST_PUZZLES).contains(&making.size) {
        return invalid(format!("a sheet takes from 1 to {} puzzles", PuzzleSheet::MOST_PUZZLES));
    }
    to.check(format != Svg)?;
    let puzzles = making.puzzles(query)?;
    let mut made = Vec::new();
    let mut kept = None;
    let outcome = resources.run(py, |run| {
        let output = to.output.as_ref().map(|path| pipes::output(path, run)).transpose()?;
        let outcome = puzzles.visit(run, |puzzle| {
            made.push(puzzle);
            ControlFlow::Continue(())
        });
        let Some(mut output) = output.filter(|_| outcome.is_ok() || !made.is_empty()) else {
            return outcome;
        };
        let text = match format {
            Svg => making.sheet(&made).to_string(),
            Json => made.iter().map(|puzzle| puzzle.to_json() + "\n").collect(),
            Grid => Vec::from_iter(made.iter().map(Puzzle::to_string)).join("\n"),
        };
        output.write_all(text.as_bytes())?;
        match outcome {
            Ok(()) if format == Svg => output.commit(),
            Ok(()) => puzzles.commit(output),
            Err(stop) => {
                kept = output.keep_unfinished()?;
                Err(stop)
            }
        }
    });
    if let Some(path) = kept {
        warn(py, &format!("{} has the {} puzzles that were finished", path.display(), made.len()))?;
    }
    outcome?;
    if format == Svg && !making.sheet(&made).fits_one_page() {
        warn(py, "the sheet is longer than a page. To print it, make fewer puzzles at a time")?;
    }
    Ok(made.iter().map(Puzzle::to_json).collect())
}
