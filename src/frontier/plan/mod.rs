//! Planning: chooses the order in which the squares are taken, and turns it into steps.

pub(super) mod model;
pub(super) mod order;
pub(super) mod schedule;

use std::sync::Arc;

use self::model::Model;
use self::order::{Guess, OrderTuning};
use self::schedule::Schedule;
use super::budget::Budget;
use super::failure::{Failure, Result};
use crate::run::Job;

/// A job of up to this size is never refused by a guess, since it soon finds out by trying.
pub(super) const SMALL_JOB_BYTES: f64 = 3e9;
/// The packed signatures of all the layers, and the plain ones of the widest two.
pub(super) const BYTES_PER_SIGNATURE: f64 = 4.0;

/// A model with the steps that count it.
pub(crate) struct FrontierPlan {
    pub model: Model,
    pub(super) schedule: Schedule,
}

impl FrontierPlan {
    /// Searches for a good order, with as much effort as `tuning` says that the job is worth.
    pub fn new(job: &Job, model: Model, tuning: &OrderTuning) -> Result<Self> {
        let plan = Self::unless_slower_than(job, model, tuning, f64::INFINITY)?;
        Ok(plan.expect("no search for an order takes for ever"))
    }

    /// As [`new`](Self::new), but `None` if another method, which needs so many seconds, would be
    /// done by about the time that a good order is found.
    pub fn unless_slower_than(
        job: &Job,
        model: Model,
        tuning: &OrderTuning,
        rival_seconds: f64,
    ) -> Result<Option<Self>> {
        let order = job.pool.install(|| order::find(job, &model, tuning, rival_seconds))?;
        order.map(|order| Self::with_order(model, order)).transpose()
    }

    pub fn with_order(model: Model, order: Vec<u32>) -> Result<Self> {
        Ok(Self { schedule: Schedule::new(&model, order)?, model })
    }

    pub fn order(&self) -> &[u32] {
        &self.schedule.order
    }

    pub fn guess(&self, tuning: &OrderTuning) -> Guess {
        order::guess(&self.model, self.order(), tuning)
    }

    /// A guess at the signatures of all the layers, whether they repeat or not.
    pub fn all_signatures(&self) -> f64 {
        order::guessed_layers(&self.model, self.order()).iter().map(|layer| layer.0).sum()
    }

    /// A guess at the states of all the layers.
    pub fn all_states(&self) -> f64 {
        order::guessed_layers(&self.model, self.order()).iter().map(|layer| layer.1).sum()
    }

    /// The memory for this plan's tables, unless its signatures plainly cannot fit.
    pub(super) fn budget(&self, job: &Job) -> Result<Arc<Budget>> {
        self.check_fits(job, BYTES_PER_SIGNATURE * self.guess(&OrderTuning::COUNTING).signatures)?;
        // A step multiplies the largest count by the sum of its choices' weights at most.
        let count_bits: usize =
            self.schedule.steps.iter().map(|step| step.weight().max(1).ilog2() as usize + 1).sum();
        Ok(Budget::new(job.memory(), count_bits / 32 + 3, self.ample_memory()))
    }
    /// Bytes that are enough to count or sample, by guessed sizes. Closed 8x8 counts in 24 bytes a
    /// signature and samples in 30. A long board needs room for its counts instead.
    pub fn ample_memory(&self) -> f64 {
        let guess = self.guess(&OrderTuning::COUNTING);
        let for_counts = guess.peak_states * (self.order().len() as f64 / 10.0 - 8.0).max(1.0);
        48.0 * guess.signatures + for_counts + 3.2e7
    }

    /// Refuses at once what would only run out of memory after minutes.
    pub(super) fn check_fits(&self, job: &Job, bytes: f64) -> Result<()> {
        if bytes <= (job.memory() as f64).max(SMALL_JOB_BYTES) {
            return Ok(());
        }
        Err(Failure::OutOfMemory { needed: bytes.max(self.ample_memory()), allowed: job.memory() })
    }
}
