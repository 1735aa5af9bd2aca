//! Counts boards of one width and many lengths in a single sweep.
//!
//! A shorter board's first steps are those of the longest, up to where its far edge begins to
//! matter. So the longest is swept once, and each shorter one branches off for its last few steps.

use std::collections::HashMap;
use std::sync::Arc;

use num_bigint::BigUint;

use crate::frontier::budget::Budget;
use crate::frontier::failure::Result;
use crate::frontier::plan::FrontierPlan;
use crate::frontier::plan::model::Model;
use crate::frontier::plan::order::OrderTuning;
use crate::frontier::step::advance::Stepper;
use crate::frontier::step::bounds::{check_ends, check_ends_of};
use crate::frontier::step::choices::Step;
use crate::frontier::step::gather_words::BucketTuning;
use crate::frontier::step::layers::Pass;
use crate::frontier::store::signatures::{Layer, Signatures};
use crate::frontier::store::states::{Packing, States};
use crate::run::Job;

pub(crate) struct Trunk {
    plan: FrontierPlan,
    budget: Arc<Budget>,
    /// The number of steps taken, and what they led to. Which of these signatures are of any use
    /// differs from one board to the next, so none is dropped.
    steps_taken: usize,
    signatures: Arc<Signatures>,
    states: States,
}

/// Whether the trunk's step makes all that the branch's does. It may make more, which lead nowhere.
fn covers(trunk: &Step, branch: &Step) -> bool {
    let within = |inner: u64, outer: u64| inner & !outer == 0;
    (&trunk.choices, trunk.own_digit, &trunk.insertions)
        == (&branch.choices, branch.own_digit, &branch.insertions)
        && branch.finished.is_none()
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
        let budget = plan.budget(job)?;
        let signatures = Arc::new(Signatures::concat(&budget, &[[0]])?);
        Ok(Self {
            states: States::initial(&budget, Packing::Words)?,
            plan,
            budget,
            steps_taken: 0,
            signatures,
        })
    }

    /// The paths or cycles of a board that is the first part of the longest, or `None` if it shares
    /// too little with that. Shorter boards must come first.
    pub fn count(&mut self, job: &Job, board: &Model) -> Result<Option<BigUint>> {
        let vertex_at: HashMap<_, u32> = board.drawing.iter().zip(0..).collect();
        let places =
            self.plan.order().iter().map(|&vertex| &self.plan.model.drawing[vertex as usize]);
        let order = places.filter_map(|place| vertex_at.get(place).copied()).collect();
        let branch = FrontierPlan::with_order(board.clone().without_symmetries(), order)?;
        let (trunk_steps, steps) = (&self.plan.schedule.steps, &branch.schedule.steps);
        let shared = trunk_steps
            .iter()
            .zip(steps)
            .take_while(|(trunk, branch)| covers(trunk, branch))
            .count();
        if shared < self.steps_taken || 2 * shared < steps.len() {
            return Ok(None);
        }
        job.begin("counting");
        job.pool.install(|| {
            let pass = Pass { job, budget: &self.budget, steps: trunk_steps };
            let stepper = Stepper::new(pass, BucketTuning::COUNTING)?;
            while self.steps_taken < shared {
                let next = Arc::new(pass.expand(&trunk_steps[self.steps_taken], &self.signatures)?);
                check_ends_of(&next)?;
                self.states = stepper.advance(
                    &trunk_steps[self.steps_taken],
                    &self.signatures,
                    &next,
                    &mut self.states,
                    false,
                )?;
                (self.signatures, self.steps_taken) = (next, self.steps_taken + 1);
            }

            let pass = Pass { steps: &steps[shared..], ..pass };
            let mut layers =
                pass.live_layers_from(Arc::clone(&self.signatures), |_, layer| Ok(layer))?;
            layers[0] = Arc::new(Layer::new(pass.budget, &self.signatures)?);
            check_ends(pass, &layers)?;
            let first = layers[1].open(pass.budget)?;
            let mut states =
                stepper.advance_keeping(&pass.steps[0], &self.signatures, &first, &self.states)?;
            pass.for_each_step(&layers, 1, |step, from, to| {
                states = stepper.advance(&pass.steps[step], from, to, &mut states, false)?;
                Ok(())
            })?;
            Ok(Some(states.total()))
        })
    }
}
