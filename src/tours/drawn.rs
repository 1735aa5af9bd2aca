//! Runs the sampler for a sample, and drops the repeats from a unique one.

use std::collections::HashSet;
use std::ops::Range;

use super::batch::Delivery;
use super::bookmark::Sampling;
use crate::count::Counter;
use crate::error::{Error, Result, invalid};
use crate::fingerprint;
use crate::problem::Problem;
use crate::query::Query;
use crate::run::{Job, memory_advice};
use crate::sample::{RejectionSampler, with_sampler};

/// A fingerprint, in a set that may be under half full.
pub(super) const BYTES_PER_UNIQUE_ROW: f64 = 40.0;
/// The sampler's guess at the number of tours is never out by this factor.
const MARGIN: f64 = 16.0;

pub(super) fn deliver(
    job: &Job,
    problem: &Problem,
    sampling: Sampling,
    delivery: &mut Delivery,
) -> Result<()> {
    let share = delivery.bookmark.shard.share(sampling.size);
    let (size, done) = (share.end - share.start, delivery.bookmark.rows);
    delivery.limit = delivery.limit.min(size);
    if delivery.is_at_limit() {
        return Ok(());
    }
    let query = &delivery.bookmark.query.clone();
    with_sampler(job, query, problem, |sampler| {
        // Repeats can only be told from all the earlier rows, so a unique sample is drawn anew.
        let draws = if sampling.unique { 0..u64::MAX } else { share.start + done..share.end };
        let mut seen =
            sampling.unique.then(|| room_for_unique(job, query, sampler, size)).transpose()?;
        job.forecast((size - done) as f64 * sampler.seconds_per_row, Some(size as f64));
        job.begin("sampling");

        let per_unit = sampler.rows_per_unit().min(size.div_ceil(job.threads() as u64).max(16));
        let units = draws.clone().step_by(per_unit as usize);
        let packing = delivery.packing;
        job.in_order(
            units.map(|first| Ok(first..draws.end.min(first.saturating_add(per_unit)))),
            || {
                let mut send = packing.sender();
                move |rows: Range<u64>, outbox| {
                    send(&mut sampler.draw(job, sampling.seed, rows)?, Vec::new(), outbox)
                }
            },
            |mut batch| {
                if let Some(seen) = &mut seen {
                    let is_new = |tour: &&[u32]| {
                        (seen.len() as u64) < size
                            && seen.insert(fingerprint::of_tour(tour))
                            && seen.len() as u64 > done
                    };
                    batch.tours = batch
                        .tours
                        .chunks_exact(problem.len())
                        .filter(is_new)
                        .flatten()
                        .copied()
                        .collect();
                }
                job.report(delivery.bookmark.rows as f64 / size as f64);
                delivery.hand_over(batch)
            },
        )
    })
}

/// An empty set for `size` rows, if there are so many tours and there is the memory.
fn room_for_unique(
    job: &Job,
    query: &Query,
    sampler: &RejectionSampler,
    size: u64,
) -> Result<HashSet<u128>> {
    let bytes = size as f64 * BYTES_PER_UNIQUE_ROW;
    let fits = bytes <= job.memory() as f64 / 2.0;
    let may_be_too_few = sampler.population() < MARGIN * size as f64;
    if may_be_too_few && (fits || sampler.population() < 1e8) {
        let count = Counter::new(query).count(&job.run().unwatched())?;
        if count.to_u128().is_some_and(|count| count < size.into()) {
            invalid!("--unique asks for {size} rows, but there are only {count} {query}");
        }
    }
    if !fits {
        let needed = memory_advice(2.0 * bytes);
        return Err(Error::OutOfReach(format!("--unique needs {needed} for {size} rows")));
    }
    Ok(HashSet::with_capacity(size as usize))
}
