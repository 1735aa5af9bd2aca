//! Decides between half a sweep and a whole one, and finds its order.

use super::{Counter, Partial};
use crate::engines::frontier::{Failure, FrontierPlan, Model, OrderTuning};
use crate::model::problem::Problem;
use crate::run::{Job, Shard};

/// A shorter count is over before a half could be planned.
const FEWEST_SECONDS: f64 = 0.005;
/// The shards of a shorter count gain little, and are cut as earlier releases cut them, so that they merge.
const FEWEST_SECONDS_IN_SHARDS: f64 = 10.0;

/// How the terms of a count may be swept.
#[derive(Clone, Copy)]
pub(super) struct Sweeps {
    may_halve: bool,
    is_sharded: bool,
    pub is_in_other_order: bool,
}

impl Sweeps {
    pub fn new(shard: Shard, counter: &Counter) -> Self {
        let Counter { is_whole_sweep, is_in_other_order, .. } = *counter;
        Self { may_halve: !is_whole_sweep, is_sharded: shard != Shard::WHOLE, is_in_other_order }
    }

    /// All the shards of a count must be cut alike, whichever release began them. So their later terms
    /// may take half a sweep only if the first did.
    pub fn after_first(self, is_halved: bool) -> Self {
        Self { may_halve: self.may_halve && (is_halved || !self.is_sharded), ..self }
    }

    pub fn after(self, state: &Partial) -> Self {
        if state.is_begun() { self.after_first(state.is_halved) } else { self }
    }

    /// As [`FrontierPlan::unless_slower_than`] another method, which needs `rival_seconds`.
    pub fn plan(
        self,
        job: &Job,
        problem: &Problem,
        model: Model,
        rival_seconds: f64,
    ) -> Result<Option<FrontierPlan>, Failure> {
        let (fewest_seconds, tuning) = match self.is_sharded {
            true => (FEWEST_SECONDS_IN_SHARDS, OrderTuning::COUNTING),
            false => (FEWEST_SECONDS, OrderTuning::UNSHARDED),
        };
        let mut symmetries = problem.symmetries();
        symmetries.retain(|symmetry| {
            self.may_halve && problem.is_reversible() && model.is_halved_by(symmetry)
        });
        if !symmetries.is_empty() {
            match FrontierPlan::unless_slower_than(
                job,
                model.clone(),
                &OrderTuning::ROUGH,
                rival_seconds,
            ) {
                Ok(Some(whole)) if whole.guess(&tuning).seconds >= fewest_seconds => {
                    if let Some(half) = whole.halved(job, &symmetries)? {
                        return Ok(Some(half));
                    }
                }
                Ok(_) | Err(Failure::TooWide { .. }) => {}
                Err(failure) => return Err(failure),
            }
        }
        FrontierPlan::unless_slower_than(job, model, &tuning, rival_seconds)
    }
}
