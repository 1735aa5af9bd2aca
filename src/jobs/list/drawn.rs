//! Runs the sampler for a sample, and drops the repeats from a unique one.

use std::collections::HashSet;
use std::ops::{ControlFlow, Range};

use super::batch::{Batch, Delivery};
use super::bookmark::Sampling;
use crate::base::error::{Error, Result, invalid};
use crate::base::fingerprint;
use crate::jobs::count::Counter;
use crate::jobs::sample::{self, RejectionSampler, SamplePlan};
use crate::model::problem::Problem;
use crate::model::query::Query;
use crate::run::memory::{self, Claim};
use crate::run::{Job, Outbox, Shard};

/// A fingerprint, in a set that may be under half full.
pub(super) const BYTES_PER_UNIQUE_ROW: f64 = 40.0;
/// The sampler's guess at the number of tours is seldom out by this factor.
const MARGIN: f64 = 16.0;
const STEPS_PER_PART: usize = 1 << 17;

pub(super) fn deliver(
    job: &Job,
    problem: &Problem,
    sampling: Sampling,
    delivery: &mut Delivery,
) -> Result<()> {
    let share = delivery.bookmark.shard.share(sampling.size);
    let size = share.end - share.start;
    let done = delivery.bookmark.rows;
    delivery.limit = delivery.limit.min(size);
    let method = sample::known_method(problem, sampling.method);
    // Even a shard without rows must agree with the others on the method.
    let is_idle = delivery.is_at_limit();
    if is_idle && (method != sample::UNCHOSEN || delivery.bookmark.shard == Shard::WHOLE) {
        delivery.bookmark.sample = Some(Sampling { method: method.max(1), ..sampling });
        return Ok(());
    }
    let query = &delivery.bookmark.query.clone();
    SamplePlan::new(job, query, problem, method)?.with_sampler(job, |sampler| {
        let method = if method == sample::UNCHOSEN { sampler.method } else { method };
        delivery.bookmark.sample = Some(Sampling { method, ..sampling });
        delivery.bookmark.optimum = sampler.optimum;
        if is_idle {
            return Ok(());
        }
        // Repeats can only be told from all the earlier rows, so a unique sample is drawn anew.
        let draws = if sampling.unique { 0..u64::MAX } else { share.start + done..share.end };
        let mut seen = sampling.unique.then(|| Seen::new(job, query, sampler, size)).transpose()?;
        job.forecast(
            job.wall_seconds((size - done) as f64 * sampler.seconds_per_row),
            Some(size as f64),
        );
        let set_up = job.begin_anew("sampling");
        let mut shortage = Ok(());

        let sharers = if sampler.takes_all_threads() { 1 } else { job.threads() as u64 };
        let per_unit = sampler.rows_per_unit(job).min(size.div_ceil(sharers).max(16));
        let firsts = draws.clone().step_by(per_unit as usize);
        let units = firsts.map(|first| first..draws.end.min(first.saturating_add(per_unit)));
        let packer = delivery.packer;
        let mut take = |mut batch: Batch| {
            if let Some(seen) = &mut seen {
                let is_new = |tour: &&[u32]| seen.is_new(tour) && seen.tours.len() as u64 > done;
                batch.tours =
                    Vec::from_iter(batch.tours.chunks_exact(problem.len()).filter(is_new)).concat();
                shortage = seen.check_if_stalled(job, query);
            }
            job.report(set_up + (1.0 - set_up) * delivery.bookmark.rows as f64 / size as f64);
            if shortage.is_ok() { delivery.hand_over(&mut batch) } else { ControlFlow::Break(()) }
        };
        if !sampler.takes_all_threads() {
            let new_worker = || {
                let mut pack = packer.for_thread();
                move |rows: Range<u64>, outbox: &Outbox<_>| {
                    pack(&mut sampler.draw(job, sampling.seed, rows)?).send_to(outbox)
                }
            };
            return job.in_order(units.map(Ok), new_worker, take).and(shortage);
        }
        // The workers have only to encode each batch.
        for rows in units {
            let tours = sampler.draw(job, sampling.seed, rows)?;
            let mut flow = ControlFlow::Continue(());
            let new_worker = || {
                let mut pack = packer.for_thread();
                move |tours: &[u32], outbox: &Outbox<_>| pack(&mut tours.to_vec()).send_to(outbox)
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
        shortage
    })
}

/// The rows so far of a sample without repeats.
struct Seen {
    tours: HashSet<u128>,
    size: u64,
    repeats: u64,
    /// Whether a count has shown that there are enough tours.
    is_sure: bool,
    _claim: Claim,
}

impl Seen {
    /// For `size` rows, if there are so many tours and there is the memory.
    fn new(job: &Job, query: &Query, sampler: &RejectionSampler, size: u64) -> Result<Self> {
        let bytes = size as f64 * BYTES_PER_UNIQUE_ROW;
        let claim = job.memory.claim(bytes as usize);
        let is_sure = sampler.population() < MARGIN * size as f64
            && (claim.is_some() || sampler.population() < 1e8);
        if is_sure {
            check_has_enough(job, query, size)?;
        }
        let claim = claim.ok_or_else(|| Error::OutOfReach(lacks_room(job, size)))?;
        Ok(Self {
            tours: HashSet::with_capacity(size as usize),
            size,
            repeats: 0,
            is_sure,
            _claim: claim,
        })
    }

    fn is_new(&mut self, tour: &[u32]) -> bool {
        let has_room = (self.tours.len() as u64) < self.size;
        let is_new = has_room && self.tours.insert(fingerprint::of_tour(tour));
        self.repeats += u64::from(has_room && !is_new);
        is_new
    }

    /// The sampler can only guess at the number of tours. If they are too few, repeats soon abound.
    fn check_if_stalled(&mut self, job: &Job, query: &Query) -> Result<()> {
        if self.is_sure || self.repeats <= self.tours.len() as u64 / 4 {
            return Ok(());
        }
        self.is_sure = true;
        check_has_enough(job, query, self.size)
    }
}

fn check_has_enough(job: &Job, query: &Query, size: u64) -> Result<()> {
    let count = Counter::new(query).count(&job.inner_run())?;
    if count < size {
        invalid!("`unique` asks for {size} rows, but there are only {count} {query}");
    }
    Ok(())
}

pub(super) fn lacks_room(job: &Job, size: u64) -> String {
    let bytes = size as f64 * BYTES_PER_UNIQUE_ROW + job.memory.claimed() as f64;
    format!("`unique` needs {} for {size} rows", memory::advice(1.5 * bytes))
}
