//! Judges tours and answers, and draws them with their faults.

use ktour::{Category, Checker, Fault, Picture, Scorer};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple};

use crate::error::Result;
use crate::query::{Query, named};
use crate::rows::{Cells, results_of_rows, widened};
use crate::watch::Resources;

#[pyfunction]
pub fn verify<'py>(
    py: Python<'py>,
    query: &Query,
    cells: Cells,
    resources: Resources,
) -> Result<Bound<'py, PyArray1<bool>>> {
    let rows = cells.rows(query)?;
    let worker = || {
        let mut checker = Checker::new(&query.0);
        move |tour: &mut [u32], verdict: &mut [bool]| {
            verdict[0] = checker.check(tour).is_ok();
            Ok(())
        }
    };
    Ok(resources.run_briefly(py, query, |run| rows.results(1, run, worker))?.into_pyarray(py))
}

enum Answer {
    Text(String),
    Squares(Vec<i64>),
}

impl Answer {
    /// Anything but text or indices, such as a grid or a list of names, is read as Python prints it.
    fn of(answer: &Bound<PyAny>) -> Self {
        let text = |text: &Bound<PyString>| Self::Text(text.to_string_lossy().into_owned());
        match (answer.cast(), answer.extract()) {
            (Ok(string), _) => text(string),
            (_, Ok(squares)) => Self::Squares(squares),
            _ => answer.str().map_or(Self::Text(String::new()), |printed| text(&printed)),
        }
    }
}

/// The category, step and reason, and the squares that were read, with -1 for one that is on no cell.
type Verdict<Squares = Vec<i32>> = (String, Option<usize>, String, Squares);

#[pyfunction]
pub fn score<'py>(
    py: Python<'py>,
    query: &Query,
    answers: Vec<Bound<PyAny>>,
    resources: Resources,
) -> Result<Vec<Verdict<Bound<'py, PyTuple>>>> {
    let query = &query.0;
    let answers = &Vec::from_iter(answers.iter().map(Answer::of));
    let cells = query.board().rows() * query.board().columns();
    let worker = || {
        let mut scorer = Scorer::new(query);
        let mut checker = Checker::new(query);
        let mut tour = Vec::new();
        move |row: usize, verdict: &mut [Verdict]| {
            let outcome = match &answers[row] {
                Answer::Text(text) => scorer.score(text, &mut tour),
                Answer::Squares(squares) => {
                    tour = widened(squares).collect();
                    checker.check(&tour)
                }
            };
            let index = |&square: &u32| if (square as usize) < cells { square as i32 } else { -1 };
            let fault = outcome.as_ref().err();
            verdict[0] = (
                fault.map_or(Category::Valid, Fault::category).to_string(),
                fault.map(Fault::step),
                fault.map_or("", Fault::reason).to_owned(),
                tour.iter().map(index).collect(),
            );
            Ok(())
        }
    };
    let steps = query.board().square_count();
    let verdicts =
        resources.run(py, |run| results_of_rows(answers.len(), steps, 1, run, worker))?;
    // Python's garbage collector would walk through lists again and again.
    let with_tuple = |(category, step, reason, tour): Verdict| {
        Ok((category, step, reason, PyTuple::new(py, tour)?))
    };
    verdicts.into_iter().map(with_tuple).collect()
}

/// Without tours, it is the board alone.
#[pyfunction]
pub fn draw(
    query: &Query,
    tours: Option<Vec<Vec<i64>>>,
    style: Option<&str>,
    coordinates: bool,
    animate: bool,
) -> Result<String> {
    let style = style.map(|style| named("style", style)).transpose()?;
    let picture = style.into_iter().fold(Picture::new(&query.0), Picture::style);
    let picture = if coordinates { picture.coordinates() } else { picture };
    let mut picture = if animate { picture.animate() } else { picture };
    match tours {
        Some(tours) => tours.iter().try_for_each(|it| picture.add(&Vec::from_iter(widened(it))))?,
        None => picture.add_board()?,
    }
    Ok(picture.to_string())
}
