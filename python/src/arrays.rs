//! Tours on their way to and from NumPy.

use std::ops::ControlFlow;

use ktour::{Checker, Error, Query, Run, Tours};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

/// The bytes of an array, which the package views as rows of the board's narrowest type.
pub type Bytes<'py> = Bound<'py, PyArray1<u8>>;

/// Hands the memory over without a copy.
pub fn handed_over(py: Python<'_>, mut bytes: Vec<u8>) -> Bytes<'_> {
    bytes.shrink_to_fit();
    bytes.into_pyarray(py)
}

/// Adds indices of the query's board, each in as few bytes as the board allows.
pub fn extend(bytes: &mut Vec<u8>, squares: &[u32], width: usize) {
    match width {
        1 => bytes.extend(squares.iter().map(|&square| square as u8)),
        2 => bytes.extend(squares.iter().flat_map(|&square| (square as u16).to_ne_bytes())),
        _ => bytes.extend(squares.iter().flat_map(|square| square.to_ne_bytes())),
    }
}

pub fn narrowed(squares: &[u32], width: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    extend(&mut bytes, squares, width);
    bytes
}

/// All of a list or sample of at most so many rows, unless it cannot fit in memory.
pub fn collected(tours: Tours, most_rows: Option<u64>, run: &Run) -> Result<Vec<u8>, Error> {
    let board = tours.query().board();
    let room = run.usable_memory() as f64;
    let width = board.index_bytes();
    let fitting_rows = room / (width * board.square_count()) as f64;
    let too_many = || {
        Error::OutOfReach(format!(
            "there is memory for {fitting_rows:.0} of these tours, and more are asked for. \
             Ask for fewer, or stream them with ktour.batches or ktour.Sampler"
        ))
    };
    if most_rows.is_none_or(|rows| rows as f64 > fitting_rows)
        && tours.estimate(run)?.rows().is_some_and(|rows| rows > fitting_rows)
    {
        return Err(too_many());
    }
    let (mut bytes, mut fits) = (Vec::new(), true);
    let keep = |batch: &[u8], _: &_| {
        fits = (bytes.len() + batch.len()) as f64 <= room && bytes.try_reserve(batch.len()).is_ok();
        if !fits {
            return ControlFlow::Break(());
        }
        bytes.extend_from_slice(batch);
        ControlFlow::Continue(())
    };
    tours.encode(run, || move |squares: &[u32]| narrowed(squares, width), keep)?;
    if fits { Ok(bytes) } else { Err(too_many()) }
}

/// For each row of `cells`, whether it is a tour of the query.
pub fn verdicts<T: Copy + Sync + TryInto<u32>>(
    query: &Query,
    cells: &[T],
    run: &Run,
) -> Result<Vec<bool>, Error> {
    let steps = query.board().square_count();
    let mut verdicts = vec![false; cells.len() / steps];
    let share = verdicts.len().div_ceil(run.usable_threads().max(1)).max(1);
    let rows_between_checks = (1 << 20) / steps + 1;
    std::thread::scope(|scope| {
        for (verdicts, cells) in verdicts.chunks_mut(share).zip(cells.chunks(share * steps)) {
            scope.spawn(move || {
                let mut checker = Checker::new(query);
                let mut tour = Vec::new();
                for (row, (verdict, cells)) in
                    verdicts.iter_mut().zip(cells.chunks(steps)).enumerate()
                {
                    if row % rows_between_checks == 0 && run.check().is_err() {
                        break;
                    }
                    tour.clear();
                    tour.extend(cells.iter().map(|&cell| cell.try_into().unwrap_or(u32::MAX)));
                    *verdict = checker.check(&tour).is_ok();
                }
            });
        }
    });
    run.check().map(|()| verdicts)
}
