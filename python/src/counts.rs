//! Counts, and what a job would take.

use ktour::{
    BarChart, BigUint, Count, Counter, Error, Estimate, HeatMap, Measure, Output, Partial, Shard,
};
use pyo3::prelude::*;

use crate::error::{Result, invalid, with_keywords};
use crate::files::Destination;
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
    fn counter<'a>(&self, query: &'a ktour::Query) -> Result<Counter<'a>, Error> {
        let mut counter = Counter::new(query);
        if self.engine != "auto" {
            counter = counter.engine(named("engine", &self.engine)?);
        }
        if self.whole_sweep {
            counter = counter.whole_sweep();
        }
        if self.other_order {
            counter = counter.other_order();
        }
        let Some(by) = &self.by else { return Ok(counter) };
        match (named("the table", by), Measure::named(by, query)) {
            (Ok(table), _) => Ok(counter.by(table)),
            (_, Ok(measure)) => Ok(counter.by_measure(measure)),
            (_, Err(error)) => {
                invalid(format!("the table is by start, ends, move, next or a measure: {error}"))
            }
        }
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
    to: Destination,
    resources: Resources,
) -> Result<Option<Counted>> {
    let counter = || counting.counter(&query.0);
    let shard = to.shard()?;
    if shard.is_none() && to.output.is_none() && to.checkpoint.is_none() {
        let count = resources.run_briefly(py, query, |run| counter()?.count(run))?;
        return Ok(Some(count.into()));
    }
    let has_picture = counting.by.as_ref().is_some_and(|by| by != "ends");
    match (shard, &to.output) {
        (Some(_), None) => return invalid("a shard needs an `output`, to be given to ktour.merge"),
        (None, Some(_)) if !has_picture => {
            return invalid(
                "the `output` of a count is a `shard`, or a picture `by` start, next, move or a measure",
            );
        }
        _ => {}
    }
    let extension = if shard.is_some() { "json" } else { "svg" };
    Output::format_for(to.output.as_deref(), &[(extension, ())])?;
    to.check(false)?;
    resources.run(py, |run| {
        let mut checkpoint = to.open_checkpoint()?;
        let output = to.output.as_ref().map(|path| pipes::output(path, run)).transpose()?;
        let count = match (shard, &mut checkpoint) {
            (None, None) => counter()?.count(run)?,
            (None, Some(saved)) => {
                Partial::merge(&[saved.count(counter()?, Shard::WHOLE, run)?])?
            }
            (Some(shard), saved) => {
                let part = match saved {
                    Some(saved) => saved.count(counter()?, shard, run)?,
                    None => counter()?.count_shard(shard, run)?,
                };
                return output.into_iter().try_for_each(|it| part.write_to(it)).map(|()| None);
            }
        };
        if let Some(output) = output {
            output.commit_with(picture(&query.0, &count)?)?;
        }
        Ok(Some(count.into()))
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
    to: Destination,
    resources: Resources,
) -> Result<Cost> {
    let shard = to.shard()?.unwrap_or(Shard::WHOLE);
    let estimate: Estimate = resources.run(py, |run| match job {
        Job::Count(counting) => counting.counter(&query.0)?.estimate_shard(shard, run),
        Job::Tours(listing) => listing.tours(&query.0, None)?.shard(shard).estimate(run),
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
