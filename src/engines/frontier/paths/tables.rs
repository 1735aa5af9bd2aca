//! Finds tours by rank, by keeping layers of states and walking back through them. That suits long,
//! narrow boards, where almost every cover has extra cycles.
//!
//! Exact counts grow longer along the board. *Rounded* tables spare that memory: whenever they pass 80
//! bits, all the counts of a layer lose their lowest limb and are rounded up. That adds a few ranks which
//! lead to no tour and are rejected, while every tour still has exactly one. Say that a state's count
//! 0x5_8000_0000 became 6. A walk that comes back to it with the rank 5 takes its next limb, and goes on
//! if that is below 0x8000_0000.
//!
//! Where rounded layers are large, only every k-th is kept. Those between are built again, a stretch at
//! a time, for all the ranks of a batch together. The result does not depend on k.

use std::borrow::Cow;
use std::sync::Arc;

use num_bigint::BigUint;
use rayon::prelude::*;

use super::limbs::falls_within;
use super::signature_graph::SignatureGraph;
use super::trace::Tracer;
use crate::engines::frontier::BucketTuning;
use crate::engines::frontier::failure::Result;
use crate::engines::frontier::step::advance::Stepper;
use crate::engines::frontier::step::choices::loose_ends;
use crate::engines::frontier::step::renumber::MAX_TABLED_ENDS;
use crate::engines::frontier::store::signatures::Signatures;
use crate::engines::frontier::store::states::{Packing, Shelf};
use crate::engines::frontier::sweep::{Front, Leg, Sweep};
use crate::run::Job;
use crate::run::unranker::{Found, Unranker};

/// Layers are rounded once their largest count has more bits. Changing this changes the ranks.
const MOST_BITS: usize = 80;
/// A state in a bucket that is not dense, with two or three limbs.
const BYTES_PER_STATE: f64 = 12.0;
/// Up to this size, all rounded layers are kept.
const MOST_BYTES_KEPT: f64 = 3e8;
/// After this many steps, and until as many are left, the layers of a long board are typical.
const WARM_UP: usize = 200;

/// A signature, and the rank of a pairing.
type TableState = (u64, u32);

pub(crate) struct TableUnranker<'a> {
    graph: &'a SignatureGraph<'a>,
    stepper: Stepper<'a>,
    layers: Vec<Arc<Signatures>>,
    /// The layers after 0, `gap`, 2 `gap`, ... steps.
    kept: Vec<Front>,
    gap: usize,
    rounds: bool,
    /// For each layer, whether it is rounded.
    is_rounded: Vec<bool>,
    total: BigUint,
}

struct Walker<'a> {
    /// `None` once the rank is rejected.
    state: Option<TableState>,
    /// Among the partial tours that reach the state.
    rank: Vec<u32>,
    /// The lower limbs of the whole rank, which are not used yet.
    unused: &'a [u32],
    choices: Vec<u16>,
}

impl<'a> TableUnranker<'a> {
    /// For a graph that is not empty.
    pub fn new(graph: &'a SignatureGraph, tuning: BucketTuning, rounds: bool) -> Result<Self> {
        let pass = graph.pass();
        let steps = pass.steps.len();
        let layers = graph.open_layers()?;
        let most_kept = MOST_BYTES_KEPT.min(pass.budget.room() as f64 / 2.0);
        let gap =
            if rounds && graph.states()? * BYTES_PER_STATE > most_kept { steps.isqrt() } else { 1 };
        let stepper = Stepper::new(pass, tuning)?;
        let mut kept = Vec::new();
        let mut is_rounded = Vec::new();
        let keep = |sweep: &mut Sweep, front: &mut Front| {
            let step = front.steps_taken;
            is_rounded.push(rounds && is_too_long(graph, front)?);
            if is_rounded[step] {
                round(graph, front)?;
            }
            if step.is_multiple_of(gap) {
                kept.push(sweep.set_aside(front)?);
            }
            // Along a board, exact counts only get longer, so the layers to come are hardly smaller.
            let to_come =
                front.states.bytes().saturating_mul((steps - step).saturating_sub(WARM_UP));
            if !rounds
                && stepper.scratch.is_none()
                && step > WARM_UP
                && to_come / 4 > pass.budget.room()
            {
                return Err(pass.budget.exceeded());
            }
            Ok(leg(graph, &layers, step))
        };
        pass.job.begin("preparing to sample");
        let first = Front::initial(pass.budget, Packing::Words)?;
        let signatures = graph.signatures()?;
        // The other half of the bar is for the rows.
        let last = pass
            .job
            .pool
            .install(|| Sweep::new(&stepper, 2.0 * signatures).run(first, None, keep))?;
        Ok(Self {
            total: last.total(pass.budget)?,
            graph,
            stepper,
            layers,
            kept,
            gap,
            rounds,
            is_rounded,
        })
    }

    /// Whether each call of [`unrank`](Unranker::unrank) builds most of the layers again.
    pub fn rebuilds(&self) -> bool {
        self.gap > 1
    }

    fn roundings(&self) -> usize {
        self.is_rounded.iter().filter(|&&is_rounded| is_rounded).count()
    }

    /// The layers after a kept one and before the next, built again.
    fn rebuilt(&self, kept: &Front) -> Result<Vec<Front>> {
        let end = (kept.steps_taken + self.gap).min(self.layers.len() - 1);
        let mut fronts = Vec::new();
        Sweep::new(&self.stepper, 0.0).run(kept.clone(), None, |sweep, front| {
            let step = front.steps_taken;
            if step > kept.steps_taken {
                if self.is_rounded[step] {
                    round(self.graph, front)?;
                }
                fronts.push(sweep.set_aside(front)?);
            }
            Ok(leg(self.graph, &self.layers[..end], step))
        })?;
        Ok(fronts)
    }

