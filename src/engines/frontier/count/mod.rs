//! Counting: says what a count needs, and sweeps its steps from the empty board to the finished one.

mod branches;
mod costs;
mod cut;
mod fit;
mod lengths;
mod needs;
mod patterns;
mod refine;
mod slicer;
mod slices;
mod start;
#[cfg(test)]
mod tests;

use std::cell::RefCell;

use num_bigint::BigUint;
use serde::{Deserialize, Serialize};

pub(crate) use self::branches::BranchesBuilder;
use self::branches::{Branch, Member};

pub(crate) use self::lengths::{Offshoot, Trunk};
use self::slicer::{Reporter, Slicer};
use self::slices::Slice;
use self::start::Start;

use super::failure::{Failure, Result};
use super::plan::half::Halving;
use super::plan::model::Model;
use super::plan::{FrontierPlan, order};
use super::step::advance::Stepper;

use super::step::layers::Pass;

use super::{BucketTuning, Packing};
use crate::base::error::invalid;

use crate::run::{Job, Shard, Tile};

/// What is left of a count. It names sets of tours and not units of work, so that any later
/// release can finish it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct PendingSlices {
    order: Vec<u32>,
    slices: Vec<Slice>,
    /// After how many steps of the last slice a layer was saved. It only shows progress: the layer's
    /// own file says what it belongs to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    layer: Option<usize>,
    /// Whether the slices are of [`Model::with_centre_last`].
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub centre_is_last: bool,
    /// Set if the slices are of half a sweep.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    halving: Option<Halving>,
}

/// How a count is to be made. None of it changes the result.
#[derive(Clone, Copy, Default)]
pub(crate) struct CountOptions {
    /// Whether someone saves its progress, so that little should be lost to a crash.
    pub is_saved: bool,
    /// `None` leaves it to the predicted sizes.
    pub packing: Option<Packing>,
}

/// News from a running count.
pub(crate) enum Event<'a> {
    /// The shards are cut. Shards with the same fingerprint fit together.
    Cut { fingerprint: u64, tile: Tile },
    /// The models of these names each have so many more paths or cycles, and this is left to do.
    Counted { names: &'a [usize], found: &'a BigUint, pending: &'a PendingSlices },
    /// A slice was cut or a layer saved, and this is left to do.
    Left(&'a PendingSlices),
}

/// A shard of the paths or cycles of one model, or of several that share steps.
pub(crate) struct FrontierCount {
    /// For several models, its steps make all that any model's do.
    plan: FrontierPlan,
    root: Branch,
    shard: Shard,
    /// The slices that an earlier run left.
    resumed: Option<Vec<Slice>>,
    /// Whether a long count may look for a better order first.
    may_reorder: bool,
    /// The plan that says where the shard is cut, if that is not the one that counts it.
    cutting_plan: Option<FrontierPlan>,
    /// Set where planning has found the signatures already.
    start: Option<Start>,
}

impl FrontierCount {
    /// A count in just this order. The model's name is 0.
    pub fn of(plan: FrontierPlan, shard: Shard) -> Self {
        let root = Branch::new(vec![Member { name: 0, steps: plan.schedule.steps.clone() }], 0);
        Self::of_branches(plan, root, shard)
    }

    fn of_branches(plan: FrontierPlan, root: Branch, shard: Shard) -> Self {
        Self {
            plan,
            root,
            shard,
            resumed: None,
            may_reorder: false,
            cutting_plan: None,
            start: None,
        }
    }

    /// What an earlier run left of a model.
    pub fn rest_of(model: Model, shard: Shard, pending: &PendingSlices) -> Result<Self> {
        let model = match pending.halving.clone() {
            Some(halving) => model.halved(halving),
            None if pending.centre_is_last => model.with_centre_last(),
            None => Some(model),
        };
        let Some(model) = model else { invalid!("the saved work does not fit the board") };
        Ok(Self::of(FrontierPlan::with_order(model, pending.order.clone())?, shard)
            .resumed(pending))
    }

    pub fn resumed(self, pending: &PendingSlices) -> Self {
        Self { resumed: Some(pending.slices.clone()), ..self }
    }

    /// The same tours, counted through other layers.
    pub fn in_other_order(self) -> Result<Self> {
        if self.shard != Shard::WHOLE && !self.is_halved() {
            invalid!(
                "`other_order` needs a whole count, or a shard of half a sweep. This shard is a part of one layer, which another order does not have"
            );
        }
        let order = order::other_than(&self.plan.model, self.plan.order());
        let plan = FrontierPlan::with_order(self.plan.model.clone(), order)?;
        Ok(Self { cutting_plan: Some(self.plan), ..Self::of(plan, self.shard) })
    }

    pub fn subject(&self) -> &'static str {
        self.plan.model.subject()
    }

    pub fn is_halved(&self) -> bool {
        self.plan.model.half.is_some()
    }

    /// Whether it is a range of [`patterns`], and so finds only a part of the signatures.
    fn is_sieved(&self) -> bool {
        self.is_halved() && self.shard != Shard::WHOLE
    }

    /// The guessed work of all the models together, as a share of that of each by itself.
    pub fn shared_work(&self) -> f64 {
        let costs = self.plan.guessed_costs();
        let alone = costs.total_seconds() * self.root.members().len() as f64;
        costs.branched(&self.root.times()).total_seconds() / alone
    }

    /// Returns the number of states made on the way.
    pub fn run(
        mut self,
        job: &Job,
        options: CountOptions,
        mut on_event: impl FnMut(Event) + Send,
    ) -> Result<u64> {
        job.pool.install(|| match self.sweep_slices(job, options, &mut on_event) {
            Err(Failure::OutOfMemory { .. }) => Err(self.sizes(job)?.shortage(job)),
            outcome => outcome,
        })
    }

    fn sweep_slices(
        &mut self,
        job: &Job,
        options: CountOptions,
        on_event: &mut (dyn FnMut(Event) + Send),
    ) -> Result<u64> {
        let start = match self.start.take() {
            Some(start) => start,
            None => self.reorder(job).and_then(|()| self.find_start(job, &job.memory, &mut 0))?,
        };
        if let Some((fingerprint, tile)) = start.cut {
            on_event(Event::Cut { fingerprint, tile });
        }
        let pending = PendingSlices {
            order: self.plan.order().to_vec(),
            slices: start.slices,
            layer: None,
            centre_is_last: self.plan.model.has_centre_last(),
            halving: self.plan.model.half.as_ref().map(|half| half.halving.clone()),
        };
        let pass = Pass { job, budget: &start.budget, steps: &self.plan.schedule.steps };
        let stepper = &Stepper::new(pass, BucketTuning::COUNTING)?;
        let ledger =
            &RefCell::new(Reporter { pending, members: self.root.members().len(), on_event });
        let layers = start.layers;
        Slicer { count: self, stepper, layers, options, ledger, caution: 1.0, uncut_seconds: None }
            .run(start.bounds)
    }
}
