//! Finds tours by rank, by keeping every layer of states and walking back through them. No rank is
//! rejected, which suits long, narrow boards, where almost every cover has extra cycles.

use num_bigint::BigUint;

use super::limbs::falls_within;
use super::signature_graph::SignatureGraph;
use super::trace::Tracer;
use crate::frontier::BucketTuning;
use crate::frontier::failure::Result;
use crate::frontier::step::advance::Stepper;
use crate::frontier::step::choices::loose_ends;
use crate::frontier::step::pairing::pairings;
use crate::frontier::step::states::States;
use crate::run::Job;
use crate::unranker::{Found, Unranker};

/// After this many steps, and until as many are left, the layers of a long board are typical.
const WARM_UP: usize = 200;

/// A signature, and the rank of a pairing.
type State = (u64, u32);

pub(crate) struct TableUnranker<'a> {
    graph: &'a SignatureGraph<'a>,
    stepper: Stepper<'a>,
    tables: Vec<States>,
}

impl<'a> TableUnranker<'a> {
    /// For a graph that is not empty, and whose states are finite.
    pub fn new(graph: &'a SignatureGraph, tuning: BucketTuning) -> Result<Self> {
        let pass = graph.pass();
        pass.job.begin("preparing to sample");
        let (stepper, mut tables) =
            (Stepper::new(pass, tuning)?, vec![States::initial(pass.budget)?]);
        pass.job.pool.install(|| -> Result<()> {
            for (layer, [from, to]) in graph.layers.array_windows().enumerate() {
                let next =
                    stepper.advance(&pass.steps[layer], from, to, &mut tables[layer], true)?;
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
        Ok(Self { graph, stepper, tables })
    }

    /// Of the partial tours that reach a state, takes the one with this rank. Returns its last choice
    /// and its state in `layer`, and makes `rank` its rank among those that reach that state.
    fn step_back(
        &self,
        layer: usize,
        (signature, pairing): State,
        rank: &mut [u32],
    ) -> (usize, State) {
        let step = &self.graph.plan.schedule.steps[layer];
        let dead = pairings(loose_ends(signature)) as u32;
        let drawn = step.predecessors(signature).find_map(|(choice, source)| {
            let bucket =
                self.tables[layer].bucket(self.graph.layers[layer].binary_search(&source).ok()?);
            let (change, ends) = (step.change(choice, signature), loose_ends(source));
            let table = self.stepper.tables.table(change, ends, bucket.len, dead);
            let mut drawn = None;
            bucket.for_each_state::<0>(|before, count| {
                let after = table.map_or_else(
                    || change.apply(ends, before),
                    |table| Some(table[before as usize]),
                );
                if drawn.is_none()
                    && after == Some(pairing)
                    && falls_within(rank, count, step.choices[choice].weight)
                {
                    drawn = Some((choice, (source, before)));
                }
            });
            drawn
        });
        drawn.expect("a state's count is the sum of its sources")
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
            let (mut rank, mut state) = (rank.to_vec(), (self.graph.layers[steps][0], 0));
            for layer in (0..steps).rev() {
                (choices[layer], state) = self.step_back(layer, state, &mut rank);
                rank.pop_if(|top| *top == 0);
            }
            found(index, tracer.trace(choices.iter().copied()).expect("states hold no cycles"));
        }
        Ok(())
    }
}
