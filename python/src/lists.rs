//! Whole lists and samples, in memory or in a file.

use std::ops::ControlFlow;

use ktour::{Error, ListRequest, ListSink, Run, Tours};
use pyo3::prelude::*;

use crate::arrays::{Bytes, handed_over, narrowed};
use crate::error::Result;
use crate::files::Files;
use crate::pipes;
use crate::query::Query;
use crate::watch::Resources;

/// No more bytes than this are held without a look at what memory is free.
const SURELY_FITTING: usize = 1 << 16;

/// The fields of `ktour._lists.Listing`.
#[derive(FromPyObject)]
pub struct Listing {
    /// The size of a sample, or the limit of a list.
    rows: Option<u64>,
    /// A list has none.
    seed: Option<u64>,
    is_seed_given: bool,
    unique: bool,
    method: Option<u32>,
}

impl Listing {
    pub fn request(&self) -> ListRequest {
        let Self { rows, seed, is_seed_given, unique, method } = *self;
        match (rows, seed) {
            (Some(size), Some(seed)) => {
                ListRequest::Sample { size, seed: is_seed_given.then_some(seed), unique, method }
            }
            _ => ListRequest::All { limit: rows },
        }
    }

    /// Python has picked it, for a sample that was given none.
    fn picked_seed(&self) -> Result<u64, Error> {
        Ok(self.seed.unwrap_or_default())
    }
}

#[pyfunction]
pub fn tours<'py>(
    py: Python<'py>,
    query: &Query,
    listing: Listing,
    files: Files,
    resources: Resources,
) -> Result<Bytes<'py>> {
    let to = files.destination()?;
    to.check()?;
    let tours = || listing.request().tours(&query.0, to.shard, || listing.picked_seed());
    let width = query.0.board().index_bytes();
    let briefly = |run: &Run| collected(tours()?, SURELY_FITTING, width, run);
    let bytes = match resources.at_once(query, briefly) {
        Some(bytes) => bytes?,
        None => resources.run(py, |run| {
            let room = run.usable_memory() as usize;
            let fitting_rows = (room / (width * query.0.board().square_count())) as f64;
            if listing.rows.is_none_or(|rows| rows as f64 > fitting_rows)
                && tours()?.estimate(run)?.rows().is_some_and(|rows| rows > fitting_rows)
            {
                return Err(too_many(room));
            }
            collected(tours()?, room, width, run)
        })?,
    };
    Ok(handed_over(py, bytes))
}

fn too_many(room: usize) -> Error {
    Error::OutOfReach(format!(
        "these tours do not fit in {} of memory. Ask for fewer, give an `output`, \
         or stream them with ktour.batches or ktour.Sampler",
        bytesize::ByteSize(room as u64)
    ))
}

fn collected(tours: Tours, room: usize, width: usize, run: &Run) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let mut fits = true;
    let keep = |batch: &[u8], _: &_| {
        fits = bytes.len() + batch.len() <= room && bytes.try_reserve(batch.len()).is_ok();
        if !fits {
            return ControlFlow::Break(());
        }
        bytes.extend_from_slice(batch);
        ControlFlow::Continue(())
    };
    tours.encode(run, || move |squares: &[u32]| narrowed(squares, width), keep)?;
    if fits { Ok(bytes) } else { Err(too_many(room)) }
}

/// Returns the number of rows.
#[pyfunction]
pub fn save_tours(
    py: Python,
    query: &Query,
    listing: Listing,
    files: Files,
    resources: Resources,
) -> Result<u64> {
    let path = files.path()?;
    let to = files.destination()?;
    let writing = files.writing()?;
    to.check_with_metadata()?;
    let bookmark = resources.run(py, |run| {
        let mut checkpoint = to.open_checkpoint()?;
        let sink = match &mut checkpoint {
            Some(checkpoint) => ListSink::Checkpoint(checkpoint),
            None => ListSink::Output(pipes::output(path, run)?),
        };
        listing.request().write(&query.0, &to, writing, sink, || listing.picked_seed(), run)
    })?;
    Ok(bookmark.rows())
}
