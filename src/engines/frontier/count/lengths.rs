//! Counts boards of one width and many lengths in a single sweep.
//!
//! A shorter board's first steps are those of the longest, up to where its far edge begins to
//! matter. So the longest is swept once, and each shorter one branches off for its last few steps.

use std::collections::HashMap;
use std::sync::Arc;

use num_bigint::BigUint;

use super::needs::Sizes;
use crate::engines::frontier::budget::Budget;
use crate::engines::frontier::failure::Result;
use crate::engines::frontier::plan::FrontierPlan;
use crate::engines::frontier::plan::model::Model;
use crate::engines::frontier::plan::order::OrderTuning;
use crate::engines::frontier::step::advance::Stepper;
use crate::engines::frontier::step::bounds::{check_ends, check_ends_of};
use crate::engines::frontier::step::choices::Step;
use crate::engines::frontier::step::gather_words::BucketTuning;
use crate::engines::frontier::step::layers::Pass;
use crate::engines::frontier::store::signatures::Signatures;
use crate::engines::frontier::sweep::{Front, LayerSaver, Leg, Sweep};
use crate::run::{Estimate, Job};

pub(crate) struct Trunk {
    plan: FrontierPlan,
    budget: Arc<Budget>,
    /// Which of its signatures are of any use differs from one board to the next, so none is dropped.
    front: Front,
    /// The steps that the offshoots so far have reckoned with.
    steps_planned: usize,
}

/// A board whose first steps are the trunk's.
pub(crate) struct Offshoot {
    plan: FrontierPlan,
    shared: usize,
    /// The predicted time to make each layer.
    seconds: Vec<f64>,
}

/// Whether the trunk's step makes all that the branch's does. It may make more, which lead nowhere.
fn covers(trunk: &Step, branch: &Step) -> bool {
    let within = |inner: u64, outer: u64| inner & !outer == 0;
    (&trunk.choices, trunk.own_digit, &trunk.insertions)
        == (&branch.choices, branch.own_digit, &branch.insertions)
        && branch.without_ends.is_none()
        && within(trunk.no_move_left, branch.no_move_left)
        && within(trunk.one_move_left, branch.one_move_left | branch.no_move_left)
        && within(trunk.ends_due, branch.ends_due)
        && within(branch.may_be_first, trunk.may_be_first)
        && within(branch.may_be_last, trunk.may_be_last)
}

impl Trunk {
    pub fn new(job: &Job, longest: Model) -> Result<Self> {
        // An annealed order would not sweep from one end to the other.
        let tuning = OrderTuning { most_annealed_squares: 0, ..OrderTuning::COUNTING };
        let plan = FrontierPlan::new(job, longest.without_symmetries(), &tuning)?;
        let budget = plan.budget(&job.memory, plan.ample_memory());
        let front = job.pool.install(|| Front::initial(&budget, plan.guessed_costs().packing))?;
        Ok(Self { plan, budget, front, steps_planned: 0 })
    }

    /// Plans a board that is the first part of the longest. `None` if it shares too little with that.
    /// Shorter boards must come first.
    pub fn offshoot(&mut self, job: &Job, board: &Model) -> Result<Option<(Offshoot, Estimate)>> {
        let vertex_at: HashMap<_, u32> = board.drawing.iter().zip(0..).collect();
        let places =
            self.plan.order().iter().map(|&vertex| &self.plan.model.drawing[vertex as usize]);
        let order = places.filter_map(|place| vertex_at.get(place).copied()).collect();
        let plan = FrontierPlan::with_order(board.clone().without_symmetries(), order)?;
        let steps = self.plan.schedule.steps.iter().zip(&plan.schedule.steps);
        let shared = steps.take_while(|(trunk, branch)| covers(trunk, branch)).count();
        if shared < self.front.steps_taken || 2 * shared < plan.order().len() {
            return Ok(None);
        }
        let done = std::mem::replace(&mut self.steps_planned, shared).min(shared);
        let costs = plan.guessed_costs();
        let seconds = costs.seconds.clone();
        let times = Vec::from_iter((0..seconds.len()).map(|layer| f64::from(layer > done)));
        let estimate = Sizes::guessed(&plan, costs.branched(&times)).uncut().estimate(job, &plan);
        Ok(Some((Offshoot { plan, shared, seconds }, estimate)))
    }

    /// The paths or cycles of an offshoot. A trunk that fails halfway through a step is of no more use.
    pub fn count(mut self, job: &Job, offshoot: &Offshoot) -> Result<(Self, BigUint)> {
        let Offshoot { plan, shared, seconds } = offshoot;
        let pass = Pass { job, budget: &self.budget, steps: &self.plan.schedule.steps };
        let stepper = Stepper::new(pass, BucketTuning::COUNTING)?;
        let expand = |from: &[u64], step: usize| -> Result<Arc<Signatures>> {
            let to = pass.expand(&pass.steps[step], from)?;
            check_ends_of(&to).map(|()| Arc::new(to))
        };
        let leg = |steps: &[Arc<Step>], step: usize, to| Leg {
            step: Arc::clone(&steps[step]),
            to,
            seconds: seconds[step + 1],
        };
        let mut saver = LayerSaver::new(&stepper, pass.steps, Vec::new(), &|_| {});
        if let Some(saver) = saver.as_mut()
            && self.front.steps_taken == 0
        {
            let first = Arc::clone(&self.front.signatures);
            let after = |steps| (0..steps).try_fold(first, |from, step| expand(&from, step));
            self.front = saver
                .load(|steps| (steps <= *shared).then(|| after(steps)).transpose())?
                .unwrap_or(self.front);
        }

        job.begin("counting");
        let mut sweep = Sweep::new(&stepper, seconds[self.front.steps_taken + 1..].iter().sum());
        self.front = sweep.run(self.front, saver.as_mut(), |_, front| {
            let step = front.steps_taken;
            let to = (step < *shared).then(|| expand(&front.signatures, step)).transpose()?;
            Ok(to.map(|to| leg(pass.steps, step, to)))
        })?;

        let own = Pass { steps: &plan.schedule.steps[*shared..], ..pass };
        let layers =
            own.live_layers_from(Arc::clone(&self.front.signatures), |_, layer| Ok(layer))?;
        check_ends(own, &layers)?;
        let last = sweep.run(sweep.set_aside(&mut self.front)?, None, |_, front| {
            let to =
                layers.get(front.steps_taken + 1 - shared).map(|layer| layer.open(pass.budget));
            Ok(to.transpose()?.map(|to| leg(&plan.schedule.steps, front.steps_taken, to)))
        })?;
        let count = last.total(pass.budget)?;
        drop(stepper);
        self.budget.settle();
        Ok((self, count))
    }
}
