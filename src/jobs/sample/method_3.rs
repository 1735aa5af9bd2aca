//! Sampling method 3, for a few waypoints. It draws as method 1 would without them, and keeps the tours
//! that meet them in order.

use super::method_1;
use crate::base::error::Result;
use crate::engines::frontier::FrontierPlan;
use crate::model::problem::Problem;
use crate::run::Job;

/// About one tour in 720 has so many in order, which method 1's pilot still accepts.
const MOST_WAYPOINTS: usize = 6;

/// Method 1 must count the tours of waypoints by search.
pub(super) fn is_default(problem: &Problem) -> bool {
    (1..=MOST_WAYPOINTS).contains(&problem.via.len())
        && problem.obstacle().is_none()
        && !method_1::search_is_quick(problem)
}

pub(super) fn frontier_plan(job: &Job, problem: &Problem) -> Result<Option<FrontierPlan>> {
    let mut in_any_order = problem.clone();
    in_any_order.via.clear();
    method_1::frontier_plan(job, &in_any_order)
}
