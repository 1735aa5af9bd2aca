//! Finds a magic tour, or two.

use std::ops::ControlFlow;
use std::time::Duration;

use super::Solver;
use crate::base::error::{Error, Result, invalid};
use crate::engines::magic::MagicSearch;
use crate::jobs::find::{Order, SEARCHED_IN_VAIN, disproof, few_tours};
use crate::model::problem::Problem;
use crate::run::{Job, Run, Shard};

/// Without a time limit, a search that could not be finished in years is given this long.
const TRIAL: Duration = Duration::from_secs(20);

impl Solver<'_> {
    pub(super) fn find_magic(self, run: &Run, wanted: usize) -> Result<Vec<Vec<u32>>> {
        if let Some(order @ (Order::Wirth | Order::Warnsdorff)) = self.order {
            invalid!("`order={order}` does not go with `magic`");
        } else if self.seed.is_some() {
            invalid!("`seed` does not go with `magic`, whose tours are too rare to meet by chance");
        }
        let problem = &Problem::new(self.query)?;
        let job = &Job::new(run)?;
        if let Some(reason) = disproof(job, self.query, problem, Shard::WHOLE)? {
            return Err(Error::NoTour(reason));
        }
        if let Some(mut tours) = few_tours(job, self.query, problem)? {
            tours.truncate(wanted);
            return if tours.is_empty() { Err(none_found()) } else { Ok(tours) };
        }
        let search = match self.order {
            Some(_) => MagicSearch::in_list_order(job, self.query, problem)?,
            None => MagicSearch::new(job, self.query, problem, Shard::WHOLE)?,
        };
        let is_trial = !search.is_in_reach() && !run.has_time_limit();
        let trial_run = run.clone().time_limit(TRIAL);
        let trial = is_trial.then(|| Job::new(&trial_run)).transpose()?;
        let mut tours = Vec::new();
        let rounds = if self.order.is_some() { 1 } else { search.rounds() };
        let outcome = search.run_in_rounds(rounds, trial.as_ref().unwrap_or(job), |tour| {
            tours.push(tour);
            if tours.len() < wanted { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        match outcome {
            Err(Error::TimeLimit) if is_trial => Err(super::gave_up(&tours)),
            Ok(()) if tours.is_empty() => Err(none_found()),
            outcome => outcome.map(|()| tours),
        }
    }
}

fn none_found() -> Error {
    Error::NoTour(SEARCHED_IN_VAIN.to_owned())
}
