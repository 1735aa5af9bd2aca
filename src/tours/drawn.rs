//! Runs the sampler for a sample, and drops the repeats from a unique one.

use std::collections::HashSet;
use std::ops::{ControlFlow, Range};

use super::batch::{Batch, Delivery};
use super::bookmark::Sampling;
use crate::count::Counter;
use crate::error::{Error, Result, invalid};
use crate::fingerprint;
use crate::problem::Problem;
use crate::query::Query;
use crate::run::{Job, Outbox, Shard, memory_advice};
use crate::sample::{self, RejectionSampler};

/// A fingerprint, in a set that may be under half full.
pub(super) const BYTES_PER_UNIQUE_ROW: f64 = 40.0;
/// The sampler's guess at the number of tours is never out by this factor.
const MARGIN: f64 = 16.0;
const STEPS_PER_PART: usize = 1 << 17;

pub(super) fn deliver(
    job: &Job,
    problem: &Problem,
    sampling: Sampling,
    delivery: &mut Delivery,
) -> Result<()> {
    let share = delivery.bookmark.shard.share(sampling.size);
    let (size, done) = (share.end - share.start, delivery.bookmark.rows);
    delivery.limit = delivery.limit.min(size);
    let method = sample::known_method(problem, sampling.method);
    // Even a shard without rows must agree with the others on the method.
    let is_idle = delivery.is_at_limit();
    if is_idle && (method != sample::UNCHOSEN || delivery.bookmark.shard == Shard::WHOLE) {
        delivery.bookmark.sample = Some(Sampling { method: method.max(1), ..sampling });
        return Ok(());
    }
    let query = &delivery.bookmark.query.clone();
    sample::with_sampler(job, query, problem, method, |sampler| {
        delivery.bookmark.sample = Some(Sampling { method: sampler.method, ..sampling });
        if is_idle {
            return Ok(());
        }
        // Repeats can only be told from all the earlier rows, so a unique sample is drawn anew.
        let draws = if sampling.unique { 0..u64::MAX } else { share.start + done..share.end };
        let mut seen =
            sampling.unique.then(|| room_for_unique(job, query, sampler, size)).transpose()?;
        job.forecast((size - done) as f64 * sampler.seconds_per_row, Some(size as f64));
        job.begin("sampling");

        let sharers = if sampler.takes_all_threads() { 1 } else { job.threads() as u64 };
        let per_unit = sampler.rows_per_unit(job).min(size.div_ceil(sharers).max(16));
        let firsts = draws.clone().step_by(per_unit as usize);
        let units = firsts.map(|first| first..draws.end.min(first.saturating_add(per_unit)));
        let packing = delivery.packing;
        let mut take = |mut batch: Batch| {
            if let Some(seen) = &mut seen {
                let is_new = |tour: &&[u32]| {
                    (seen.len() as u64) < size
                        && seen.insert(fingerprint::of_tour(tour))
                        && seen.len() as u64 > done
                };
                batch.tours =
                    Vec::from_iter(batch.tours.chunks_exact(problem.len()).filter(is_new)).concat();
            }
            job.report(delivery.bookmark.rows as f64 / size as f64);
            delivery.hand_over(batch)
        };
        if !sampler.takes_all_threads() {
            let new_worker = || {
                let mut send = packing.sender();
                move |rows: Range<u64>, outbox: &Outbox<_>| {
                    send(&mut sampler.draw(job, sampling.seed, rows)?, Vec::new(), outbox)
                }
            };
            return job.in_order(units.map(Ok), new_worker, take);
        }
        // The workers have only to encode each batch.
        for rows in units {
            let (tours, mut flow) =
                (sampler.draw(job, sampling.seed, rows)?, ControlFlow::Continue(()));
            let new_worker = || {
                let mut send = packing.sender();
                move |tours: &[u32], outbox: &Outbox<_>| {
                    send(&mut tours.to_vec(), Vec::new(), outbox)
                }
            };
            let parts = tours.chunks(STEPS_PER_PART.next_multiple_of(problem.len()));
            job.in_order(parts.map(Ok), new_worker, |batch| {
                flow = take(batch);
                flow
            })?;
            if flow.is_break() {
                break;
            }
        }
        Ok(())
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
