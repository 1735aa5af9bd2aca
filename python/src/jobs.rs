//! The jobs that give their whole result at once.

use std::ffi::OsString;
use std::path::PathBuf;

use ktour::{
    BigUint, Checker, Counter, Error, Input, Measure, Picture, ReadOptions, Solver, TourReader,
    TourWriter, Tours,
};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::arrays::{Bytes, collected, extend, handed_over, narrowed, verdicts};
use crate::error::Result;
use crate::query::{Query, named};
use crate::watch::Resources;

/// Whole rows laid end to end, in one of the types that need no copy.
#[derive(FromPyObject)]
pub enum Cells<'py> {
    Bytes(PyReadonlyArray1<'py, u8>),
    Halves(PyReadonlyArray1<'py, u16>),
    Integers(PyReadonlyArray1<'py, i64>),
}

fn counter<'a>(query: &'a Query, engine: &str) -> Result<Counter<'a>> {
    let counter = Counter::new(&query.0);
    Ok(if engine == "auto" { counter } else { counter.engine(named("engine", engine)?) })
}

/// The count in little-endian bytes.
#[pyfunction]
pub fn count(py: Python, query: &Query, engine: &str, resources: Resources) -> Result<Vec<u8>> {
    let counter = counter(query, engine)?;
    Ok(BigUint::from(resources.run(py, |run| counter.count(run))?).to_bytes_le())
}

#[pyfunction]
pub fn count_by(
    py: Python,
    query: &Query,
    by: &str,
    engine: &str,
    resources: Resources,
) -> Result<Vec<(Vec<u32>, Vec<u8>)>> {
    let counter = counter(query, engine)?;
    let counter = match (named("the table", by), Measure::named(by, &query.0)) {
        (Ok(table), _) => counter.by(table),
        (_, Ok(measure)) => counter.by_measure(measure),
        (_, Err(error)) => {
            let reason = format!("the table is by start, ends, move, next or a measure: {error}");
            return Err(Error::Invalid(reason).into());
        }
    };
    let table = resources.run(py, |run| counter.count(run))?;
    let entries = table.entries().map(|(squares, count)| (squares.to_vec(), count));
    let bars = table.histogram().map(|(value, count)| (vec![value as u32], count));
    Ok(entries.chain(bars).map(|(key, count)| (key, BigUint::from(count).to_bytes_le())).collect())
}

#[pyfunction]
pub fn tours<'py>(
    py: Python<'py>,
    query: &Query,
    limit: Option<u64>,
    resources: Resources,
) -> Result<Bytes<'py>> {
    let tours = Tours::all(&query.0);
    let tours = if let Some(limit) = limit { tours.limit(limit) } else { tours };
    Ok(handed_over(py, resources.run(py, |run| collected(tours, limit, run))?))
}

#[pyfunction]
pub fn sample<'py>(
    py: Python<'py>,
    query: &Query,
    size: u64,
    seed: u64,
    unique: bool,
    method: Option<u32>,
    resources: Resources,
) -> Result<Bytes<'py>> {
    let tours = Tours::sample(&query.0, size, seed);
    let tours = if let Some(method) = method { tours.method(method)? } else { tours };
    let tours = if unique { tours.unique() } else { tours };
    Ok(handed_over(py, resources.run(py, |run| collected(tours, Some(size), run))?))
}

#[pyfunction]
pub fn solve<'py>(py: Python<'py>, query: &Query, resources: Resources) -> Result<Bytes<'py>> {
    let tour = resources.run(py, |run| Solver::new(&query.0).solve(run))?;
    Ok(handed_over(py, narrowed(&tour, query.0.board().index_bytes())))
}

fn contiguous<'a, T: numpy::Element>(cells: &'a PyReadonlyArray1<T>) -> Result<&'a [T]> {
    Ok(cells.as_slice().map_err(PyErr::from)?)
}

#[pyfunction]
pub fn verify<'py>(
    py: Python<'py>,
    query: &Query,
    cells: Cells,
    resources: Resources,
) -> Result<Bound<'py, PyArray1<bool>>> {
    fn judged<T: numpy::Element + Copy + Sync + TryInto<u32>>(
        py: Python,
        query: &Query,
        cells: PyReadonlyArray1<T>,
        resources: Resources,
    ) -> Result<Vec<bool>> {
        let cells = contiguous(&cells)?;
        resources.run(py, |run| verdicts(&query.0, cells, run))
    }
    let verdicts = match cells {
        Cells::Bytes(cells) => judged(py, query, cells, resources),
        Cells::Halves(cells) => judged(py, query, cells, resources),
        Cells::Integers(cells) => judged(py, query, cells, resources),
    };
    Ok(verdicts?.into_pyarray(py))
}

#[pyfunction]
pub fn read<'py>(
    py: Python<'py>,
    query: &Query,
    path: PathBuf,
    layout: Option<&str>,
    base: Option<u8>,
    resources: Resources,
) -> Result<Bytes<'py>> {
    let options = base.into_iter().fold(ReadOptions::new(), ReadOptions::base);
    let options = match layout {
        Some(layout) => options.layout(named("layout", layout)?),
        None => options,
    };
    let bytes = resources.run(py, |run| {
        let options = options.memory(run.usable_memory());
        let mut reader = TourReader::with_options(Input::open(&path)?, &query.0, options)?;
        let mut bytes = Vec::new();
        let width = query.0.board().index_bytes();
        let room = run.usable_memory();
        while let Some(tour) = reader.next() {
            extend(&mut bytes, &tour?, width);
            reader.report("reading", run)?;
            if bytes.len() as u64 > room {
                return Err(Error::OutOfReach(format!(
                    "the tours of {} do not fit in memory",
                    path.display()
                )));
            }
        }
        Ok(bytes)
    })?;
    Ok(handed_over(py, bytes))
}

#[pyfunction]
pub fn write(
    py: Python,
    query: &Query,
    cells: PyReadonlyArray1<u32>,
    path: PathBuf,
    resources: Resources,
) -> Result<()> {
    let query = &query.0;
    let cells = contiguous(&cells)?;
    resources.run(py, |run| {
        let mut writer = TourWriter::create(path, query, run)?;
        let mut checker = Checker::new(query);
        for (row, tour) in cells.chunks(query.board().square_count()).enumerate() {
            checker
                .check(tour)
                .map_err(|fault| Error::Invalid(format!("tours[{row}], {fault}")))?;
            run.check().and_then(|()| writer.push(tour))?;
        }
        writer.finish()
    })
}

#[pyfunction]
pub fn draw(query: &Query, cells: PyReadonlyArray1<u32>) -> Result<String> {
    let mut picture = Picture::new(&query.0);
    contiguous(&cells)?
        .chunks(query.0.board().square_count())
        .try_for_each(|tour| picture.add(tour))?;
    Ok(picture.to_string())
}

/// Ends the process.
#[pyfunction]
pub fn run_command(arguments: Vec<OsString>) {
    ktour::run_command(arguments)
}
