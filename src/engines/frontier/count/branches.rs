//! Models of one graph that take the steps which they have in common only once.
//!
//! The models of a table differ only where they pin an end or require a move. In one order of the
//! squares, they all make the same choices until the first such square is taken. There some *fork*
//! off, with the layer as it stands, and the others go on together. A single model is a branch
//! without forks.

use std::collections::HashSet;
use std::sync::Arc;

use super::FrontierCount;
use crate::engines::frontier::failure::Result;
use crate::engines::frontier::plan::FrontierPlan;
use crate::engines::frontier::plan::model::Model;
use crate::engines::frontier::plan::schedule::Schedule;
use crate::engines::frontier::step::choices::Step;
use crate::engines::frontier::step::layers::{Layers, Pass};
use crate::run::Shard;

/// So many steps are planned in about a second, and take 2 MiB. Those that differ may take as much
/// again. Neither limit may depend on the memory, since all shards must gather the same models.
const MOST_STEPS: usize = 1 << 18;
const MOST_BYTES: usize = 2 << 20;

/// A model's steps, and the number under which its count is reported.
pub(super) struct Member {
    pub name: usize,
    pub steps: Vec<Arc<Step>>,
}

/// Models that have the same states before the step `first`.
pub(super) struct Branch {
    first: usize,
    /// In the order in which they leave.
    forks: Vec<Branch>,
    /// Those that stay to the end, and so have the same count.
    pub stayers: Vec<Member>,
}

impl Branch {
    /// At each step, the largest group with the same choices stays.
    pub fn new(mut members: Vec<Member>, first: usize) -> Self {
        let mut forks = Vec::new();
        for step in first..members[0].steps.len() {
            let mut groups: Vec<Vec<Member>> = Vec::new();
            for member in members {
                let choices = &member.steps[step].choices;
                match groups.iter_mut().find(|group| group[0].steps[step].choices == *choices) {
                    Some(group) => group.push(member),
                    None => groups.push(vec![member]),
                }
            }
            groups.sort_by_key(Vec::len);
            members = groups.pop().unwrap_or_default();
            forks.extend(groups.into_iter().map(|group| Self::new(group, step)));
        }
        Self { first, forks, stayers: members }
    }

    pub fn members(&self) -> Vec<&Member> {
        self.forks.iter().flat_map(Self::members).chain(&self.stayers).collect()
    }

    /// How many times each layer is made.
    pub fn times(&self) -> Vec<f64> {
        let layers = 0..=self.stayers[0].steps.len();
        let mut times = Vec::from_iter(
            layers.map(|layer| f64::from(layer > self.first || layer + self.first == 0)),
        );
        for fork in &self.forks {
            times.iter_mut().zip(fork.times()).skip(1).for_each(|(sum, times)| *sum += times);
        }
        times
    }
}

/// A branch on its way: the forks that have yet to leave, and the signatures that it may still meet.
#[derive(Clone)]
pub(super) struct Course<'a> {
    pub branch: &'a Branch,
    pub forks: &'a [Branch],
    pub layers: Layers,
    /// How many members it has left, and had when its layers were last narrowed.
    members: usize,
    narrowed_for: usize,
}

impl<'a> Course<'a> {
    /// `layers` must hold all that its members can use. Those of a fork hold more.
    pub fn new(branch: &'a Branch, layers: Layers, is_fork: bool) -> Self {
        let members = branch.members().len();
        Self {
            branch,
            forks: &branch.forks,
            layers,
            members,
            narrowed_for: if is_fork { usize::MAX } else { members },
        }
    }

    /// The next fork, if it leaves before this step.
    pub fn fork_at(&mut self, step: usize) -> Option<&'a Branch> {
        let (fork, later) = self.forks.split_first().filter(|(fork, _)| fork.first == step)?;
        self.forks = later;
        self.members -= fork.members().len();
        Some(fork)
    }

    /// Drops the signatures after this step that only departed members use. They cost time, but so
    /// does finding them, so it waits until half of the members have gone.
    pub fn narrow(&mut self, pass: Pass, step: usize) -> Result<()> {
        if self.members <= self.narrowed_for / 2 && step < pass.steps.len() {
            self.narrowed_for = self.members;
            Pass { steps: &united(&self.remaining(), step), ..pass }
                .narrow(&mut self.layers[step..])?;
        }
        Ok(())
    }

    pub fn remaining(&self) -> Vec<&'a Member> {
        self.forks.iter().flat_map(Branch::members).chain(&self.branch.stayers).collect()
    }
}

/// From `first` on, the steps that make all that those of the `members` do.
fn united(members: &[&Member], first: usize) -> Vec<Arc<Step>> {
    let unite = |step: usize| {
        let mut different = Vec::from_iter(members.iter().map(|member| &member.steps[step]));
        different.sort_unstable_by_key(|step| Arc::as_ptr(step));
        different.dedup_by_key(|step| Arc::as_ptr(step));
        different.into_iter().cloned().reduce(|a, b| Arc::new(a.united_with(&b)))
    };
    (first..members[0].steps.len()).filter_map(unite).collect()
}

/// Gathers models that have one graph and no fold, and are all paths or all cycles.
#[derive(Default)]
pub(crate) struct BranchesBuilder {
    first: Option<(Model, Vec<u32>)>,
    members: Vec<Member>,
    /// Most steps are alike in all the models, and are kept once.
    known: HashSet<Arc<Step>>,
    bytes: usize,
}

impl BranchesBuilder {
    pub fn is_full(&self) -> bool {
        let steps = self.first.as_ref().map_or(0, |(_, order)| order.len());
        self.bytes >= MOST_BYTES || self.members.len() * steps >= MOST_STEPS
    }

    pub fn add(&mut self, name: usize, model: Model, order: &[u32]) -> Result<()> {
        let model = model.without_symmetries();
        let mut steps = Schedule::new(&model, order.to_vec())?.steps;
        for step in &mut steps {
            if self.known.insert(Arc::clone(step)) {
                self.bytes += step.bytes();
            }
            *step = Arc::clone(self.known.get(step).expect("it is known by now"));
        }
        self.members.push(Member { name, steps });
        let is_paths = model.ends.is_some();
        assert_eq!(
            self.first.get_or_insert_with(|| (model, order.to_vec())).0.ends.is_some(),
            is_paths
        );
        Ok(())
    }

    /// `None` if no model was added.
    pub fn finish(self, shard: Shard) -> Option<FrontierCount> {
        let (model, order) = self.first?;
        let root = Branch::new(self.members, 0);
        let schedule = Schedule { order, steps: united(&root.members(), 0) };
        Some(FrontierCount::of_branches(FrontierPlan { model, schedule }, root, shard))
    }
}
