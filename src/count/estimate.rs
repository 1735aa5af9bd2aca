//! Says what a count would cost.

use super::choose::{self, ChosenEngine};
use super::table_sweep::TableSweep;
use super::terms::{self, Counted};
use super::{Counter, Engine, Tally};
use crate::error::{Error, Result};
use crate::frontier::{Branches, FrontierPlan, OrderTuning};
use crate::problem::Problem;
use crate::run::{Estimate, Job, Run, Shard};

impl Counter<'_> {
    /// Plans the count and guesses its cost, which takes a second or two at most on boards that can
    /// be counted. A count that is out of reach is no error here.
    pub fn estimate(&self, run: &Run) -> Result<Estimate> {
        self.estimate_shard(Shard::WHOLE, run)
    }

    /// As [`estimate`](Self::estimate), for one shard.
    pub fn estimate_shard(&self, shard: Shard, run: &Run) -> Result<Estimate> {
        let estimate = || {
            choose::check_is_not_vast(self.query)?;
            let (job, tally) = (Job::new(run)?, Tally::new(self.query, self.by)?);
            let Some(first) = tally.first_to_count()? else { return Ok(Estimate::of_nothing()) };
            self.engine.iter().try_for_each(|&engine| choose::check(&first, engine))?;
            let has_tours =
                |class: &&_| tally.problem(class).is_ok_and(|problem| problem.obstacle().is_none());
            let times = if tally.classes.len() > 1000 {
                tally.classes.len()
            } else {
                tally.classes.iter().filter(has_tours).count()
            } as f64;
            // Each shard repeats some work. Sixteen take about 2.4 times the whole count together.
            let shards = shard.count() as f64;
            let times = times * shards.cbrt() / shards;
            match self
                .engine
                .map_or_else(|| choose::faster(&job, &first), |engine| Ok(choice_of(engine)))
            {
                Ok(ChosenEngine::Search) => by_search(&job, &first, times),
                Ok(ChosenEngine::Frontier(plan)) => {
                    let is_at_once = shard == Shard::WHOLE && self.saver.is_none();
                    let sweep = if is_at_once { TableSweep::new(&job, &tally)? } else { None };
                    let times = sweep.as_ref().map_or(times, |sweep| sweep.sweeps);
                    let mut estimate =
                        by_frontier(&job, &first, plan.map(|plan| *plan), shard, times)?;
                    if sweep.is_some() && estimate.objection.is_none() {
                        estimate.bytes =
                            (Branches::LAYERS_HELD * estimate.bytes).min(job.memory() as f64);
                    }
                    Ok(estimate)
                }
                Err(Error::OutOfReach(reason)) => {
                    let closest = if first.has_scattered_pins() {
                        by_search(&job, &first, times)
                    } else {
                        by_frontier(&job, &first, None, shard, times)
                    };
                    Ok(Estimate {
                        objection: Some(reason.clone()),
                        ..closest.unwrap_or(Estimate::refused(reason))
                    })
                }
                Err(stop) => Err(stop),
            }
        };
        match estimate() {
            Err(Error::OutOfReach(reason)) => Ok(Estimate::refused(reason)),
            outcome => outcome,
        }
    }
}

fn choice_of(engine: Engine) -> ChosenEngine {
    if engine == Engine::Search { ChosenEngine::Search } else { ChosenEngine::Frontier(None) }
}

fn by_search(job: &Job, problem: &Problem, times: f64) -> Result<Estimate> {
    let mut plan = choose::search_plan(problem)?;
    plan.refine(Shard::WHOLE);
    let is_memoised = problem.equivalence != crate::query::Equivalence::Distinct
        && problem.wanted_symmetries.is_none();
    let bytes = if is_memoised { plan.memo_bytes(job, 1.0) as f64 } else { 0.0 };
    Ok(Estimate::new("search", job.wall_seconds(times * plan.seconds()), bytes))
}

fn by_frontier(
    job: &Job,
    problem: &Problem,
    mut first_plan: Option<FrontierPlan>,
    shard: Shard,
    times: f64,
) -> Result<Estimate> {
    let (mut seconds, mut bytes, mut objection) = (0.0, 0.0_f64, None);
    let (mut disk_bytes, mut slices) = (0.0_f64, 1);
    for term in terms::of(problem) {
        let Counted::Model(model) = term.counted else { continue };
        let plan = first_plan
            .take()
            .map_or_else(|| FrontierPlan::new(job, model, &OrderTuning::COUNTING), Ok)?;
        let needs = plan.needs(job, shard)?;
        (seconds, bytes) = (seconds + needs.seconds, bytes.max(needs.memory_bytes));
        match needs.fit {
            Ok(fit) => {
                (disk_bytes, slices) = (disk_bytes.max(fit.disk_bytes), slices.max(fit.pieces))
            }
            Err(failure) => objection = objection.or(Some(Error::from(failure).to_string())),
        }
    }
    let estimate = Estimate::new("frontier", job.wall_seconds(times * seconds), bytes);
    Ok(Estimate {
        objection: objection.or(estimate.objection.clone()),
        disk_bytes,
        slices,
        ..estimate
    })
}
