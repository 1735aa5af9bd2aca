//! Rows that come from NumPy, and work that is done for each row.

use ktour::{Error, Fault, Run};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use crate::query::Query;

/// Less work than this, in squares, is not worth a thread or a look at the clock.
const SQUARES_PER_TASK: usize = 1 << 16;

/// Whole rows laid end to end, in one of the types that need no copy.
#[derive(FromPyObject)]
pub enum Cells<'py> {
    Bytes(PyReadonlyArray1<'py, u8>),
    Halves(PyReadonlyArray1<'py, u16>),
    Integers(PyReadonlyArray1<'py, i64>),
}

/// The same, for threads without the GIL.
#[derive(Clone, Copy)]
enum Slice<'a> {
    Bytes(&'a [u8]),
    Halves(&'a [u16]),
    Integers(&'a [i64]),
}

pub struct Rows<'a> {
    cells: Slice<'a>,
    pub steps: usize,
    pub len: usize,
}

impl Cells<'_> {
    pub fn rows(&self, query: &Query) -> PyResult<Rows<'_>> {
        let (cells, len) = match self {
            Self::Bytes(cells) => (Slice::Bytes(cells.as_slice()?), cells.len()?),
            Self::Halves(cells) => (Slice::Halves(cells.as_slice()?), cells.len()?),
            Self::Integers(cells) => (Slice::Integers(cells.as_slice()?), cells.len()?),
        };
        let steps = query.0.board().square_count();
        Ok(Rows { cells, steps, len: len / steps })
    }
}

/// A value that is no index becomes one that is on no board.
pub fn widened<T: Copy + TryInto<u32>>(cells: &[T]) -> impl Iterator<Item = u32> {
    cells.iter().map(|&cell| cell.try_into().unwrap_or(u32::MAX))
}

impl Rows<'_> {
    /// Puts a row into `tour`, in place of what was there.
    pub fn load<'a>(&self, row: usize, tour: &'a mut Vec<u32>) -> &'a mut [u32] {
        let range = row * self.steps..(row + 1) * self.steps;
        tour.clear();
        match self.cells {
            Slice::Bytes(cells) => tour.extend(widened(&cells[range])),
            Slice::Halves(cells) => tour.extend(widened(&cells[range])),
            Slice::Integers(cells) => tour.extend(widened(&cells[range])),
        }
        tour
    }

    /// As [`results_of_rows`], for workers that are given the tour.
    pub fn results<T, W>(
        &self,
        per_row: usize,
        run: &Run,
        worker: impl Fn() -> W + Sync,
    ) -> Result<Vec<T>, Error>
    where
        T: Clone + Default + Send,
        W: FnMut(&mut [u32], &mut [T]) -> Result<(), Fault>,
    {
        results_of_rows(self.len, self.steps, per_row, run, || {
            let mut work = worker();
            let mut tour = Vec::new();
            move |row, results: &mut [T]| work(self.load(row, &mut tour), results)
        })
    }
}

pub fn faulty(row: usize, fault: Fault) -> Error {
    Error::Invalid(format!("tours[{row}], {fault}"))
}

/// The memory that is left once there is room for a result of so many bytes.
pub fn room_beside(bytes: usize, run: &Run) -> Result<u64, Error> {
    run.usable_memory().checked_sub(bytes as u64).ok_or_else(|| {
        let size = bytesize::ByteSize(bytes as u64);
        Error::OutOfReach(format!(
            "the result takes {size}, which does not fit in memory: give fewer tours at a time"
        ))
    })
}

/// `per_row` results for each row, which the run's threads fill in. It fails with the first faulty row.
pub fn results_of_rows<T, W>(
    rows: usize,
    steps: usize,
    per_row: usize,
    run: &Run,
    worker: impl Fn() -> W + Sync,
) -> Result<Vec<T>, Error>
where
    T: Clone + Default + Send,
    W: FnMut(usize, &mut [T]) -> Result<(), Fault>,
{
    let rows_per_task = SQUARES_PER_TASK.div_ceil(steps);
    let fill = |first: usize, results: &mut [T]| {
        let mut work = worker();
        for (row, results) in (first..).zip(results.chunks_mut(per_row)) {
            if row % rows_per_task == 0 {
                run.check()?;
            }
            work(row, results).map_err(|fault| faulty(row, fault))?;
        }
        Ok(())
    };
    if rows <= rows_per_task {
        let mut results = vec![T::default(); rows * per_row];
        return fill(0, &mut results).map(|()| results);
    }
    room_beside(rows.saturating_mul(per_row * size_of::<T>()), run)?;
    let mut results = vec![T::default(); rows * per_row];
    let share = rows.div_ceil(run.usable_threads().max(1));
    std::thread::scope(|scope| {
        let parts = results.chunks_mut(share * per_row).enumerate();
        let fill = &fill;
        let start = |(part, results)| scope.spawn(move || fill(part * share, results));
        let threads = Vec::from_iter(parts.map(start));
        threads.into_iter().try_for_each(|thread| thread.join().expect("no row makes it panic"))
    })?;
    Ok(results)
}
