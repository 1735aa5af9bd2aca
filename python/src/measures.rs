//! The measures of tours, and their best values.

use ktour::{Error, Measurer, Solver};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

use crate::error::Result;
use crate::query::Query;
use crate::rows::Cells;
use crate::watch::Resources;

#[pyfunction]
pub fn optimum(py: Python, query: &Query, resources: Resources) -> Result<Option<u64>> {
    let Some(goal) = query.0.goal() else {
        return Err(Error::Invalid("an optimum needs `fewest` or `most`".to_owned()).into());
    };
    resources.run(py, |run| match Solver::new(&query.0).solve(run) {
        Err(Error::NoTour(_)) => Ok(None),
        tour => Ok(Measurer::new(&query.0)?
            .measure(&tour?)
            .ok()
            .and_then(|it| it.value(goal.measure()))),
    })
}

/// The names of the measures, and for each tour whether it is closed and magic, and then its values.
#[pyfunction]
pub fn measure<'py>(
    py: Python<'py>,
    query: &Query,
    cells: Cells,
    resources: Resources,
) -> Result<(Vec<String>, Bound<'py, PyArray1<i64>>)> {
    let rows = cells.rows(query)?;
    let measurer = Measurer::new(&query.0)?;
    let worker = || {
        let mut measurer = measurer.clone();
        move |tour: &mut [u32], columns: &mut [i64]| {
            let found = measurer.measure(tour)?;
            let flags = [found.is_closed(), found.is_magic()].map(i64::from);
            let values = flags.into_iter().chain(found.values().iter().map(|&value| value as i64));
            columns.iter_mut().zip(values).for_each(|(column, value)| *column = value);
            Ok(())
        }
    };
    let names = Vec::from_iter(measurer.measures().iter().map(ToString::to_string));
    let per_row = 2 + names.len();
    Ok((names, resources.run(py, |run| rows.results(per_row, run, worker))?.into_pyarray(py)))
}
