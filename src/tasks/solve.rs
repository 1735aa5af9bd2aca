//! A request for one tour.

use crate::base::error::{Result, invalid};
use crate::jobs::find::Order;
use crate::jobs::solve::{Explanation, Solver};
use crate::model::query::Query;
use crate::run::Run;

/// How to solve a query, as flags or keywords say it.
#[derive(Clone, Copy, Debug, Default)]
pub struct SolveRequest {
    /// See [`Solver::order`].
    pub order: Option<Order>,
    /// See [`Solver::seed`].
    pub seed: Option<u64>,
    /// Whether to look for a second tour.
    pub check_unique: bool,
    /// Whether to give the deductions too. They look for a second tour in any case.
    pub explain: bool,
}

impl SolveRequest {
    /// One tour, or two if a second is looked for and found, and the explanation if it is asked for.
    pub fn solve(self, query: &Query, run: &Run) -> Result<(Vec<Vec<u32>>, Option<Explanation>)> {
        if self.explain {
            if self.order.is_some() || self.seed.is_some() {
                invalid!("`explain` does not go with `order` or `seed`");
            }
            let explanation = Explanation::new(query, run)?;
            return Ok((explanation.solutions().to_vec(), Some(explanation)));
        }
        let mut solver = Solver::new(query);
        if let Some(order) = self.order {
            solver = solver.order(order);
        }
        if let Some(seed) = self.seed {
            solver = solver.seed(seed);
        }
        if !self.check_unique {
            return Ok((vec![solver.solve(run)?], None));
        }
        let (first, second) = solver.solve_twice(run)?;
        Ok(([first].into_iter().chain(second).collect(), None))
    }
}
