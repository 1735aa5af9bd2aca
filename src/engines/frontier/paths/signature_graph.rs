//! The signatures that lie on some way from the empty board to a finished one, layer by layer. The
//! choices join them into a directed graph, which is where sampling and solving begin.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, OnceLock};

use crate::engines::frontier::budget::Budget;
use crate::engines::frontier::failure::{Failure, Result};
use crate::engines::frontier::plan::FrontierPlan;
use crate::engines::frontier::step::bounds::{StateBounds, check_ends};
use crate::engines::frontier::step::layers::{Layers, Pass};
use crate::engines::frontier::store::signatures::{Layer, Signatures};
use crate::run::Job;

pub(crate) struct SignatureGraph<'a> {
    pub plan: FrontierPlan,
    layers: OnceLock<Layers>,
    job: &'a Job<'a>,
    budget: Arc<Budget>,
    states: OnceLock<f64>,
}

impl<'a> SignatureGraph<'a> {
    /// `advised` is the memory to ask for, should it run out.
    pub fn new(job: &'a Job, plan: FrontierPlan, advised: f64) -> Self {
        let budget = plan.budget(&job.memory, advised);
        Self { plan, layers: OnceLock::new(), job, budget, states: OnceLock::new() }
    }

    /// They are found when they are first needed.
    fn layers(&self) -> Result<&Layers> {
        if let Some(layers) = self.layers.get() {
            return Ok(layers);
        }
        let layers = self.job.pool.install(|| self.pass().live_layers())?;
        self.budget.settle();
        Ok(self.layers.get_or_init(|| layers))
    }

    /// For a caller that goes back through the layers, and can drop the dead signatures on its way.
    pub(super) fn layers_or_more(&self) -> Result<Layers> {
        self.layers.get().cloned().map_or_else(|| self.pass().reached_layers(), Ok)
    }

    /// Whether there is not even a way to give every square its moves, with extra cycles allowed.
    pub fn is_empty(&self) -> Result<bool> {
        Ok(self.layers()?[0].len() == 0)
    }

    pub fn signatures(&self) -> Result<f64> {
        Ok(self.layers()?.iter().map(|layer| layer.len() as f64).sum())
    }

    /// A bound on the states of all layers, or infinity if their pairings cannot be stored.
    pub fn states(&self) -> Result<f64> {
        if let Some(&states) = self.states.get() {
            return Ok(states);
        }
        let layers = self.layers()?;
        let states = match self.job.pool.install(|| StateBounds::new(self.pass(), layers)) {
            Err(Failure::TooWide { .. }) => f64::INFINITY,
            bounds => bounds?.total(),
        };
        Ok(*self.states.get_or_init(|| states))
    }

    /// All the layers at once, for finding any signature in them. Those that repeat are opened once.
    pub(super) fn open_layers(&self) -> Result<Vec<Arc<Signatures>>> {
        let mut opened = HashMap::new();
        let open = |layer: &Arc<Layer>| {
            Ok(Arc::clone(match opened.entry(Arc::as_ptr(layer).addr()) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(place) => place.insert(layer.open(&self.budget)?),
            }))
        };
        let layers = self.layers()?;
        self.job.pool.install(|| {
            check_ends(self.pass(), layers)?;
            layers.iter().map(open).collect()
        })
    }

    pub(crate) fn pass(&self) -> Pass<'_> {
        Pass { job: self.job, budget: &self.budget, steps: &self.plan.schedule.steps }
    }
}
