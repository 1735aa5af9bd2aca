//! The measures of tours, and their best values.

use ktour::{Error, Measurer, Solver};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::error::Result;
use crate::query::Query;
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
    cells: PyReadonlyArray1<u32>,
    resources: Resources,
) -> Result<(Vec<String>, Bound<'py, PyArray1<i64>>)> {
    let (cells, steps) = (cells.as_slice().map_err(PyErr::from)?, query.0.board().square_count());
    let measurer = Measurer::new(&query.0)?;
    let values = resources.run(py, |run| {
        let rows_each = (cells.len() / steps).div_ceil(run.usable_threads().max(1)).max(1);
        let measure_part = |part: usize, cells: &[u32]| {
            let (mut measurer, mut values) = (measurer.clone(), Vec::new());
            for (row, tour) in (part * rows_each..).zip(cells.chunks(steps)) {
                run.check()?;
                let found = measurer.measure(tour);
                let found =
                    found.map_err(|fault| Error::Invalid(format!("tours[{row}], {fault}")))?;
                values.extend([found.is_closed(), found.is_magic()].map(i64::from));
                values.extend(found.values().iter().map(|&value| value as i64));
            }
            Ok(values)
        };
        std::thread::scope(|scope| {
            let parts = cells.chunks(rows_each * steps).enumerate();
            let threads = Vec::from_iter(
                parts.map(|(part, cells)| scope.spawn(move || measure_part(part, cells))),
            );
            let parts =
                threads.into_iter().map(|thread| thread.join().expect("measuring does not panic"));
            Ok(parts.collect::<std::result::Result<Vec<_>, Error>>()?.concat())
        })
    })?;
    Ok((measurer.measures().iter().map(ToString::to_string).collect(), values.into_pyarray(py)))
}
