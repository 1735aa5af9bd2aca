//! Looks for a better order for a long count, with effort in proportion to it.

use super::FrontierCount;
use super::costs::Costs;
use crate::engines::frontier::failure::{Failure, Result};
use crate::engines::frontier::plan::FrontierPlan;
use crate::engines::frontier::plan::order::{self, OrderTuning};
use crate::engines::frontier::step::bounds::StateBounds;
use crate::engines::frontier::step::layers::Pass;
use crate::run::{Job, Shard, pace};

/// For a shorter count on one core, the first search has had its share.
const FEWEST_SECONDS: f64 = 100.0;
/// The shares of a count's time that go on more annealing, and on measuring the orders that it finds.
/// The real sizes of the best few orders differ by about a twentieth, so more would not pay.
const SHARE_FOR_ANNEALING: f64 = 0.02;
const SHARE_FOR_MEASURING: f64 = 0.06;

impl FrontierCount {
    /// A count that has not begun. Its order depends on the model and the number of shards alone.
    pub fn refined(plan: FrontierPlan, shard: Shard) -> Result<Self> {
        let plan = match plan.model.with_centre_last() {
            Some(model) => FrontierPlan::with_order(model, plan.order().to_vec())?,
            None => plan,
        };
        Ok(Self { may_reorder: true, ..Self::of(plan, shard) })
    }

    /// The best order for a whole half is no better for its shards.
    pub(super) fn will_reorder(&self) -> bool {
        self.may_reorder
            && !self.is_sieved()
            && order::can_anneal(&self.plan.model.graph, &OrderTuning::COUNTING)
            && self.seconds_of_shard() >= FEWEST_SECONDS
    }

    /// Every shard looks for the order again.
    fn seconds_of_shard(&self) -> f64 {
        self.plan.guessed_costs().total_seconds() / self.shard.count() as f64
    }

    pub(super) fn reorder(&mut self, job: &Job) -> Result<()> {
        if self.will_reorder() {
            let seconds = self.seconds_of_shard();
            let measuring = self.plan.all_signatures() * pace::BOUNDED_SIGNATURE;
            let most_measured = 1 + (SHARE_FOR_MEASURING * seconds / measuring) as usize;
            *self = Self::of(
                self.plan.clone().best_of(job, SHARE_FOR_ANNEALING * seconds, most_measured)?,
                self.shard,
            );
        }
        Ok(())
    }
}

impl FrontierPlan {
    /// Anneals for so long, and ranks the `most_measured` cheapest orders by the bounds on their layers.
    fn best_of(self, job: &Job, seconds: f64, most_measured: usize) -> Result<Self> {
        let mut orders =
            job.pool.install(|| order::rivals(job, &self.model, self.order(), seconds))?;
        orders.truncate(most_measured);
        let mut best = None;
        let is_contest = orders.len() > 1;
        for order in orders.into_iter().filter(|order| is_contest || order != self.order()) {
            let plan = Self::with_order(self.model.clone(), order)?;
            let seconds = match is_contest.then(|| plan.measured_bounds(job)) {
                None => 0.0,
                Some(Err(Failure::TooWide { .. })) => continue,
                Some(bounds) => plan.costs_of(&bounds?).total_seconds(),
            };
            if best.as_ref().is_none_or(|&(least, _)| seconds < least) {
                best = Some((seconds, plan));
            }
        }
        Ok(best.map_or(self, |(_, plan)| plan))
    }

    pub(super) fn guessed_costs(&self) -> Costs {
        self.costs_of(&StateBounds::of_sizes(&order::guessed_layers(&self.model, self.order())))
    }

    fn measured_bounds(&self, job: &Job) -> Result<StateBounds> {
        let budget = self.budget(&job.memory, 0.0);
        let pass = Pass { job, budget: &budget, steps: &self.schedule.steps };
        job.pool.install(|| StateBounds::likely(pass, &pass.live_layers()?, &self.model))
    }

    pub(super) fn costs_of(&self, bounds: &StateBounds) -> Costs {
        Costs::new(bounds, &self.model, None)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engines::frontier::Model;
    use crate::model::problem::Problem;
    use crate::{Query, Run};

    #[test]
    fn the_order_that_wins_has_the_smallest_real_layers() {
        let run = Run::new();
        let query = Query::new("6x6".parse().unwrap());
        let job = Job::new(&run).unwrap();
        let model = Model::of(&Problem::new(&query).unwrap());
        let plan_of = |order| FrontierPlan::with_order(model.clone(), order).unwrap();
        let seconds = |plan: FrontierPlan| {
            plan.costs_of(&plan.measured_bounds(&job).unwrap()).total_seconds()
        };
        let by_rows = Vec::from_iter(0..36);
        let rivals = order::rivals(&job, &model, &by_rows, 0.5).unwrap();
        let all = Vec::from_iter(rivals.into_iter().map(|order| seconds(plan_of(order))));
        let winner = seconds(plan_of(by_rows.clone()).best_of(&job, 0.5, usize::MAX).unwrap());
        assert_eq!(winner, all.into_iter().fold(f64::INFINITY, f64::min));
        assert!(winner < seconds(plan_of(by_rows)) / 1.5);
    }
}