    fn walk(&self, job: &Job, walkers: &mut [Walker]) -> Result<()> {
        for kept in self.kept.iter().rev().filter(|kept| kept.steps_taken + 1 < self.layers.len()) {
            let rebuilt = if self.rebuilds() { self.rebuilt(kept)? } else { Vec::new() };
            for mut front in rebuilt.into_iter().rev().map(Cow::Owned).chain([Cow::Borrowed(kept)])
            {
                job.check()?;
                if front.states.shelves.iter().any(|shelf| shelf.held.is_none()) {
                    front.to_mut().states.load(self.graph.pass().budget)?;
                }
                let step_back = |walker: &mut Walker| self.step_back(walker, &front);
                // Exact tables are walked by all the threads at once, each with ranks of its own.
                match self.rounds {
                    true => walkers.par_iter_mut().with_min_len(32).for_each(step_back),
                    false => walkers.iter_mut().for_each(step_back),
                }
            }
        }
        Ok(())
    }

    /// Takes a walker back to the layer `before` its own.
    fn step_back(&self, walker: &mut Walker, before: &Front) {
        let step = before.steps_taken;
        if let Some((&limb, rest)) = walker.unused.split_last()
            && self.is_rounded[step + 1]
        {
            walker.rank.insert(0, limb);
            walker.unused = rest;
        }
        let taken = walker.state.and_then(|state| self.take(state, &mut walker.rank, before));
        walker.choices[step] = taken.map_or(0, |(choice, _)| choice as u16);
        walker.state = taken.map(|(_, state)| state);
        walker.rank.pop_if(|top| *top == 0);
    }

    /// Of the partial tours that reach a state, takes the one with this rank. Returns its last choice
    /// and its state before the step, and makes `rank` its rank among those that reach that state.
    /// `None` if they are no more than `rank`.
    fn take(
        &self,
        (signature, pairing): TableState,
        rank: &mut [u32],
        before: &Front,
    ) -> Option<(usize, TableState)> {
        let step = &self.graph.plan.schedule.steps[before.steps_taken];
        step.predecessors(signature).find_map(|(choice, source)| {
            let bucket = before.states.bucket(before.signatures.binary_search(&source).ok()?);
            let change = step.change(choice, signature);
            let ends = loose_ends(source);
            let mut drawn = None;
            let mut offer = |old: u32, count: &[u32]| {
                if drawn.is_none() && falls_within(rank, count, step.choices[choice].weight) {
                    drawn = Some((choice, (source, old)));
                }
            };
            match (ends <= MAX_TABLED_ENDS)
                .then(|| self.stepper.tables.table(change, ends, bucket.len))
                .flatten()
            {
                Some(table) => bucket.for_each_state::<0>(|old, count| {
                    if table[old as usize] == pairing {
                        offer(old, count);
                    }
                }),
                None => bucket.for_each_state::<0>(|old, count| {
                    if change.apply(ends, old) == Some(pairing) {
                        offer(old, count);
                    }
                }),
            }
            drawn
        })
    }
}

/// Its time is taken to be in proportion to its signatures. `None` after the last of `layers`.
fn leg(graph: &SignatureGraph, layers: &[Arc<Signatures>], step: usize) -> Option<Leg> {
    let to = Arc::clone(layers.get(step + 1)?);
    Some(Leg { step: Arc::clone(&graph.plan.schedule.steps[step]), seconds: to.len() as f64, to })
}

fn is_too_long(graph: &SignatureGraph, front: &mut Front) -> Result<bool> {
    front.states.load(graph.pass().budget)?;
    let blocks = front.states.shelves.par_iter().filter_map(|shelf| shelf.held.as_ref());
    Ok(blocks.any(|block| block.has_count_over(MOST_BITS)))
}

fn round(graph: &SignatureGraph, front: &mut Front) -> Result<()> {
    let budget = graph.pass().budget;
    front.states.shelves.par_iter_mut().try_for_each(|shelf| {
        shelf.load(budget)?;
        if let Some(block) = shelf.held.take() {
            *shelf = Shelf::holding(block.rounded_up(budget)?);
        }
        Ok(())
    })
}

impl Unranker for TableUnranker<'_> {
    fn candidates(&self) -> BigUint {
        &self.total << (32 * self.roundings())
    }

    fn unrank(
        &self,
        job: &Job,
        ranks: &[u32],
        width: usize,
        found: &mut Found,
    ) -> crate::base::error::Result<()> {
        let steps = self.layers.len() - 1;
        let roundings = self.roundings();
        let walker = |rank| {
            let (unused, top) = <[u32]>::split_at(rank, roundings);
            Walker {
                state: Some((self.layers[steps][0], 0)),
                rank: top.to_vec(),
                unused,
                choices: vec![0; steps],
            }
        };
        let mut walkers = Vec::from_iter(ranks.chunks_exact(width).map(walker));
        job.pool.install(|| self.walk(job, &mut walkers))?;
        let mut tracer = Tracer::new(&self.graph.plan);
        for (index, walker) in
            walkers.iter().enumerate().filter(|(_, walker)| walker.state.is_some())
        {
            let choices = walker.choices.iter().map(|&choice| choice.into());
            found(index, tracer.trace(choices).expect("states hold no cycles"));
        }
        Ok(())
    }
}
