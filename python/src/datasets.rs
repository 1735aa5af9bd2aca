//! Makes datasets, and marks a model's answers to them.

use std::path::PathBuf;

use ktour::{Completer, Dataset, Error, Marker, Question, text_of_answer};
use pyo3::prelude::*;

use crate::error::Result;
use crate::pipes;
use crate::query::{Query, named};
use crate::watch::Resources;

/// The fields of `ktour._datasets.Asking`.
#[derive(FromPyObject)]
pub struct Asking {
    size: u64,
    seed: u64,
    task: String,
    given: Option<(usize, usize)>,
    grade: Option<String>,
    impossible: f64,
    split: [u32; 3],
    format: String,
    output: PathBuf,
}

/// The name and the file of each split.
#[pyfunction]
pub fn dataset(
    py: Python,
    queries: Vec<PyRef<Query>>,
    asking: Asking,
    resources: Resources,
) -> Result<Vec<(String, PathBuf)>> {
    let queries = queries.iter().map(|query| query.0.clone()).collect();
    let mut dataset = Dataset::new(queries, asking.size, asking.seed)
        .task(named("task", &asking.task)?)
        .impossible(asking.impossible)
        .split(asking.split);
    if let Some((first, last)) = asking.given {
        dataset = dataset.given(first..=last);
    }
    if let Some(grade) = &asking.grade {
        dataset = dataset.grade(named("grade", grade)?);
    }
    let format = named("format", &asking.format)?;
    let files = resources.run(py, |run| dataset.write(&asking.output, format, run))?;
    Ok(files.into_iter().map(|(split, path)| (split.to_string(), path)).collect())
}

/// The board, piece, closed, opening and solvable of a row.
type Columns = (String, String, bool, Vec<u32>, Option<bool>);

/// `completions` is a list in JSON.
#[pyfunction]
pub fn rewards(
    py: Python,
    completions: &str,
    rows: Vec<Columns>,
    resources: Resources,
) -> Result<Vec<Option<f64>>> {
    let completions: Vec<serde_json::Value> = serde_json::from_str(completions)
        .map_err(|error| Error::Invalid(format!("completions: {error}")))?;
    let answers = Vec::from_iter(completions.iter().map(text_of_answer));
    let question = |(board, piece, closed, opening, solvable)| Question {
        board,
        piece,
        closed,
        opening,
        solvable,
    };
    let questions = Vec::from_iter(rows.into_iter().map(question));
    let pairs = Vec::from_iter(questions.iter().zip(answers.iter().map(|answer| Some(&**answer))));
    let marks = resources.run(py, |run| Marker::new().mark(&pairs, run))?;
    Ok(marks.iter().map(|mark| mark.reward).collect())
}

/// The id, category and reward of each row.
#[pyfunction]
pub fn score_dataset(
    py: Python,
    split: PathBuf,
    answers: PathBuf,
    resources: Resources,
) -> Result<Vec<(String, String, Option<f64>)>> {
    let rows = resources.run(py, |run| {
        Marker::new().mark_files(pipes::input(&split, run)?, pipes::input(&answers, run)?, run)
    })?;
    Ok(rows
        .into_iter()
        .map(|row| (row.id, row.mark.category.to_string(), row.mark.reward))
        .collect())
}

#[pyfunction]
pub fn completable_steps(
    py: Python,
    query: &Query,
    squares: Vec<u32>,
    resources: Resources,
) -> Result<usize> {
    resources.run(py, |run| Completer::new(&query.0)?.completable_steps(&squares, run))
}
