//! Counts several models of one graph, and takes the steps that they have in common only once.
//!
//! The models of a table differ only where they pin an end or require a move. In one order of the
//! squares, they all make the same choices until the first such square is taken. There some branch
//! off, with the layer as it stands, and the others go on together.

use std::collections::HashSet;
use std::sync::Arc;

use num_bigint::BigUint;

use super::MOST_EXCESS;
use crate::frontier::failure::Result;
use crate::frontier::plan::FrontierPlan;
use crate::frontier::plan::model::Model;
use crate::frontier::plan::schedule::Schedule;
use crate::frontier::step::advance::Stepper;
use crate::frontier::step::bounds::StateBounds;
use crate::frontier::step::choices::Step;
use crate::frontier::step::gather_words::BucketTuning;
use crate::frontier::step::layers::Pass;
use crate::frontier::store::signatures::Layer;
use crate::frontier::store::states::{Packing, States};
use crate::run::Job;

/// The steps of all the models may take up this share of the memory.
const SHARE_FOR_STEPS: usize = 16;
/// So many are planned in about a second, during which the bar stands still.
const MOST_STEPS: usize = 1 << 19;

pub(crate) struct Branches {
    /// With steps that make all that any model's do.
    plan: FrontierPlan,
    /// The steps of each model.
    steps: Vec<Vec<Arc<Step>>>,
    /// The guessed time of each step.
    seconds: Vec<f64>,
}

pub(crate) struct BranchesBuilder<'a> {
    order: &'a [u32],
    first: Option<Model>,
    steps: Vec<Vec<Arc<Step>>>,
    /// Most steps are alike in all the models, and are kept once.
    known: HashSet<Arc<Step>>,
    bytes_left: usize,
}

impl BranchesBuilder<'_> {
    pub fn is_full(&self) -> bool {
        !self.steps.is_empty()
            && (self.bytes_left == 0 || self.steps.len() * self.order.len() >= MOST_STEPS)
    }

    pub fn add(&mut self, model: Model) -> Result<()> {
        let model = model.without_symmetries();
        let mut steps = Schedule::new(&model, self.order.to_vec())?.steps;
        let mut bytes = size_of_val(&steps[..]);
        for step in &mut steps {
            match self.known.get(step) {
                Some(known) => *step = Arc::clone(known),
                None => {
                    bytes += step.bytes();
                    self.known.insert(Arc::clone(step));
                }
            }
        }
        self.bytes_left = self.bytes_left.saturating_sub(bytes);
        self.steps.push(steps);
        let is_paths = model.ends.is_some();
        assert_eq!(self.first.get_or_insert(model).ends.is_some(), is_paths);
        Ok(())
    }

    /// `None` if no model was added.
    pub fn finish(self) -> Option<Branches> {
        let model = self.first?;
        let steps = united(&self.steps, &Vec::from_iter(0..self.steps.len()), 0);
        let plan = FrontierPlan { model, schedule: Schedule { order: self.order.to_vec(), steps } };
        let seconds = plan.costs_of(&plan.guessed_bounds()).seconds.split_off(1);
        Some(Branches { plan, steps: self.steps, seconds })
    }
}

impl Branches {
    /// The layer that a branch began from is kept while the branch makes its own.
    pub const LAYERS_HELD: f64 = 2.0;

