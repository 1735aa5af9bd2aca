//! Sampling method 3, for puzzles. Where the clues leave few tours, it finds them all and draws among them.
//! With a few waypoints, it draws as method 1 would without them, and keeps the tours that meet them in order.

use num_bigint::BigUint;

use super::method_1;
use crate::base::error::Result;
use crate::engines::frontier::FrontierPlan;
use crate::jobs::find::few_tours_or_shortage;
use crate::model::problem::Problem;
use crate::model::query::Query;
use crate::run::Job;
use crate::run::unranker::{Found, Unranker};

/// About one tour in 720 has so many in order, which method 1's pilot still accepts.
const MOST_WAYPOINTS: usize = 6;

/// In list order.
pub(super) struct FewTours(Vec<Vec<u32>>);

/// Method 1 must count the tours of a puzzle by search.
pub(super) fn is_default(problem: &Problem) -> bool {
    ((1..=MOST_WAYPOINTS).contains(&problem.via.len()) || problem.is_dense_puzzle())
        && problem.obstacle().is_none()
        && !method_1::search_is_quick(problem)
}

pub(super) fn frontier_plan(job: &Job, problem: &Problem) -> Result<Option<FrontierPlan>> {
    let mut in_any_order = problem.clone();
    if problem.via.len() <= MOST_WAYPOINTS {
        in_any_order.via.clear();
    }
    method_1::frontier_plan(job, &in_any_order)
}

impl FewTours {
    pub fn of(job: &Job, query: &Query, problem: &Problem) -> Result<Option<Self>> {
        Ok(few_tours_or_shortage(job, query, problem)?.map(Self))
    }
}

impl Unranker for FewTours {
    fn candidates(&self) -> BigUint {
        self.0.len().into()
    }

    fn unrank(&self, job: &Job, ranks: &[u32], width: usize, found: &mut Found) -> Result<()> {
        for (index, rank) in ranks.chunks_exact(width).enumerate() {
            found(index, &mut self.0[rank[0] as usize].clone());
        }
        job.check()
    }
}
