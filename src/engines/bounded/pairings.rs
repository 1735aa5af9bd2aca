//! The third pass: follows how the ends of the paths are paired, and so picks the covers that are one cycle.

use num_bigint::BigUint;
use rayon::prelude::*;

use super::attempt::Attempt;
use super::backward::{CoverArc, Covers, Nodes};
use super::joining::{GroupBatch, Joining, NODES_IN_A_BATCH};
use super::mates::Mates;
use super::routes::{Hop, Routes};
use super::store::{self, Claimed, PassResult, Stop};
use super::ways::Ways;

struct Pairing<'a> {
    attempt: &'a Attempt<'a>,
    covers: &'a Covers,
    is_complete: Vec<Vec<bool>>,
    /// Those of each step so far. They are empty unless they are recorded.
    hops: Vec<Claimed<Hop>>,
}

/// How many cycles there are of each cost.
type Counts = Vec<(i32, BigUint)>;

impl Attempt<'_> {
    pub fn count(&self, covers: &Covers) -> PassResult<Counts> {
        Ok(self.pair(covers, 1_u32)?.0)
    }

    /// The cycles of one cost, or of any.
    pub fn routes(&self, covers: &Covers, cost: Option<i32>) -> PassResult<Routes> {
        let (ends, hops) = self.pair(covers, ())?;
        Routes::new(
            self.job,
            hops,
            ends.iter().map(|end| cost.is_none_or(|cost| end.0 == cost)).collect(),
        )
    }

    fn pair<W: Ways>(&self, covers: &Covers, one: W) -> PassResult<(Counts, Vec<Claimed<Hop>>)> {
        let is_complete = complete_nodes(&covers.layers);
        let mut pairing = Pairing { attempt: self, covers, is_complete, hops: Vec::new() };
        let counts = match self.layout.slot_count {
            slots if slots <= <u64>::SLOTS => {
                pairing.finish(vec![GroupBatch::first(self.job, 0_u64, one)])
            }
            slots if slots <= <[u32; 3]>::SLOTS => {
                pairing.finish(vec![GroupBatch::first(self.job, [0; 3], one)])
            }
            _ => pairing.finish(vec![GroupBatch::first(self.job, 0_u128, one)]),
        };
        Ok((counts?, pairing.hops))
    }
}

impl Pairing<'_> {
    /// Makes the steps that are left.
    fn finish<M: Mates, W: Ways>(
        &mut self,
        mut batches: Vec<GroupBatch<M, W>>,
    ) -> PassResult<Counts> {
        let job = self.attempt.job;
        for step in self.hops.len()..self.covers.layers.len() {
            let mut next =
                self.step(step, &batches).inspect_err(|_| self.attempt.advise_cut(step + 1))?;
            if next.par_iter().any(|batch| batch.ways.items.iter().any(W::is_full)) {
                drop(next);
                return self.finish(
                    batches
                        .into_iter()
                        .map(|batch| batch.widened(job))
                        .collect::<PassResult<_>>()?,
                );
            }
            let mut offset = 0_u32;
            let mut hops = Claimed::new(job);
            for batch in &mut next {
                let own = std::mem::replace(&mut batch.hops, Claimed::new(job));
                hops.items.extend(own.items.iter().map(|&hop| Hop { to: hop.to + offset, ..hop }));
                batch.offset = offset;
                offset = offset.checked_add(batch.ways.items.len() as u32).ok_or(Stop::Full)?;
            }
            batches = next;
            self.hops.push(hops.finished()?);
            self.attempt.after_step(2, step);
        }
        let ends = batches.iter().flat_map(GroupBatch::ends);
        Ok(ends.map(|(excess, ways)| (self.covers.least + excess, ways.in_full())).collect())
    }

    fn step<M: Mates, W: Ways>(
        &self,
        step: usize,
        before: &[GroupBatch<M, W>],
    ) -> PassResult<Vec<GroupBatch<M, W>>> {
        let Attempt { job, layout, limit, .. } = *self.attempt;
        let nodes = &self.covers.layers[step];
        let is_complete = &self.is_complete[step + 1];
        let leaving = |node: usize| nodes.arcs_of(node).iter().map(move |&arc| (node as u32, arc));
        let arcs = Claimed::of(job, (0..nodes.len()).flat_map(leaving).collect())?;
        let (sorted, first_arcs) =
            store::grouped(&arcs.items, is_complete.len(), |arc| arc.1.to as usize);
        drop(arcs);
        let arcs = Claimed::of(job, sorted)?;
        let first_arcs = Claimed::of(job, first_arcs)?;

        let slot = |edge: u32| layout.slots[layout.edges[edge as usize].ends[1]];
        let join = |edges: &Vec<u32>| match edges[..] {
            [only] => Some([layout.slots[step], slot(only)]),
            [first, second] => Some([slot(first), slot(second)]),
            _ => None,
        };
        let joining = Joining {
            before,
            arcs: &arcs.items,
            first_arcs: &first_arcs.items,
            joins: layout.choices[step].iter().map(join).collect(),
            is_complete,
            most_excess: limit - self.covers.least,
        };
        let firsts = (0..is_complete.len()).into_par_iter().step_by(NODES_IN_A_BATCH);
        firsts.map(|first| joining.batch(job, first)).collect()
    }
}

/// For each node of each layer, whether every square has both its edges.
fn complete_nodes(layers: &[Nodes]) -> Vec<Vec<bool>> {
    let mut complete = vec![vec![true]];
    for nodes in layers.iter().rev() {
        let after = &complete[complete.len() - 1];
        let is_idle = |arc: CoverArc| arc.choice == 0 && after[arc.to as usize];
        complete.push((0..nodes.len()).map(|node| is_idle(nodes.arcs_of(node)[0])).collect());
    }
    complete.reverse();
    complete
}
