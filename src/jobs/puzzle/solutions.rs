//! The random tours that become the solutions of puzzles. Nothing here may change, since all of it
//! decides which puzzles a seed gives. `tests/data/format-3/puzzles.txt` pins the result.

use crate::base::error::Result;
use crate::base::random::Random;
use crate::jobs::find;
use crate::jobs::sample::{self, SamplePlan};
use crate::jobs::solve::Solver;
use crate::model::problem::Problem;
use crate::model::query::Query;
use crate::run::Job;

/// Random trials can get lost, so they start again with budgets that double from this one.
const FIRST_BUDGET: u64 = 1 << 10;

/// Lends `work` a function from the number of an attempt to the vertices of its tour.
pub(super) fn with_source<T>(
    job: &Job,
    query: &Query,
    problem: &Problem,
    seed: u64,
    work: impl FnOnce(&(dyn Fn(u64) -> Result<Vec<u32>> + Sync)) -> Result<T>,
) -> Result<T> {
    job.begin("finding tours");
    let vertices = query.board.vertices();
    let mut first = Solver::new(query).for_puzzles().solve(&job.inner_run())?;
    first.iter_mut().for_each(|square| *square = vertices[*square as usize]);
    if sample::is_quick(job, problem)? {
        return SamplePlan::new(job, query, problem, 1)?.with_sampler(job, |sampler| {
            work(&|attempt| sampler.draw(job, seed, attempt..attempt + 1))
        });
    }
    work(&|attempt| {
        let random = |round: u64| Random::for_attempt(seed, attempt, 2 + round);
        if !problem.is_puzzle() {
            let mut tour = first.clone();
            find::stir(problem, &mut tour, &mut random(0));
            return Ok(tour);
        }
        let mut round = 0;
        loop {
            let budget = FIRST_BUDGET << round.min(40);
            if let Some(tour) =
                find::solutions(job, problem, budget, 1, Some(random(round)))?.0.pop()
            {
                return Ok(tour);
            }
            round += 1;
        }
    })
}
