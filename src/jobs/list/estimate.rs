//! Says what a list or a sample would cost.

use std::ops::ControlFlow;

use super::drawn::{BYTES_PER_UNIQUE_ROW, lacks_room};
use super::listed::{self, ListPlan};
use super::{Bookmark, Tours, magic};
use crate::base::error::{Error, Result};
use crate::engines::search::{BatchSearch, SearchPlan};
use crate::jobs::count::Counter;
use crate::jobs::find::disproof;
use crate::jobs::sample::SamplePlan;
use crate::model::problem::Problem;
use crate::model::query::Equivalence;
use crate::run::{Estimate, Job, Run, Trial};

/// A count that is this quick is made, to give the rows of a list exactly.
const QUICK_COUNT_SECONDS: f64 = 0.5;
/// The rows that wait their turn, and what a thread needs to make them.
const BYTES_PER_THREAD: f64 = 3e7;

impl Tours {
    /// Plans these tours, and guesses the cost of handing them out. A job that is out of reach is
    /// no error here.
    pub fn estimate(&self, run: &Run) -> Result<Estimate> {
        self.estimate_cost(run, false)
    }

    /// If it `may_try`, a whole list is run for a second to find its pace.
    pub(crate) fn estimate_cost(&self, run: &Run, may_try: bool) -> Result<Estimate> {
        self.check_is_possible()?;
        let job = &Job::rehearsal(run)?;
        let problem = Problem::new(self.query())?;
        if disproof(job, self.query(), &problem, self.start.shard)?.is_some() {
            return Ok(Estimate { rows: Some(0.0), ..Estimate::of_nothing() });
        }
        let mut estimate = if self.query().goal.is_some() {
            self.estimate_of_best(job)?
        } else if let Some(tours) = listed::if_few(job, &problem, &self.start)? {
            let rows = (tours.len() as u64).min(self.start.limit.unwrap_or(u64::MAX));
            Estimate { rows: Some(rows as f64), ..Estimate::new("search", 0.0, 0.0) }
        } else if self.query().magic {
            match magic::plan(job, &problem, &self.start) {
                Err(Error::OutOfReach(reason)) => Estimate::refused(reason),
                search => search?.estimate(job, &[]),
            }
        } else if let Some(sampling) = self.start.sample {
            let share = self.start.shard.share(sampling.size);
            let rows = (share.end - share.start).min(self.start.limit.unwrap_or(u64::MAX)) as f64;
            let estimate = match SamplePlan::new(job, self.query(), &problem, sampling.method) {
                Err(Error::OutOfReach(reason)) => Estimate::refused(reason),
                plan => plan?.estimate(job, rows)?,
            };
            let for_unique = if sampling.unique { rows * BYTES_PER_UNIQUE_ROW } else { 0.0 };
            let too_many =
                || (for_unique > job.memory.total() as f64).then(|| lacks_room(job, sampling.size));
            let objection = estimate.objection.clone().or_else(too_many);
            Estimate { rows: Some(rows), bytes: estimate.bytes + for_unique, objection, ..estimate }
        } else {
            let plan = ListPlan::new(&problem, &self.start)?;
            let tours = self.number_of_tours(&problem, &plan.search, job)?;
            let batches = BatchSearch::new(job, &plan.search, &problem);
            let guess = plan.estimate(job, batches.as_ref(), tours);
            drop(batches);
            match self.start.limit {
                Some(limit) => self.try_limited(job, limit as f64, guess)?,
                None if may_try && guess.is_worth_trying() => guess.after(self.trial(job)?.0),
                None => guess,
            }
        };
        estimate.bytes +=
            (job.threads() as f64 * BYTES_PER_THREAD).min(job.memory.total() as f64 / 2.0);
        Ok(estimate.judged())
    }

    /// With the number of rows that it found.
    fn trial(&self, job: &Job) -> Result<(Trial, f64)> {
        let mut rows = 0.0;
        let trial = job.try_for(Estimate::TRIAL, |run| {
            let count_rows = |_: &[u8], bookmark: &Bookmark| {
                rows = bookmark.rows as f64;
                ControlFlow::Continue(())
            };
            self.clone().encode(run, || |_: &[u32]| Vec::new(), count_rows).map(drop)
        })?;
        Ok((trial, rows))
    }

    /// The size of the whole tree says little of how soon its first tours come, so they are timed.
    fn try_limited(&self, job: &Job, limit: f64, guess: Estimate) -> Result<Estimate> {
        let (trial, rows) = self.trial(job)?;
        let seconds = Estimate::TRIAL.as_secs_f64();
        // The probes may have met no tour at all.
        let expected = guess.rows.filter(|&guessed| guessed > rows).unwrap_or(limit);
        let unfinished = Estimate { seconds, rows: Some(expected), ..guess.clone() };
        Ok(match trial {
            Trial::Finished(seconds) => Estimate { rows: Some(rows), ..guess.timed(seconds) },
            _ if rows > 0.0 => Estimate { margin: 3.0, ..unfinished.repeated(expected / rows) },
            _ => unfinished.unknown(
                "a short trial found no tour, and nothing tells when the first will come"
                    .to_owned(),
            ),
        })
    }

    /// Nearly all the work is to find the best tours, as a count does.
    fn estimate_of_best(&self, job: &Job) -> Result<Estimate> {
        let run = &job.inner_run();
        let estimate = Counter::new(self.query()).estimate(run)?;
        let is_quick = estimate.seconds < QUICK_COUNT_SECONDS && estimate.objection.is_none();
        let tours = match self.start.sample {
            Some(sampling) => Some(sampling.size as f64),
            None if is_quick => Counter::new(self.query()).count(run)?.to_string().parse().ok(),
            None => None,
        };
        let limit = self.start.limit.unwrap_or(u64::MAX) as f64;
        let rows =
            tours.map(|tours: f64| (tours / self.start.shard.count() as f64).round().min(limit));
        Ok(Estimate { rows, ..estimate })
    }

    fn number_of_tours(&self, problem: &Problem, plan: &SearchPlan, job: &Job) -> Result<f64> {
        let run = &job.inner_run();
        let count = Counter::new(self.query()).estimate(run)?;
        if count.seconds < QUICK_COUNT_SECONDS && count.objection.is_none() {
            return Ok(Counter::new(self.query())
                .count(run)?
                .to_string()
                .parse()
                .unwrap_or(f64::INFINITY));
        }
        // The tree leaves out most forms of a tour but, on a square board, about two remain.
        let forms = match (problem.equivalence, problem.wanted_symmetries.is_some()) {
            (Equivalence::Distinct, true) => problem.symmetries().len() as f64,
            (Equivalence::Distinct, false) if problem.is_cyclic() => {
                problem.symmetries().len() as f64
            }
            (Equivalence::Distinct, false) | (Equivalence::Undirected, true) => 2.0,
            _ => 1.0,
        };
        Ok(plan.tours() / forms)
    }
}
