//! Finds tours by rank on a long board, in memory that grows more slowly than its length.
//!
//! Exact counts grow longer along the board. Here, whenever they pass 80 bits, all the counts of a
//! layer lose their lowest limb and are rounded up. That adds a few ranks which lead to no tour and
//! are rejected, while every tour still has exactly one. Say that a state's count 0x5_8000_0000 became 6.
//! A walk that comes back to it with the rank 5 takes its next limb, and goes on if that is below 0x8000_0000.
//!
//! Where the layers are large, only every k-th is kept. Those between are built again, a stretch at
//! a time, for all the ranks of a batch together. The result does not depend on k.

use std::sync::Arc;

use num_bigint::BigUint;
use rayon::prelude::*;

use super::signature_graph::SignatureGraph;
use super::tables::{State, StepBack};
use super::trace::Tracer;
use crate::frontier::BucketTuning;
use crate::frontier::failure::Result;
use crate::frontier::step::advance::Stepper;
use crate::frontier::store::signatures::Signatures;
use crate::frontier::store::states::{Packing, Shelf, States};
use crate::run::Job;
use crate::unranker::{Found, Unranker};

/// Layers are rounded once their largest count has more bits. Changing this changes the ranks.
const MOST_BITS: usize = 80;
/// A rank within a state, while it is being extended by a limb.
const LIMBS: usize = 4;
/// A state in a bucket that is not dense, with two or three limbs.
const BYTES_PER_STATE: f64 = 12.0;
/// Up to this size, all the layers are kept.
const MOST_BYTES_KEPT: f64 = 3e8;

pub(crate) struct RoundedUnranker<'a> {
    graph: &'a SignatureGraph<'a>,
    stepper: Stepper<'a>,
    layers: Vec<Arc<Signatures>>,
    /// The states after 0, `gap`, 2 `gap`, ... steps.
    kept: Vec<States>,
    gap: usize,
    /// For each step, whether the layer after it is rounded.
    is_rounded: Vec<bool>,
    total: BigUint,
}

struct Walker<'a> {
    /// `None` once the rank is rejected.
    state: Option<State>,
    rank: [u32; LIMBS],
    /// The lower limbs of the whole rank, which are not used yet.
    unused: &'a [u32],
    choices: Vec<u16>,
}

impl<'a> RoundedUnranker<'a> {
    /// For a graph that is not empty, and has at most so many `states`.
    pub fn new(graph: &'a SignatureGraph, states: f64, tuning: BucketTuning) -> Result<Self> {
        let (pass, layers) = (graph.pass(), graph.open_layers()?);
        pass.job.begin("preparing to sample");
        let fits = states * BYTES_PER_STATE <= MOST_BYTES_KEPT.min(pass.budget.room() as f64 / 2.0);
        let gap = if fits { 1 } else { pass.steps.len().isqrt() };
        let (stepper, kept) =
            (Stepper::new(pass, tuning)?, vec![States::initial(pass.budget, Packing::Words)?]);
        let mut unranker = Self {
            graph,
            stepper,
            layers,
            kept,
            gap,
            is_rounded: Vec::new(),
            total: BigUint::ZERO,
        };
        pass.job.pool.install(|| -> Result<()> {
            let mut latest = None;
            for step in 0..pass.steps.len() {
                let (next, is_rounded) =
                    unranker.after(step, latest.as_ref().unwrap_or(&unranker.kept[step / gap]))?;
                unranker.is_rounded.push(is_rounded);
                if step + 1 == pass.steps.len() {
                    unranker.total = next.total();
                }
                latest = Some(next);
                unranker.kept.extend(latest.take_if(|_| (step + 1).is_multiple_of(gap)));
            }
            Ok(())
        })?;
        Ok(unranker)
    }

    /// Whether each call of [`unrank`](Unranker::unrank) builds most of the layers again.
    pub fn rebuilds(&self) -> bool {
        self.gap > 1
    }

    /// The layer after a step, and whether it was rounded.
    fn after(&self, step: usize, before: &States) -> Result<(States, bool)> {
        let pass = self.graph.pass();
        let mut states = self.stepper.advance_keeping(
            &pass.steps[step],
            &self.layers[step],
            &self.layers[step + 1],
            before,
        )?;
        let is_too_long =
            |shelf: &Shelf| shelf.held.iter().any(|block| block.has_count_over(MOST_BITS));
        let is_rounded = self
            .is_rounded
            .get(step)
            .copied()
            .unwrap_or_else(|| states.shelves.par_iter().any(is_too_long));
        if is_rounded {
            states.shelves.par_iter_mut().try_for_each(|shelf| {
                let rounded =
                    shelf.held.take().map(|block| block.rounded_up(pass.budget)).transpose();
                rounded.map(|block| *shelf = block.map(Shelf::holding).unwrap_or_default())
            })?;
        }
        Ok((states, is_rounded))
    }

    fn roundings(&self) -> usize {
        self.is_rounded.iter().filter(|&&is_rounded| is_rounded).count()
    }

    fn walk(&self, job: &Job, walkers: &mut [Walker]) -> Result<()> {
        let steps = &self.graph.plan.schedule.steps;
        for first in (0..steps.len()).step_by(self.gap).rev() {
            let (last, kept) = ((first + self.gap).min(steps.len()), &self.kept[first / self.gap]);
            let mut rebuilt: Vec<States> = Vec::new();
            for step in first..last - 1 {
                rebuilt.push(self.after(step, rebuilt.last().unwrap_or(kept))?.0);
            }
            for step in (first..last).rev() {
                job.check()?;
                let own = rebuilt.pop();
                let (states, tables) = (own.as_ref().unwrap_or(kept), &self.stepper.tables);
                let back =
                    StepBack { step: &steps[step], signatures: &self.layers[step], states, tables };
                walkers
                    .par_iter_mut()
                    .with_min_len(32)
                    .for_each(|walker| walker.step_back(&back, step, self.is_rounded[step]));
            }
        }
        Ok(())
    }
}

impl Walker<'_> {
    fn step_back(&mut self, back: &StepBack, step: usize, is_rounded: bool) {
        if let Some((&limb, rest)) = self.unused.split_last().filter(|_| is_rounded) {
            self.rank.rotate_right(1);
            (self.rank[0], self.unused) = (limb, rest);
        }
        let taken = self.state.and_then(|state| back.take(state, &mut self.rank));
        (self.choices[step], self.state) =
            taken.map_or((0, None), |(choice, state)| (choice as u16, Some(state)));
    }
}

impl Unranker for RoundedUnranker<'_> {
    fn candidates(&self) -> BigUint {
        &self.total << (32 * self.roundings())
    }

    fn unrank(
        &self,
        job: &Job,
        ranks: &[u32],
        width: usize,
        found: &mut Found,
    ) -> crate::error::Result<()> {
        let (steps, roundings) = (self.is_rounded.len(), self.roundings());
        let walker = |rank| {
            let (unused, top) = <[u32]>::split_at(rank, roundings);
            let rank = std::array::from_fn(|limb| top.get(limb).copied().unwrap_or(0));
            Walker {
                state: Some((self.layers[steps][0], 0)),
                rank,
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
