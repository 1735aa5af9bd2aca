//! Decides between half a sweep and a whole one, and finds its order.

use super::Counter;
use crate::engines::frontier::{Failure, FrontierPlan, Model, OrderTuning};
use crate::model::problem::Problem;
use crate::run::Job;

/// A shorter count is over before a half could be planned.
const FEWEST_SECONDS: f64 = 0.005;

/// How the terms of a count may be swept.
#[derive(Clone, Copy)]
pub(super) struct Sweeps {
    may_halve: bool,
    pub is_in_other_order: bool,
}

impl Sweeps {
    pub fn new(counter: &Counter) -> Self {
        Self { may_halve: !counter.is_whole_sweep, is_in_other_order: counter.is_in_other_order }
    }

    /// As [`FrontierPlan::unless_slower_than`] another method, which needs `rival_seconds`.
    pub fn plan(
        self,
        job: &Job,
        problem: &Problem,
        model: Model,
        rival_seconds: f64,
    ) -> Result<Option<FrontierPlan>, Failure> {
        let tuning = OrderTuning::QUICK;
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
                Ok(Some(whole)) if whole.guess(&tuning).seconds >= FEWEST_SECONDS => {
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
