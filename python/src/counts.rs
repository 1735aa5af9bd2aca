//! Counts, and what a job would take.

use ktour::{BarChart, BigUint, By, Count, CountRequest, Error, Estimate, HeatMap, Output, Shard};
use pyo3::prelude::*;

use crate::error::{Result, invalid, with_keywords};
use crate::files::Files;
use crate::lists::Listing;
use crate::pipes;
use crate::query::{Query, named};
use crate::watch::Resources;

/// The fields of `ktour._counts.Counting`.
#[derive(FromPyObject)]
pub struct Counting {
    by: Option<String>,
    engine: String,
    whole_sweep: bool,
    other_order: bool,
}

impl Counting {
    fn request(self) -> Result<CountRequest, Error> {
        let Self { by, engine, whole_sweep, other_order } = self;
        let engine = if engine == "auto" { None } else { Some(named("engine", &engine)?) };
        Ok(CountRequest { by, engine, whole_sweep, other_order })
    }
}

/// A count in little-endian bytes, or a table or histogram of such counts.
#[derive(IntoPyObject)]
pub enum Counted {
    Total(Vec<u8>),
    Table(Vec<(Vec<u32>, Vec<u8>)>),
}

impl From<Count> for Counted {
    fn from(count: Count) -> Self {
        let bytes = |count| BigUint::from(count).to_bytes_le();
        if count.by().is_none() && count.measure().is_none() {
            return Self::Total(bytes(count));
        }
        let entries = count.entries().map(|(squares, count)| (squares.to_vec(), bytes(count)));
        let bars = count.histogram().map(|(value, count)| (vec![value as u32], bytes(count)));
        Self::Table(entries.chain(bars).collect())
    }
}

/// A shard has no count of its own.
#[pyfunction]
pub fn count(
    py: Python,
    query: &Query,
    counting: Counting,
    files: Files,
    resources: Resources,
) -> Result<Option<Counted>> {
    let request = counting.request()?;
    let to = files.destination()?;
    to.check()?;
    if to.shard.is_none() && to.output.is_none() && to.checkpoint.is_none() {
        let count =
            resources.run_briefly(py, query, |run| request.count(&query.0, None, None, run))?;
        return Ok(Some(count.into()));
    }
    let has_picture = request.by.is_some() && request.table() != Some(By::Ends);
    match (to.shard, &to.output) {
        (Some(_), None) => return invalid("a shard needs an `output`, to be given to ktour.merge"),
        (None, Some(_)) if !has_picture => {
            return invalid(
                "the `output` of a count is a `shard`, or a picture `by` start, next, move or a measure",
            );
        }
        _ => {}
    }
    let extension = if to.shard.is_some() { "json" } else { "svg" };
    Output::format_for(to.output.as_deref(), &[(extension, ())])?;
    resources.run(py, |run| {
        let mut checkpoint = to.open_checkpoint()?;
        let output = to.output.as_ref().map(|path| pipes::output(path, run)).transpose()?;
        match (to.shard, output) {
            (Some(shard), Some(output)) => {
                request.count_shard(&query.0, shard, checkpoint.as_mut(), run)?.write_to(output)?;
                Ok(None)
            }
            (_, output) => {
                let count = request.count(&query.0, None, checkpoint.as_mut(), run)?;
                if let Some(output) = output {
                    output.commit_with(picture(&query.0, &count)?)?;
                }
                Ok(Some(count.into()))
            }
        }
    })
}

pub fn picture(query: &ktour::Query, count: &Count) -> Result<String, Error> {
    Ok(match count.measure() {
        Some(_) => BarChart::new(query, count)?.to_string(),
        None => HeatMap::new(query, count)?.to_string(),
    })
}

#[derive(FromPyObject)]
pub enum Job {
    Count(Counting),
    Tours(Listing),
}

/// The fields of `ktour.Estimate`.
#[derive(IntoPyObject)]
pub struct Cost {
    engine: &'static str,
    seconds: f64,
    bytes_of_memory: f64,
    bytes_of_disk: f64,
    rows: Option<f64>,
    reason: Option<String>,
    caution: Option<String>,
}

#[pyfunction]
pub fn estimate(
    py: Python,
    query: &Query,
    job: Job,
    files: Files,
    resources: Resources,
) -> Result<Cost> {
    let shard = files.destination()?.shard;
    let estimate: Estimate = resources.run(py, |run| match job {
        Job::Count(counting) => {
            counting.request()?.estimate(&query.0, None, shard.unwrap_or(Shard::WHOLE), false, run)
        }
        Job::Tours(listing) => listing.request().estimate(&query.0, shard, run),
    })?;
    Ok(Cost {
        engine: estimate.engine(),
        seconds: estimate.seconds(),
        bytes_of_memory: estimate.bytes_of_memory(),
        bytes_of_disk: estimate.bytes_of_disk(),
        rows: estimate.rows(),
        reason: estimate.objection().map(with_keywords),
        caution: estimate.caution().map(with_keywords),
    })
}
