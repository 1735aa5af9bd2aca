//! Whole lists and samples, in memory or in a file.

use std::ops::ControlFlow;

use ktour::{Error, Notation, Run, Shard, TourWriter, Tours};
use pyo3::prelude::*;

use crate::arrays::{Bytes, handed_over, narrowed};
use crate::error::{Result, invalid};
use crate::files::Destination;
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
    /// A sample that is resumed keeps the seed that was picked for it.
    pub fn tours(&self, query: &ktour::Query, saved_seed: Option<u64>) -> Result<Tours, Error> {
        let Some((size, seed)) = self.rows.zip(self.seed) else {
            return Ok(self.rows.into_iter().fold(Tours::all(query), Tours::limit));
        };
        let seed = saved_seed.filter(|_| !self.is_seed_given).unwrap_or(seed);
        let tours =
            self.method.into_iter().try_fold(Tours::sample(query, size, seed), Tours::method)?;
        Ok(if self.unique { tours.unique() } else { tours })
    }

    fn shard(&self, to: &Destination) -> Result<Shard, Error> {
        match to.shard()? {
            Some(_) if self.seed.is_some() && !self.is_seed_given => {
                invalid("the shards of a sample must share a seed: give `seed`")
            }
            shard => Ok(shard.unwrap_or(Shard::WHOLE)),
        }
    }
}

#[pyfunction]
pub fn tours<'py>(
    py: Python<'py>,
    query: &Query,
    listing: Listing,
    to: Destination,
    resources: Resources,
) -> Result<Bytes<'py>> {
    let tours = || Ok::<_, Error>(listing.tours(&query.0, None)?.shard(listing.shard(&to)?));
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
    to: Destination,
    resources: Resources,
) -> Result<u64> {
    let query = &query.0;
    let path = to.path()?;
    let format = to.format()?;
    let shard = listing.shard(&to)?;
    let notation = to.notation(query.board(), Notation::usual(query.board(), format))?;
    to.check(true)?;
    let bookmark = resources.run(py, |run| match to.open_checkpoint()? {
        Some(mut checkpoint) => {
            let saved_seed = checkpoint.bookmark()?.and_then(|bookmark| bookmark.seed());
            let tours = listing.tours(query, saved_seed)?.shard(shard);
            checkpoint.write_tours(tours, path, format, notation, run)
        }
        None => TourWriter::new(pipes::output(path, run)?, query, format, notation, run)?
            .write_all(listing.tours(query, None)?.shard(shard)),
    })?;
    Ok(bookmark.rows())
}