    /// Gathers models to count in this order. They must have one graph and no fold, and be all paths
    /// or all cycles.
    pub fn builder<'a>(job: &Job, order: &'a [u32]) -> BranchesBuilder<'a> {
        BranchesBuilder {
            order,
            first: None,
            steps: Vec::new(),
            known: HashSet::new(),
            bytes_left: job.memory() / SHARE_FOR_STEPS,
        }
    }

    /// The guessed work of counting all the models, as a multiple of that of counting one.
    pub fn sweeps(&self) -> f64 {
        self.seconds_of(self.all(), 0) / self.seconds.iter().sum::<f64>()
    }

    /// Whether the layers are guessed to fit in memory, where they must all be.
    pub fn may_fit(&self, job: &Job) -> bool {
        let peak = self.plan.costs_of(&self.plan.guessed_bounds()).peak_bytes();
        Self::LAYERS_HELD * peak / MOST_EXCESS <= job.memory() as f64
    }

    /// The paths or cycles of each model.
    pub fn count(&self, job: &Job) -> Result<Vec<BigUint>> {
        let budget = self.plan.budget(job)?;
        let pass = Pass { job, budget: &budget, steps: &self.plan.schedule.steps };
        job.pool.install(|| {
            let layers = pass.live_layers()?;
            let costs = self.plan.costs_of(&StateBounds::new(pass, &layers)?);
            budget.forget_peak();
            let stepper = Stepper::new(pass, BucketTuning::COUNTING)?;
            if Self::LAYERS_HELD * costs.peak_bytes() > budget.room() as f64 {
                return Err(budget.exceeded());
            }
            let mut sweep = Sweep {
                branches: self,
                pass,
                stepper,
                counts: vec![BigUint::ZERO; self.steps.len()],
                seconds_done: 0.0,
                seconds_in_all: self.seconds_of(self.all(), 0),
            };
            job.begin("counting");
            job.forecast(sweep.seconds_in_all, None);
            let packing = Packing::forced_by(&budget).unwrap_or(costs.packing);
            sweep.follow(self.all(), 0, &layers, &States::initial(&budget, packing)?)?;
            Ok(sweep.counts)
        })
    }

    fn all(&self) -> Vec<usize> {
        (0..self.steps.len()).collect()
    }

    /// Leaves in `members` the most that have the same choices at a step, and returns the other such groups.
    fn branch_off(&self, members: &mut Vec<usize>, step: usize) -> Vec<Vec<usize>> {
        let choices = |member: usize| &self.steps[member][step].choices;
        let mut groups: Vec<Vec<usize>> = Vec::new();
        for member in members.drain(..) {
            match groups.iter_mut().find(|group| choices(group[0]) == choices(member)) {
                Some(group) => group.push(member),
                None => groups.push(vec![member]),
            }
        }
        groups.sort_by_key(Vec::len);
        *members = groups.pop().unwrap_or_default();
        groups
    }

    /// The guessed time for some models, from a step on.
    fn seconds_of(&self, mut members: Vec<usize>, first: usize) -> f64 {
        let of_step = |step: usize| {
            let groups = self.branch_off(&mut members, step).into_iter();
            self.seconds[step] + groups.map(|group| self.seconds_of(group, step)).sum::<f64>()
        };
        (first..self.seconds.len()).map(of_step).sum()
    }
}

/// From `first` on, the steps that make all that those of the `members` do.
fn united(steps: &[Vec<Arc<Step>>], members: &[usize], first: usize) -> Vec<Arc<Step>> {
    let unite = |step: usize| {
        let mut different = Vec::from_iter(members.iter().map(|&member| &steps[member][step]));
        different.sort_unstable_by_key(|step| Arc::as_ptr(step));
        different.dedup_by_key(|step| Arc::as_ptr(step));
        different.into_iter().cloned().reduce(|a, b| Arc::new(a.united_with(&b)))
    };
    (first..steps[0].len()).filter_map(unite).collect()
}

/// A count of all the branches, in progress.
struct Sweep<'a> {
    branches: &'a Branches,
    pass: Pass<'a>,
    stepper: Stepper<'a>,
    counts: Vec<BigUint>,
    seconds_done: f64,
    seconds_in_all: f64,
}

impl Sweep<'_> {
    /// Counts the `members`, which all have the `inherited` states before the step `first`. `layers`
    /// begin with the signatures of those states, and hold all that the members can use.
    fn follow(
        &mut self,
        mut members: Vec<usize>,
        first: usize,
        layers: &[Arc<Layer>],
        inherited: &States,
    ) -> Result<()> {
        let (branches, budget) = (self.branches, self.pass.budget);
        let (mut layers, mut narrowed_for) = (layers.to_vec(), usize::MAX);
        let (mut from, mut own) = (layers[0].open(budget)?, None);
        for step in first..branches.seconds.len() {
            let ahead = &mut layers[step - first..];
            for group in branches.branch_off(&mut members, step) {
                self.follow(group, step, ahead, own.as_ref().unwrap_or(inherited))?;
            }
            // Signatures that only other models use cost time, but so does finding them.
            if members.len() <= narrowed_for / 2 {
                let steps = united(&branches.steps, &members, step);
                Pass { steps: &steps, ..self.pass }.narrow(ahead)?;
                narrowed_for = members.len();
            }
            if ahead[1].len() == 0 {
                self.report(branches.seconds_of(members, step));
                return Ok(());
            }
            let (rule, to) = (&branches.steps[members[0]][step], ahead[1].open(budget)?);
            own = Some(match &mut own {
                Some(states) => self.stepper.advance(rule, &from, &to, states, false)?,
                None => self.stepper.advance_keeping(rule, &from, &to, inherited)?,
            });
            from = to;
            self.report(branches.seconds[step]);
        }
        let count = own.as_ref().unwrap_or(inherited).total();
        members.into_iter().for_each(|member| self.counts[member] = count.clone());
        Ok(())
    }

    fn report(&mut self, seconds: f64) {
        self.seconds_done += seconds;
        self.pass.job.report(self.seconds_done / self.seconds_in_all);
    }
}
