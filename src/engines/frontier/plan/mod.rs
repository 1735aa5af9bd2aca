//! Planning: chooses the order in which the squares are taken, and turns it into steps.

pub(super) mod half;
pub(super) mod model;
pub(super) mod order;
pub(super) mod schedule;

use std::sync::Arc;

use self::model::Model;
use self::order::{Guess, OrderTuning};
use self::schedule::Schedule;
use super::budget::Budget;
use super::failure::Result;
use crate::base::group::Permutation;
use crate::run::Job;
use crate::run::memory::Account;

/// A model with the steps that count it.
#[derive(Clone)]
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

    /// The plan for half a sweep, if one of the symmetries halves the board and that is cheaper.
    pub fn halved(&self, job: &Job, symmetries: &[Permutation]) -> Result<Option<Self>> {
        let tuning = OrderTuning::HALF;
        let found = job
            .pool
            .install(|| order::halves::find(job, &self.model, self.order(), symmetries, &tuning))?;
        found.map(|(model, order)| Self::with_order(model, order)).transpose()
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

    /// The same, with the layers that repeat along a long board counted once.
    pub fn distinct_signatures(&self) -> f64 {
        let mut layers = order::guessed_layers(&self.model, self.order());
        layers.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        layers.dedup_by_key(|layer| layer.0);
        layers.iter().map(|layer| layer.0).sum()
    }

    /// A guess at the states of all the layers.
    pub fn all_states(&self) -> f64 {
        order::guessed_layers(&self.model, self.order()).iter().map(|layer| layer.1).sum()
    }

    /// Pages for this plan's states. `advised` is the memory to ask for, should they run out.
    pub(super) fn budget(&self, account: &Arc<Account>, advised: f64) -> Arc<Budget> {
        // A step multiplies the largest count by the sum of its choices' weights at most.
        let count_bits: usize =
            self.schedule.steps.iter().map(|step| step.weight().max(1).ilog2() as usize + 1).sum();
        Budget::new(account, count_bits / 32 + 3, advised)
    }

    /// Bytes that are enough to sample or solve, by guessed sizes. Closed 8x8 samples in 30 bytes a
    /// signature. A long board needs room for its counts instead.
    pub fn ample_memory(&self) -> f64 {
        let guess = self.guess(&OrderTuning::COUNTING);
        let for_counts = guess.peak_states * (self.order().len() as f64 / 10.0 - 8.0).max(1.0);
        48.0 * guess.signatures + for_counts + 1.6e7
    }
}
