//! Finds tours by rank, by keeping every layer of states and walking back through them. No rank is
//! rejected, which suits long, narrow boards, where almost every cover has extra cycles.

use std::sync::Arc;

use num_bigint::BigUint;

use super::limbs::falls_within;
use super::signature_graph::SignatureGraph;
use super::trace::Tracer;
use crate::frontier::BucketTuning;
use crate::frontier::failure::Result;
use crate::frontier::step::advance::Stepper;
use crate::frontier::step::choices::{Step, loose_ends};
use crate::frontier::step::renumber::{MAX_TABLED_ENDS, Renumbering};
use crate::frontier::store::signatures::Signatures;
use crate::frontier::store::states::{Packing, States};
use crate::run::Job;
use crate::unranker::{Found, Unranker};

/// After this many steps, and until as many are left, the layers of a long board are typical.
const WARM_UP: usize = 200;

/// A signature, and the rank of a pairing.
pub(super) type State = (u64, u32);

pub(crate) struct TableUnranker<'a> {
    graph: &'a SignatureGraph<'a>,
    stepper: Stepper<'a>,
    layers: Vec<Arc<Signatures>>,
    tables: Vec<States>,
}

impl<'a> TableUnranker<'a> {
    /// For a graph that is not empty, and whose states are finite.
    pub fn new(graph: &'a SignatureGraph, tuning: BucketTuning) -> Result<Self> {
        let pass = graph.pass();
        pass.job.begin("preparing to sample");
        let layers = graph.open_layers()?;
        let (stepper, mut tables) =
            (Stepper::new(pass, tuning)?, vec![States::initial(pass.budget, Packing::Words)?]);
        pass.job.pool.install(|| -> Result<()> {
            for (layer, [from, to]) in layers.array_windows().enumerate() {
                let next = stepper.advance_keeping(&pass.steps[layer], from, to, &tables[layer])?;
                // Along a board, counts only get longer, so the layers to come are hardly smaller.
                let to_come = (pass.steps.len() - layer).saturating_sub(WARM_UP);
                if layer >= WARM_UP && next.bytes().saturating_mul(to_come) / 4 > pass.budget.room()
                {
                    return Err(pass.budget.exceeded());
                }
                tables.push(next);
            }
            Ok(())
        })?;
        Ok(Self { graph, stepper, layers, tables })
    }
}

/// One step, with the layer before it.
pub(super) struct StepBack<'a> {
    pub step: &'a Step,
    pub signatures: &'a [u64],
    pub states: &'a States,
    pub tables: &'a Renumbering,
}

impl StepBack<'_> {
    /// Of the partial tours that reach a state, takes the one with this rank. Returns its last choice
    /// and its state before the step, and makes `rank` its rank among those that reach that state.
    /// `None` if they are no more than `rank`.
    pub fn take(&self, (signature, pairing): State, rank: &mut [u32]) -> Option<(usize, State)> {
        let step = self.step;
        step.predecessors(signature).find_map(|(choice, source)| {
            let bucket = self.states.bucket(self.signatures.binary_search(&source).ok()?);
            let (change, ends) = (step.change(choice, signature), loose_ends(source));
            let mut drawn = None;
            let mut offer = |before: u32, count: &[u32]| {
                if drawn.is_none() && falls_within(rank, count, step.choices[choice].weight) {
                    drawn = Some((choice, (source, before)));
                }
            };
            match (ends <= MAX_TABLED_ENDS)
                .then(|| self.tables.table(change, ends, bucket.len))
                .flatten()
            {
                Some(table) => bucket.for_each_state::<0>(|before, count| {
                    if table[before as usize] == pairing {
                        offer(before, count);
                    }
                }),
                None => bucket.for_each_state::<0>(|before, count| {
                    if change.apply(ends, before) == Some(pairing) {
                        offer(before, count);
                    }
                }),
            }
            drawn
        })
    }
}

impl Unranker for TableUnranker<'_> {
    fn candidates(&self) -> BigUint {
        self.tables[self.tables.len() - 1].total()
    }

    fn unrank(
        &self,
        job: &Job,
        ranks: &[u32],
        width: usize,
        found: &mut Found,
    ) -> crate::error::Result<()> {
        let steps = self.tables.len() - 1;
        let (mut choices, mut tracer) = (vec![0; steps], Tracer::new(&self.graph.plan));
        for (index, rank) in ranks.chunks_exact(width).enumerate() {
            job.check()?;
            let (mut rank, mut state) = (rank.to_vec(), (self.layers[steps][0], 0));
            for layer in (0..steps).rev() {
                let (step, signatures) =
                    (&self.graph.plan.schedule.steps[layer], &self.layers[layer]);
                let back = StepBack {
                    step,
                    signatures,
                    states: &self.tables[layer],
                    tables: &self.stepper.tables,
                };
                (choices[layer], state) =
                    back.take(state, &mut rank).expect("a state's count is the sum of its sources");
                rank.pop_if(|top| *top == 0);
            }
            found(index, tracer.trace(choices.iter().copied()).expect("states hold no cycles"));
        }
        Ok(())
    }
}
