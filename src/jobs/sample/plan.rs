//! Plans a sample, once: what its method draws candidates from, and what that will need.

use std::ops::ControlFlow::{Break, Continue};

use super::method_1::{self, ORDER};
use super::method_3::FewTours;
use super::sampler::{RejectionSampler, counted_none};
use super::{UNCHOSEN, check_method, known_method, method_2, method_3, symmetric};
use crate::base::error::{Error, Result, invalid};
use crate::engines::frontier::{Failure, FrontierPlan, Model, SignatureGraph};
use crate::engines::search::{Purpose, SearchPlan, SymmetricTours};
use crate::jobs::best::BestTours;
use crate::jobs::find::disproof;
use crate::model::problem::{Fold, Problem};
use crate::model::query::Query;
use crate::run::{Estimate, Job, Shard, pace};

/// The memory for each guessed signature, which is fitted to `sample 8` and `sample 8 --closed`.
const BYTES_PER_SIGNATURE: f64 = 7.0;
/// The share of covers that are tours halves with about so many squares, on boards of 5 to 8 rows.
const SQUARES_PER_HALVING: f64 = 24.0;
/// A narrow board is sampled from tables instead, which rejects nothing and takes about this much longer.
const COST_OF_TABLES: f64 = 12.0;
/// A sample of up to this size is never refused by a guess, since it soon finds out by trying.
const SMALL_JOB_BYTES: f64 = 3e9;
/// How many times too high the guess at its memory can be.
const MOST_EXCESS: f64 = 5.0;
/// For an estimate, a sampler that is this quick to set up is made and timed, since the share of
/// candidates that are tours differs much from one piece to another. Where it may not fit, one that
/// takes twenty times as long is.
const QUICK_SET_UP_SECONDS: f64 = 0.5;

pub(crate) struct SamplePlan<'a> {
    query: &'a Query,
    problem: &'a Problem,
    method: u32,
    symmetric: Option<SymmetricTours>,
    /// The tours of a puzzle that has few, under method 3.
    few: Option<FewTours>,
    /// One for each fold, one for a board that is not folded, or none for search.
    orders: Vec<FrontierPlan>,
    /// For setting up.
    set_up: Estimate,
    /// On one core.
    seconds_per_row: f64,
    /// The memory that is sure to do.
    ample: f64,
}

impl<'a> SamplePlan<'a> {
    pub fn new(job: &Job, query: &'a Query, problem: &'a Problem, method: u32) -> Result<Self> {
        super::check_query(query)?;
        if let Some(reason) = disproof(job, query, problem, Shard::WHOLE)? {
            return Err(Error::NoTour(reason));
        }
        let seconds_per_row = problem.len() as f64 * pace::UNRANKED_STEP;
        let set_up = Estimate::of_nothing();
        let symmetric = None;
        let orders = Vec::new();
        let bare = Self {
            query,
            problem,
            method,
            symmetric,
            few: None,
            orders,
            set_up,
            seconds_per_row,
            ample: 0.0,
        };
        match (query.goal, method) {
            (Some(_), 2..) => invalid!("the best tours are sampled by `method=1` only"),
            (Some(_), _) => return Ok(bare),
            (None, _) => {}
        }
        if method != UNCHOSEN {
            check_method(method)?;
        }
        let method = known_method(problem, method);
        if method == 3
            && let Some(few) = FewTours::of(job, query, problem)?
        {
            return Ok(Self { method, few: Some(few), ..bare });
        }
        let symmetric = SymmetricTours::of(problem);
        let orders = match &symmetric {
            _ if method == 2 => vec![method_2::frontier_plan(job, problem)?],
            None if method == 3 => Vec::from_iter(method_3::frontier_plan(job, problem)?),
            Some(tours) => {
                let folds =
                    tours.groups.iter().filter_map(|group| Fold::all(problem, group)).flatten();
                folds
                    .map(|fold| FrontierPlan::new(job, Model::folded(problem, fold), &ORDER))
                    .collect::<Result<_, _>>()?
            }
            None => Vec::from_iter(method_1::frontier_plan(job, problem)?),
        };
        let mut plan = Self { method, symmetric, orders, ..bare };
        if !plan.orders.is_empty() || plan.symmetric.is_some() {
            plan.guess_frontier(job);
        } else if method_1::search_is_in_reach(problem) {
            let search = SearchPlan::new(problem, Purpose::List)?;
            plan.set_up = Estimate::new(
                "search",
                job.wall_seconds(search.counting_seconds()),
                search.memo(job, 1.0).bytes() as f64,
            );
        } else {
            plan.set_up = Estimate::refused(method_1::BEYOND_BOTH.to_owned());
        }
        Ok(plan)
    }

