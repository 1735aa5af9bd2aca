//! What a dataset needs of a batch of tours: their forms, and the counts after each prefix.

use ktour::{Forms, NextCounts};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

use crate::arrays::{Bytes, handed_over, narrow_into};
use crate::error::Result;
use crate::query::Query;
use crate::rows::{Cells, room_beside};
use crate::watch::Resources;

#[pyfunction]
pub fn canonical<'py>(
    py: Python<'py>,
    query: &Query,
    cells: Cells,
    resources: Resources,
) -> Result<Bytes<'py>> {
    let rows = cells.rows(query)?;
    let forms = Forms::new(&query.0)?;
    let worker = || {
        let mut forms = forms.clone();
        move |tour: &mut [u32], bytes: &mut [u8]| {
            forms.canonicalise(tour).map(|()| narrow_into(bytes, tour))
        }
    };
    let per_row = rows.steps * query.0.board().index_bytes();
    Ok(handed_over(py, resources.run(py, |run| rows.results(per_row, run, worker))?))
}

/// The images, and how many each tour has.
#[pyfunction]
pub fn images<'py>(
    py: Python<'py>,
    query: &Query,
    cells: Cells,
    resources: Resources,
) -> Result<(Bytes<'py>, usize)> {
    let rows = cells.rows(query)?;
    let forms = Forms::new(&query.0)?;
    let worker = || {
        let mut forms = forms.clone();
        let mut images = Vec::new();
        move |tour: &mut [u32], bytes: &mut [u8]| {
            images.clear();
            forms.add_images(tour, &mut images).map(|()| narrow_into(bytes, &images))
        }
    };
    let per_row = forms.images_per_tour() * rows.steps * query.0.board().index_bytes();
    let bytes = resources.run(py, |run| rows.results(per_row, run, worker))?;
    Ok((handed_over(py, bytes), forms.images_per_tour()))
}

/// The place and the little-endian bytes of each count that is too large for its array.
type Overflows = Vec<(usize, Vec<u8>)>;

#[pyfunction]
pub fn next_counts<'py>(
    py: Python<'py>,
    query: &Query,
    cells: Cells,
    resources: Resources,
) -> Result<(Bound<'py, PyArray1<u64>>, Overflows)> {
    let rows = cells.rows(query)?;
    let query = &query.0;
    let squares = query.board().rows() * query.board().columns();
    let (labels, overflows) = resources.run(py, |run| {
        let len = (rows.len * rows.steps).saturating_mul(squares);
        let run = run.clone().memory(room_beside(len.saturating_mul(size_of::<u64>()), run)?);
        let mut tours = Vec::new();
        let mut tour = Vec::new();
        (0..rows.len).for_each(|row| tours.extend_from_slice(rows.load(row, &mut tour)));
        let counts = NextCounts::new(query, &tours, &run)?;
        let (mut labels, mut overflows) = (vec![0; len], Vec::new());
        for prefix in 0..tours.len() {
            run.check()?;
            for (square, count) in counts.after(prefix / rows.steps, prefix % rows.steps) {
                let place = prefix * squares + square as usize;
                match count.try_into() {
                    Ok(count) => labels[place] = count,
                    Err(_) => overflows.push((place, count.to_bytes_le())),
                }
            }
        }
        Ok((labels, overflows))
    })?;
    Ok((labels.into_pyarray(py), overflows))
}
