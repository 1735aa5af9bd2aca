//! A plan with its live signatures, which is where sampling and solving begin.

use std::sync::Arc;

use super::budget::Budget;
use super::layers::{Layers, Sweep};
use super::plan::Plan;
use super::profile::{Profile, check_ends};
use crate::error::Result;
use crate::run::Job;

/// On one core, with what the sampler does next.
const SECONDS_PER_SIGNATURE: f64 = 3e-7;

pub(crate) struct Survey<'a> {
    pub plan: Plan,
    pub(super) layers: Layers,
    job: &'a Job<'a>,
    budget: Arc<Budget>,
}

impl<'a> Survey<'a> {
    pub fn new(job: &'a Job, plan: Plan) -> Result<Self> {
        let budget = plan.budget(job)?;
        job.forecast(plan.guess().signatures * SECONDS_PER_SIGNATURE, None);
        let sweep = Sweep { job, budget: &budget, steps: &plan.schedule.steps };
        let layers = job.pool.install(|| sweep.live_layers())?;
        budget.forget_peak();
        Ok(Self { plan, layers, job, budget })
    }

    /// Whether there is not even a way to give every square its moves, with extra cycles allowed.
    pub fn is_empty(&self) -> bool {
        self.layers[0].is_empty()
    }

    pub fn signatures(&self) -> f64 {
        self.layers.iter().map(|layer| layer.len() as f64).sum()
    }

    /// A bound on the states of all layers, or infinity if their pairings cannot be stored.
    pub fn states(&self) -> Result<f64> {
        if check_ends(&self.layers).is_err() {
            return Ok(f64::INFINITY);
        }
        Ok(self.job.pool.install(|| Profile::new(self.sweep(), &self.layers))?.total())
    }

    pub(super) fn sweep(&self) -> Sweep<'_> {
        Sweep { job: self.job, budget: &self.budget, steps: &self.plan.schedule.steps }
    }
}
