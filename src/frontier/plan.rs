//! A model with its order of squares, and the count of it.

use std::sync::Arc;

use num_bigint::BigUint;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use super::budget::Budget;
use super::layers::Sweep;
use super::model::Model;
use super::order::{self, Guess};
use super::profile::Profile;
use super::schedule::Schedule;
use super::slices::{Slice, Slicer};
use crate::error::{Error, Result};
use crate::run::{Job, Shard, in_mebibytes};

/// Cut any finer to fit the memory, slices would mostly repeat each other's work.
const MOST_SLICES: f64 = 10.0;

/// A job of this size may be guessed too large, and soon finds out by trying.
const SMALL_JOB_BYTES: f64 = 3e9;

/// What is left of a count, by meaning alone: any release can finish it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Remainder {
    order: Vec<u32>,
    slices: Vec<Slice>,
}

/// News from a running count.
pub(crate) enum Event {
    /// The shards are cut. Shards with the same fingerprint fit together.
    Cut { fingerprint: u64 },
    /// So many more paths or cycles were found, and this is left to do.
    Counted { found: BigUint, remainder: Remainder },
}

pub(crate) struct Plan {
    pub model: Model,
    pub(super) schedule: Schedule,
    saved_slices: Option<Vec<Slice>>,
}

impl Plan {
    /// For a job that takes `share` of the time of a count. `None` if another method, which needs
    /// `patience` seconds, would be done by the time a good order is found.
    pub fn new(job: &Job, model: Model, share: f64, patience: f64) -> Result<Option<Self>> {
        let Some(order) = job.pool.install(|| order::find(job, &model, share, patience))? else {
            return Ok(None);
        };
        Ok(Some(Self { schedule: Schedule::new(&model, order)?, model, saved_slices: None }))
    }

    /// As [`new`](Self::new), where there is no other method.
    pub fn patient(job: &Job, model: Model, share: f64) -> Result<Self> {
        Self::new(job, model, share, f64::INFINITY).map(|plan| plan.expect("patience has no end"))
    }

    pub fn resume(model: Model, remainder: Remainder) -> Result<Self> {
        Ok(Self {
            schedule: Schedule::new(&model, remainder.order)?,
            model,
            saved_slices: Some(remainder.slices),
        })
    }

    pub fn guess(&self) -> Guess {
        order::guess(&self.model, &self.schedule.order)
    }

    pub(super) fn budget(&self, job: &Job) -> Result<Arc<Budget>> {
        check_fits(job, 8.0 * self.guess().signatures)?;
        let weight_of = |step: &Arc<super::step::Step>| {
            step.choices.iter().map(|choice| choice.weight).sum::<u32>()
        };
        let count_bits: usize = self
            .schedule
            .steps
            .iter()
            .map(|step| weight_of(step).max(1).ilog2() as usize + 1)
            .sum();
        Ok(Budget::new(job.memory(), count_bits / 32 + 3))
    }

    /// Counts the shard's paths or cycles, and returns the number of states made on the way.
    /// With `is_saved`, the work is cut up so that little is lost to a crash.
    pub fn count(
        &self,
        job: &Job,
        shard: Shard,
        is_saved: bool,
        mut on_event: impl FnMut(Event) + Send,
    ) -> Result<u64> {
        check_fits(job, 4.0 * self.guess().peak_states / MOST_SLICES)?;
        let budget = self.budget(job)?;
        let sweep = Sweep { job, budget: &budget, steps: &self.schedule.steps };
        job.pool.install(|| {
            let layers = sweep.live_layers()?;
            let mut pending = match &self.saved_slices {
                Some(slices) => slices.clone(),
                None if shard == Shard::WHOLE => vec![Slice::whole()],
                None => {
                    let profile = Profile::new(sweep, &layers)?;
                    on_event(Event::Cut { fingerprint: self.fingerprint(&profile) });
                    Slice::whole()
                        .piece(&layers, &profile, shard)
                        .map(Slice::into_whole_job)
                        .into_iter()
                        .collect()
                }
            };
            let mut slicer = Slicer::new(sweep, &layers)?;
            while !pending.is_empty() {
                let found = slicer.work_on(&mut pending, is_saved)?;
                let remainder =
                    Remainder { order: self.schedule.order.clone(), slices: pending.clone() };
                on_event(Event::Counted { found, remainder });
            }
            Ok(slicer.states_made)
        })
    }

    fn fingerprint(&self, profile: &Profile) -> u64 {
        let mut hasher = Xxh3Default::new();
        let order = self.schedule.order.iter().map(|&vertex| u64::from(vertex));
        let shape = [profile.widest as u64, profile.weights.len() as u64, profile.peak().to_bits()];
        order.chain(shape).for_each(|word| hasher.update(&word.to_le_bytes()));
        hasher.digest()
    }
}

/// Refuses at once what would only run out of memory after minutes.
fn check_fits(job: &Job, bytes: f64) -> Result<()> {
    if bytes <= (job.memory() as f64).max(SMALL_JOB_BYTES) {
        return Ok(());
    }
    let (needed, allowed) = (in_mebibytes(bytes), in_mebibytes(job.memory() as f64));
    Err(Error::OutOfReach(format!(
        "the frontier engine would need about {needed}, and may use {allowed}"
    )))
}
