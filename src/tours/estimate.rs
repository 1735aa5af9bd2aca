//! Says what a list or a sample would cost.

use super::Tours;
use crate::count::Counter;
use crate::error::{Error, Result};
use crate::problem::Problem;
use crate::query::Equivalence;
use crate::run::{Estimate, Job, Run};
use crate::sample;
use crate::search::{Purpose, SearchPlan};

/// A count that is this quick is made, to give the rows of a list exactly.
const QUICK_COUNT_SECONDS: f64 = 0.5;
/// The rows that wait their turn, and the lister's memo.
const BYTES_PER_THREAD: f64 = 3e7;

impl Tours {
    /// Guesses the cost of handing out these tours, without doing it. A job that is out of reach is
    /// no error here.
    pub fn estimate(&self, run: &Run) -> Result<Estimate> {
        let (job, problem, bookmark) = (Job::new(run)?, Problem::new(self.query())?, &self.start);
        if problem.obstacle().is_some() {
            return Ok(Estimate { rows: Some(0.0), ..Estimate::of_nothing() });
        }
        let (limit, shards) = (
            bookmark.limit.map_or(f64::INFINITY, |limit| limit as f64),
            bookmark.shard.count() as f64,
        );
        let (mut estimate, rows) = match bookmark.sample {
            Some(sampling) => {
                let rows = (sampling.size as f64 / shards).min(limit);
                let mut estimate =
                    match sample::estimate(&job, self.query(), &problem, sampling.method, rows) {
                        Err(Error::OutOfReach(reason)) => Estimate::refused(reason),
                        estimate => estimate?,
                    };
                estimate.bytes +=
                    if sampling.unique { rows * super::drawn::BYTES_PER_UNIQUE_ROW } else { 0.0 };
                (estimate, rows)
            }
            None => {
                let mut plan = SearchPlan::new(&problem, Purpose::List)?;
                plan.refine(crate::run::Shard::WHOLE);
                plan.use_images(&job, &problem);
                let all = self.number_of_tours(&problem, &plan, &job)?;
                let rows = (all / shards).min(limit);
                let seconds = plan.listing_seconds(if all > 0.0 { rows / all } else { 1.0 });
                let bytes = plan.images.map_or(0.0, |images| images.bytes);
                (Estimate::new("search", job.wall_seconds(seconds), bytes), rows)
            }
        };
        estimate.bytes += (job.threads() as f64 * BYTES_PER_THREAD).min(job.memory() as f64 / 2.0);
        Ok(Estimate { rows: Some(rows), ..estimate })
    }

    fn number_of_tours(&self, problem: &Problem, plan: &SearchPlan, job: &Job) -> Result<f64> {
        let run = &job.run().unwatched();
        if Counter::new(self.query()).estimate(run)?.seconds < QUICK_COUNT_SECONDS {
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