    fn guess_frontier(&mut self, job: &Job) {
        let steps = self.problem.len() as f64;
        let signatures: f64 = self.orders.iter().map(FrontierPlan::all_signatures).sum();
        let is_narrow = signatures / steps < 3e3;
        let tries =
            (steps / SQUARES_PER_HALVING).exp2().min(if is_narrow { COST_OF_TABLES } else { 1e4 });
        let mut seconds = signatures * pace::SAMPLED_SIGNATURE;
        // The numbers of ways grow longer along a board, by about a bit a square.
        let mut bytes = signatures * (BYTES_PER_SIGNATURE + (steps - 64.0).max(0.0) / 16.0);
        if self.method == 2 || (self.method == UNCHOSEN && !is_narrow && tries * steps > 4e5) {
            // Method 2 makes each state about twice, and keeps only some layers.
            let states = self.orders[0].all_states();
            seconds = 2.0 * (seconds + states * pace::SAMPLED_STATE);
            bytes = 12.0 * states * if states < 5e7 { 1.0 } else { 2.0 / steps.sqrt() };
        } else {
            let clues =
                if self.problem.has_scattered_pins() { self.problem.pins.len().min(3) } else { 0 };
            let orders: f64 = (1..=self.problem.via.len()).map(|turn| turn as f64).product();
            self.seconds_per_row =
                tries * orders * (steps / 2.0).powi(clues as i32) * steps * pace::CANDIDATE_STEP;
        }
        self.ample =
            self.orders.iter().map(FrontierPlan::ample_memory).sum::<f64>().max(2.0 * bytes);
        self.set_up = Estimate::new("frontier", job.wall_seconds(seconds), bytes);
        let allowed = job.memory.total();
        let shortage =
            || Some(Error::from(Failure::OutOfMemory { needed: self.ample, allowed }).to_string());
        let least =
            4.0 * self.orders.iter().map(|order| order.guess(&ORDER).signatures).sum::<f64>();
        if least.max(bytes / MOST_EXCESS) > SMALL_JOB_BYTES.max(allowed as f64) {
            self.set_up.objection = shortage();
        } else if self.ample > allowed as f64 {
            self.set_up.caution = shortage().map(|reason| format!("it may be that {reason}"));
        }
    }

    pub fn estimate(self, job: &Job, rows: f64) -> Result<Estimate> {
        let mut estimate = self.set_up.clone();
        let most_seconds = job.wall_seconds(QUICK_SET_UP_SECONDS)
            * if estimate.caution.is_some() { 20.0 } else { 1.0 };
        let mut seconds_per_row = self.seconds_per_row;
        if estimate.seconds + job.wall_seconds(20.0 * seconds_per_row) < most_seconds {
            estimate.caution = None;
            match self.with_sampler(job, |sampler| Ok(sampler.seconds_per_row)) {
                Ok(timed) => seconds_per_row = timed,
                Err(Error::NoTour(_)) => seconds_per_row = 0.0,
                Err(Error::OutOfReach(reason)) => estimate.objection = Some(reason),
                Err(error) => return Err(error),
            }
        }
        Ok(Estimate {
            seconds: estimate.seconds + job.wall_seconds(rows * seconds_per_row),
            ..estimate
        })
    }

    /// Builds the sampler, and lends it to `work`.
    pub fn with_sampler<T>(
        self,
        job: &Job,
        work: impl FnOnce(&RejectionSampler) -> Result<T>,
    ) -> Result<T> {
        let Self { query, problem, .. } = self;
        if query.goal.is_some() {
            let best =
                BestTours::find(job, query, problem)?.ok_or_else(counted_none)?.stored(job)?;
            return work(&RejectionSampler::of_stored(query, problem, &best, Some(best.optimum))?);
        }
        if let Some(few) = &self.few {
            return work(&RejectionSampler::of_stored(query, problem, few, None)?);
        }
        if let Some(reason) = &self.set_up.objection {
            return Err(method_1::out_of_reach(reason));
        }
        job.forecast(self.set_up.seconds, None);
        let graphs =
            self.orders.into_iter().map(|order| SignatureGraph::new(job, order, self.ample));
        let graphs = Vec::from_iter(graphs);
        if let Some(tours) = &self.symmetric {
            return symmetric::with_sampler(job, query, problem, tours, &graphs, work);
        }
        let Some(graph) = graphs.first() else {
            return method_1::with_sampler(job, query, problem, None, work);
        };
        // On a short board method 1 begins with covers, which find out for themselves whether there are any.
        let begins_with_covers =
            matches!(self.method, 1 | 3) && problem.len() < method_1::LONG_BOARD;
        if !begins_with_covers && graph.is_empty()? {
            return Err(counted_none());
        }
        let is_method_2 = match self.method {
            UNCHOSEN => method_2::is_default(problem, graph)?,
            method => method == 2,
        };
        if is_method_2 {
            return method_2::with_sampler(query, problem, graph, work);
        }
        let work_unless_slow = |sampler: &RejectionSampler| {
            let is_slow = self.method == UNCHOSEN && method_2::is_quicker_than(sampler, graph)?;
            Ok(if is_slow { Continue(work) } else { Break(work(sampler)?) })
        };
        match method_1::with_sampler(job, query, problem, Some(graph), work_unless_slow)? {
            Break(done) => Ok(done),
            Continue(work) => method_2::with_sampler(query, problem, graph, work),
        }
    }
}
