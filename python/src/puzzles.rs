//! Solves, explains and makes puzzles.

use std::io::Write;

use ktour::{Error, Puzzle, PuzzleRequest, SolveRequest};
use pyo3::prelude::*;

use crate::arrays::{Bytes, handed_over, narrowed};
use crate::error::Result;
use crate::files::Files;
use crate::pipes;
use crate::query::{Query, named};
use crate::watch::{Resources, warn};

fn joined<'py>(py: Python<'py>, query: &Query, tours: &[Vec<u32>]) -> Bytes<'py> {
    handed_over(py, narrowed(&tours.concat(), query.0.board().index_bytes()))
}

/// The deductions and the grade.
type Explained = (Vec<String>, Option<String>);

/// One tour, or two if a second is looked for and found, and the explanation if it is asked for.
#[pyfunction]
pub fn solve<'py>(
    py: Python<'py>,
    query: &Query,
    order: Option<&str>,
    seed: Option<u64>,
    check_unique: bool,
    explain: bool,
    resources: Resources,
) -> Result<(Bytes<'py>, Option<Explained>)> {
    let order = order.map(|order| named("order", order)).transpose()?;
    let request = SolveRequest { order, seed, check_unique, explain };
    let (tours, explanation) =
        resources.run_briefly(py, query, |run| request.solve(&query.0, run))?;
    let explained =
        explanation.map(|it| (it.lines().to_vec(), it.grade().map(|grade| grade.to_string())));
    Ok((joined(py, query, &tours), explained))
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
    fn request(&self, files: &Files) -> Result<PuzzleRequest, Error> {
        Ok(PuzzleRequest {
            size: self.size,
            method: self.method,
            grade: self.grade.as_ref().map(|name| named("grade", name)).transpose()?,
            symmetric_clues: self.symmetric_clues,
            waypoints: self.waypoints,
            format: files.format.as_ref().map(|name| named("format", name)).transpose()?,
            solutions: self.solutions,
            coordinates: self.coordinates,
        })
    }
}

/// Each puzzle as JSON.
#[pyfunction]
pub fn puzzles(
    py: Python,
    query: &Query,
    making: Making,
    files: Files,
    resources: Resources,
) -> Result<Vec<String>> {
    let to = files.destination()?;
    let request = making.request(&files)?.checked(&to)?;
    let puzzles = request.puzzles(&query.0, making.seed)?;
    let mut made = Vec::new();
    let mut kept = None;
    let outcome = resources.run(py, |run| {
        let mut output = to.output.as_ref().map(|path| pipes::output(path, run)).transpose()?;
        let outcome = request.write(&puzzles, run, |text, shown| {
            made.extend(shown.iter().map(Puzzle::to_json));
            Ok(output.iter_mut().try_for_each(|output| output.write_all(text.as_bytes()))?)
        });
        match (output, outcome) {
            (Some(output), Ok(())) => request.commit(&puzzles, output),
            (Some(output), Err(stop)) if !made.is_empty() => {
                kept = output.keep_unfinished()?;
                Err(stop)
            }
            (_, outcome) => outcome,
        }
    });
    if let Some(path) = kept {
        warn(py, &format!("{} has the {} puzzles that were finished", path.display(), made.len()))?;
    }
    outcome.map(|()| made)
}
